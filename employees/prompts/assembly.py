"""Put an employee's standing prompt together. The task and the rules for ending it travel in each run's message."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from employees.prompts.skills import Skill, find_skill, read_skill, skill_files, skill_key
from jaw_web.errors import Invalid
from jaw_web.phrase import Phrase, dumps

TEXTS = Path(__file__).with_name("texts")
COMMON_SKILL = "dev"
PHASE_SKILLS = {
    "plan": "dev-planning",
    "audit": "dev-code-reviewer",
    "build": "",
    "check": "dev-testing",
    "verify": "dev-code-reviewer",
    "verify-plan": "",
    "pick": "",
    "answer": "",
}
# These built-in skills tell their reader to write code, so they come by themselves only where that is the job.
WRITING_PHASES = ("build", "check")
BUILDERS_SKILLS = ("dev-backend", "dev-data", "dev-documentation", "dev-frontend", "dev-testing")
# Runtimes that drive another's CLI share its notes.
SAME_CLI = {"claude-e": "claude", "ai-e": "claude", "codex-app": "codex"}


class Delegation(StrEnum):
    WORKER = "worker"
    LEADER = "leader"
    PLANNER = "planner"  # a leader that has no approved plan yet


@dataclass(frozen=True)
class Section:
    title: Phrase  # the agent reads it in English, and a page shows it in the reader's language
    text: str

    def as_stored(self) -> dict[str, str]:
        return {"title": dumps(self.title), "text": self.text}


def standing_sections(
    *,
    name: str,
    role: str,
    instructions: str,
    skills: Sequence[str],
    runtime: str,
    phase: str,
    context: str = "",
    delegation: Delegation = Delegation.WORKER,
    user_skills: Path,
) -> list[Section]:
    """Empty sections are left out, and a skill appears once. Raises NotFound for a declared skill that is gone."""
    if phase not in PHASE_SKILLS:
        raise Invalid(f"There is no phase named {phase!r}. Use one of {', '.join(PHASE_SKILLS)}.")
    texts, files = _texts(), skill_files(user_skills)
    keys = [COMMON_SKILL, skill_key(f"dev-{role.strip()}"), PHASE_SKILLS[phase]]
    chosen = [find_skill(declared, user_skills) for declared in skills]
    chosen += [skill for key in keys if key in files and _suits(skill := read_skill(files[key]), phase)]
    sections = [
        Section(Phrase("Employee"), texts["employee"].format(name=name, role=role.strip() or "general")),
        Section(Phrase("Runtime notes"), texts.get(f"runtimes/{SAME_CLI.get(runtime, runtime)}", "")),
        Section(Phrase("Your instructions"), instructions.strip()),
        *map(_skill_section, dict.fromkeys(chosen)),
        Section(Phrase("Worker context"), f"{context.strip()}\n\n{texts[f'phases/{phase}']}".strip()),
        Section(Phrase("Delegation"), texts[f"delegation/{delegation}"]),
    ]
    return [section for section in sections if section.text]


def render(sections: Iterable[Section]) -> str:
    return "\n".join(f"# {section.title}\n\n{section.text}\n" for section in sections)


def _suits(skill: Skill, phase: str) -> bool:
    """A planner needs to know how its trade builds things. The user's own skills may hold rules for anyone."""
    if not skill.builtin or phase in WRITING_PHASES:
        return True
    return skill.name != COMMON_SKILL and (phase == "plan" or skill.name not in BUILDERS_SKILLS)


def _skill_section(skill: Skill) -> Section:
    where = "" if skill.builtin or not skill.text else f"\n\nFiles that this skill names are in {skill.folder}."
    return Section(Phrase("Skill: %(name)s", name=skill.name), skill.text + where)


@functools.cache
def _texts() -> dict[str, str]:
    return {
        file.relative_to(TEXTS).with_suffix("").as_posix(): file.read_text(encoding="utf-8").strip()
        for file in TEXTS.rglob("*.md")
    }
