"""What an agent is told in one run. Each purpose gets only the instructions that it can act on."""

import shlex
from dataclasses import dataclass
from datetime import datetime

from employees.models import Access, Profile
from employees.prompts.assembly import Delegation, Section, standing_sections
from employees.prompts.skills import skills_folder
from employees.runtimes.registry import get_runtime
from jaw_web import prepared
from jaw_web.phrase import Phrase
from tasks_app.engine.commit_prompt import commit_section
from tasks_app.engine.earlier_report import earlier_report
from tasks_app.engine.prompt_texts import text
from tasks_app.engine.steering import after_an_interruption
from tasks_app.engine.task_story import (
    LIST_CHARACTERS,
    asked_later,
    clipped,
    labelled,
    latest,
    linked_tasks,
    newest_notes,
    paragraphs,
    quoted,
    task_text,
    tasks_above,
    told_to_subtasks,
)
from tasks_app.git import Repository
from tasks_app.models import JUDGING, Landing, Member, Message, Note, NoteKind, Phase, Purpose, Role, Task, Turn
from tasks_app.state import escalation, permissions
from tasks_app.state.messages import message_text, note_text

DEPENDENCIES_SHOWN = 30


@dataclass(frozen=True)
class News:
    messages: list[Message]
    notes: list[Note]
    since: datetime | None = None  # the start of the session's last run, if that had the brief and the task


def phase_of(turn: Turn) -> str:
    if turn.purpose in (Purpose.PLAN, Purpose.AUDIT):
        return turn.purpose
    if turn.purpose == Purpose.WORK and turn.task:
        return turn.task.phase
    return Phase.BUILD if turn.purpose in (Purpose.MESSAGE, Purpose.SETUP) else Phase.CHECK


def standing(turn: Turn, member: Member, profile: Profile) -> list[Section]:
    team, delegation = turn.team, _delegation(turn, member)
    superior = f", reporting to {member.reports_to.name}" if member.reports_to else ""
    context = [f"You are {member.name}, a {member.role} of the team {team.name}{superior}. {team.description}".strip()]
    if team.workdir:
        context.append(
            f"The team works in the folder {team.workdir} of the repository. Its set-up and check run there."
        )
    if team.check_command:
        context.append(f"The team's check command is: {team.check_command}")
    if turn.purpose not in JUDGING:
        context.append(_tools(profile, delegation).format(team=shlex.quote(team.name)))
    return standing_sections(
        name=member.name,
        role=profile.specialty,
        instructions=profile.instructions,
        skills=profile.skills,
        runtime=profile.runtime,
        phase=_standing_phase(turn, profile),
        context="\n\n".join(context),
        delegation=delegation,
        user_skills=skills_folder(),
    )


def for_author(turn: Turn, member: Member, profile: Profile, news: News, repository: Repository) -> list[Section]:
    task, delegation, writes = turn.task, _delegation(turn, member), profile.access != Access.READ_ONLY
    if task and news.since:
        sections = [_auditors_remarks(task, news.since)]
    else:
        sections = [] if news.since else [brief(member, task), *(_task_sections(task, news.notes) if task else [])]
    if delegation != Delegation.WORKER:
        sections += [_reports(member), *([told_to_subtasks(task, news.since)] if task else [])]
    sections += [
        Section(Phrase("News on this task"), "\n\n".join(map(note_text, news.notes))),
        after_an_interruption(turn, news.notes),
        Section(Phrase("Messages"), "\n\n".join(map(message_text, news.messages))),
    ]
    if news.since and task and not news.notes and not news.messages:
        sections.append(Section(Phrase("Carry on"), f"Go on with {task} from where you stopped."))
    if task and turn.purpose == Purpose.WORK:
        sections += [_report_so_far(task), *([commit_section(task, repository)] if writes else [])]
    sections.append(
        Section(Phrase("How to end"), _how_to_end(turn, leads=delegation == Delegation.LEADER, writes=writes))
    )
    return [section for section in sections if section.text]


def brief(member: Member, task: Task | None = None) -> Section:
    is_the_task = task is not None and member.brief == (task.description or task.title)
    return Section(Phrase("Your brief"), "" if is_the_task else member.brief)


