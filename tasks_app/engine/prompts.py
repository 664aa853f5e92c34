"""What an agent is told in one run, beside its standing instructions."""

import shlex
from functools import cache
from pathlib import Path

from employees.models import Profile
from employees.prompts.assembly import Section, standing_sections
from employees.prompts.skills import skills_folder
from tasks_app.models import JUDGING, Member, Message, Note, NoteKind, Phase, Purpose, Role, Task, Turn
from tasks_app.state import permissions
from tasks_app.state.messages import message_text, note_text

RESULT_CHARACTERS = 4000
EARLIER_NOTES = 30
DEPENDENCIES_SHOWN = 30


@cache
def text(name: str) -> str:
    return (Path(__file__).with_name("texts") / f"{name}.md").read_text(encoding="utf-8").strip()


def phase_of(turn: Turn) -> str:
    if turn.purpose in (Purpose.PLAN, Purpose.AUDIT):
        return turn.purpose
    if turn.purpose == Purpose.WORK and turn.task:
        return turn.task.phase
    return Phase.BUILD if turn.purpose in (Purpose.MESSAGE, Purpose.SETUP) else Phase.CHECK


def standing(turn: Turn, member: Member, profile: Profile) -> list[Section]:
    team, judging = turn.team, turn.purpose in JUDGING
    superior = f", reporting to {member.reports_to.name}" if member.reports_to else ""
    context = [f"You are {member.name}, a {member.role} of the team {team.name}{superior}. {team.description}".strip()]
    if team.check_command:
        context.append(f"The team's check command is: {team.check_command}")
    if not judging:
        context.append(text("tools").format(team=shlex.quote(team.name)))
    return standing_sections(
        name=member.name,
        role=profile.specialty,
        instructions=profile.instructions,
        skills=profile.skills,
        runtime=profile.runtime,
        phase="verify" if judging else phase_of(turn),
        context="\n\n".join(context),
        may_delegate=permissions.may_delegate(member),
        user_skills=skills_folder(),
    )


def for_author(turn: Turn, member: Member, messages: list[Message], notes: list[Note], *, known: bool) -> list[Section]:
    """`known`: the run resumes a session that has had the brief and the task, so it needs only the news."""
    task = turn.task
    sections = [] if known else [brief(member, task), *(_task_sections(task, notes) if task else [])]
    if permissions.may_delegate(member):
        sections.append(_reports(member))
    sections += [
        Section("News on this task", "\n\n".join(map(note_text, notes))),
        Section("Messages", "\n\n".join(map(message_text, messages))),
    ]
    if known and task and not notes and not messages:
        sections.append(Section("Carry on", f"Go on with {task} from where you stopped."))
    leads = turn.purpose == Purpose.WORK and permissions.may_delegate(member)
    texts = ["squad"] * (leads and bool(task and task.root_id)) + ["lead"] * leads + [turn.purpose]
    sections.append(Section("How to end", "\n\n".join(map(text, texts))))
    return [section for section in sections if section.text]


def brief(member: Member, task: Task | None = None) -> Section:
    is_the_task = task is not None and member.brief == (task.description or task.title)
    return Section("Your brief", "" if is_the_task else member.brief)


def task_text(task: Task) -> str:
    """A title that was cut from the description is not said twice."""
    repeats = " ".join(task.description[:2000].split()).startswith(task.title.removesuffix("…").strip())
    return task.description if repeats else f"{task.title}\n\n{task.description}".strip()


def quoted(words: str) -> str:
    return "\n".join(f"> {line}" for line in words.splitlines())


def _task_sections(task: Task, fresh_notes: list[Note]) -> list[Section]:
    sections = []
    if task.parent:
        sections.append(
            Section(f"This is part of #{task.parent.pk}", quoted(task_text(task.parent)[:RESULT_CHARACTERS]))
        )
    if task.follows:
        sections.append(Section("This follows up on an earlier task", _outcome(task.follows, with_wording=True)))
    done_before = task.depends_on.order_by("-id")[:DEPENDENCIES_SHOWN]
    earlier = task.notes.exclude(pk__in=[note.pk for note in fresh_notes]).exclude(kind=NoteKind.NOTICE)
    history = "\n\n".join(map(note_text, reversed(earlier.order_by("-id")[:EARLIER_NOTES])))
    carried_on = "Earlier work on this task is already in your worktree. Go on from it." * task.has_change
    return [
        *sections,
        Section("Tasks that this one builds on", "\n\n".join(map(_outcome, done_before))),
        Section(f"Task #{task.pk}", task_text(task)),
        Section("Definition of done", task.dod),
        Section("The approved plan" if task.plan_approved else "Your earlier plan", quoted(task.plan)),
        Section("So far", f"{carried_on}\n\n{quoted(history)}".strip()),
    ]


def _outcome(task: Task, *, with_wording: bool = False) -> str:
    asked = task_text(task)[:RESULT_CHARACTERS] if with_wording else task.title
    return f"#{task.pk} ({task.status})\n{quoted(asked)}\n\nIts result:\n{quoted(task.result[:RESULT_CHARACTERS])}"


def _reports(leader: Member) -> Section:
    reports = leader.reports.filter(removed=False).select_related("employee")
    return Section(
        "Your reports", "\n".join(map(_report, reports)) or "None yet. Spawn the members that you need, or work alone."
    )


def _report(member: Member) -> str:
    if member.role == Role.REVIEWER:
        return f"- {member.name}: judges the gate {member.gate.upper()} by itself. Give it no tasks."
    profile = member.profile
    runs_on = profile.runtime if profile.model == "default" else f"{profile.runtime} ({profile.model})"
    return f"- {member.name}: {member.role} on {runs_on}. {profile.specialty}".strip()
