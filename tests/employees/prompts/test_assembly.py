import re

import pytest

from employees.prompts.assembly import PHASE_SKILLS, Section, render, standing_sections
from jaw_web.errors import Invalid, NotFound


@pytest.fixture
def sections(tmp_path):
    def sections(**fields):
        defaults = {"name": "Mina", "role": "", "instructions": "", "skills": [], "runtime": "command"}
        built = standing_sections(**defaults | {"phase": "build", "user_skills": tmp_path} | fields)
        return {section.title: section.text for section in built}

    return sections


def test_sections_come_in_the_documented_order(sections):
    prompt = sections(
        role="frontend", instructions="Use Vue.", skills=["dev-data"], runtime="claude", phase="check", context="Team A"
    )
    assert list(prompt) == [
        "Employee",
        "Runtime notes",
        "Your instructions",
        "Skill: dev-data",
        "Skill: dev",
        "Skill: dev-frontend",
        "Skill: dev-testing",
        "Worker context",
        "Delegation",
    ]
    assert prompt["Worker context"].startswith("Team A\n\nPhase: check.")


def test_empty_sections_are_left_out(sections):
    assert list(sections()) == ["Employee", "Skill: dev", "Worker context", "Delegation"]


@pytest.mark.parametrize("role", ["Frontend", "BACKEND", " documentation ", "data", "Reviewer"])
def test_built_in_roles_have_a_skill(sections, role):
    assert f"Skill: dev-{role.strip().lower()}" in sections(role=role)


def test_a_users_skill_serves_any_other_role(sections, tmp_path):
    assert not [title for title in sections(role="QA Lead") if title.startswith("Skill: dev-")]
    (tmp_path / "dev-qa-lead").mkdir()
    (tmp_path / "dev-qa-lead/SKILL.md").write_text("Follow checklist.md.")
    text = sections(role="QA Lead")["Skill: dev-qa-lead"]
    assert text.startswith("Follow checklist.md.")
    assert str(tmp_path / "dev-qa-lead") in text


def test_an_empty_override_switches_a_skill_off(sections, tmp_path):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/SKILL.md").touch()
    assert "Skill: dev" not in sections()


@pytest.mark.parametrize("phase", ["audit", "verify"])
def test_judging_phases_get_the_review_skill(sections, phase):
    assert "Skill: dev-code-reviewer" in sections(phase=phase)


@pytest.mark.parametrize("phase", ["audit", "verify", "verify-plan", "answer"])
def test_whoever_only_reads_gets_no_built_in_advice_on_writing_code(sections, tmp_path, phase):
    assert not {"Skill: dev", "Skill: dev-backend"} & sections(phase=phase, role="backend").keys()
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/SKILL.md").write_text("We use tabs.")
    assert {"Skill: dev", "Skill: dev-data"} <= sections(phase=phase, skills=["dev-data"]).keys()


def test_a_skill_is_paid_for_once(tmp_path):
    built = standing_sections(
        name="A",
        role="testing",
        instructions="",
        skills=["DEV-TESTING", "dev"],
        runtime="codex",
        phase="check",
        user_skills=tmp_path,
    )
    assert [one.title for one in built if one.title.startswith("Skill")] == ["Skill: dev-testing", "Skill: dev"]


def test_only_a_leader_may_delegate(sections):
    assert "cannot re-delegate" in sections()["Delegation"]
    assert "your own reports" in sections(delegation="leader")["Delegation"]
    assert "create no tasks" in sections(delegation="planner")["Delegation"]


def test_a_wrapper_gets_the_notes_of_the_cli_it_drives(sections):
    assert sections(runtime="codex-app")["Runtime notes"] == sections(runtime="codex")["Runtime notes"]


def test_users_text_is_not_a_template(sections):
    prompt = sections(name="민아 {role}", role="../{0}", instructions="${HOME} {name} %s")
    assert "You are 민아 {role} (role: ../{0})" in prompt["Employee"]
    assert prompt["Your instructions"] == "${HOME} {name} %s"


def test_unknown_phases_and_skills_are_refused(sections):
    with pytest.raises(Invalid, match="plan, audit, build, check"):
        sections(phase="ship")
    with pytest.raises(NotFound, match="gone"):
        sections(skills=["gone"])


@pytest.mark.parametrize("phase", PHASE_SKILLS)
def test_an_echoed_prompt_holds_no_end_marker_and_stays_small(sections, phase):
    text = "\n".join(sections(phase=phase, role="backend", runtime="claude", delegation="leader").values())
    assert not re.search("TASK_DONE|TASK_BLOCKED|VERDICT", text)
    assert len(text) < 5000


def test_render():
    assert render([Section("A", "one"), Section("B", "two")]) == "# A\n\none\n\n# B\n\ntwo\n"