def _standing_phase(turn: Turn, profile: Profile) -> str:
    if turn.purpose in JUDGING:
        return {Purpose.AUDIT: "verify-plan", Purpose.PICK: "pick"}.get(Purpose(turn.purpose), "verify")
    phase = phase_of(turn)
    return "answer" if profile.access == Access.READ_ONLY and phase in (Phase.BUILD, Phase.CHECK) else phase


def _delegation(turn: Turn, member: Member) -> Delegation:
    if turn.purpose in JUDGING or not permissions.may_delegate(member):
        return Delegation.WORKER
    plans = phase_of(turn) == Phase.PLAN or permissions.awaits_a_plan(turn)
    return Delegation.PLANNER if plans else Delegation.LEADER


def _tools(profile: Profile, delegation: Delegation) -> str:
    if get_runtime(profile.runtime).speaks_mcp:
        return text("tools")
    further = {Delegation.WORKER: [], Delegation.PLANNER: ["answer"], Delegation.LEADER: ["answer", "delegate"]}
    return "\n".join([text("commands"), *(text(f"commands-{name}") for name in further[delegation])])


def _how_to_end(turn: Turn, *, leads: bool, writes: bool) -> str:
    works = turn.purpose == Purpose.WORK
    wanted: dict[str, bool] = {
        "squad": works and leads and writes and bool(turn.task and turn.task.root_id),
        "lead": works and leads,
        turn.purpose: True,
        f"{turn.purpose}-files": writes and turn.purpose != Purpose.PLAN,
    }
    return "\n\n".join(text(name) for name, is_wanted in wanted.items() if is_wanted)


def _task_sections(task: Task, fresh_notes: list[Note]) -> list[Section]:
    done_before = prepared.rows(
        lambda task: Task.objects.filter(dependants=task).order_by("-id"), task, limit=DEPENDENCIES_SHOWN
    )
    earlier = newest_notes(task, (NoteKind.FINDINGS, NoteKind.SUBTASK), but_for=fresh_notes)
    history = latest([note_text(note) for note in reversed(earlier)])
    has_work = task.has_change or prepared.exists(lambda task: Landing.objects.filter(task=task), task)
    carried_on = "Earlier work on this task is already in your worktree. Go on from it." * has_work
    return [
        tasks_above(task),
        linked_tasks(task, with_results=True),
        Section(Phrase("Tasks that this one builds on"), "\n\n".join(map(_outcome, done_before))),
        Section(Phrase("Task #%(name)s", name=task.pk), task_text(task)),
        Section(Phrase("Definition of done"), task.dod),
        Section(Phrase("The approved plan") if task.plan_approved else Phrase("Your earlier plan"), quoted(task.plan)),
        _auditors_remarks(task),
        Section(Phrase("Asked for later"), quoted(asked_later(task, but_for=fresh_notes))),
        Section(
            Phrase("So far"),
            paragraphs(carried_on, labelled("What earlier runs were told, and may have dealt with", history)),
        ),
    ]


def _outcome(task: Task) -> str:
    return paragraphs(labelled(f"#{task.pk} ({task.status})", task.title), labelled("Its result", clipped(task.result)))


def _auditors_remarks(task: Task, since: datetime | None = None) -> Section:
    audit = escalation.passed_audit(task)
    remarks = audit.text if audit and not (since and audit.created_at < since) else ""
    return Section(Phrase("The auditor's remarks on the plan"), quoted(clipped(remarks, LIST_CHARACTERS)))


def _report_so_far(task: Task) -> Section:
    """It must agree with what `work_results` does with the final message."""
    if task.asked_for_marker:
        return Section(Phrase(""), "")
    report, rule = (task.result, "report-kept") if task.followed_up else (earlier_report(task), "report-replaced")
    return Section(
        Phrase("Your earlier report"), report and paragraphs(quoted(clipped(report, LIST_CHARACTERS)), text(rule))
    )


def _reports(leader: Member) -> Section:
    reports = leader.reports.filter(removed=False).select_related("employee")
    return Section(Phrase("Your reports"), "\n".join(map(_report, reports)) or "None yet.")


def _report(member: Member) -> str:
    if member.role == Role.REVIEWER:
        return f"- {member.name}: judges the gate {member.gate.upper()} by itself. Give it no tasks."
    profile = member.profile
    runs_on = profile.runtime if profile.model == "default" else f"{profile.runtime} ({profile.model})"
    return f"- {member.name}: {member.role} on {runs_on}. {profile.specialty}".strip()
