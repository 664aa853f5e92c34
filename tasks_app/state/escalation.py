"""Questions and plans go to the author's superior, else to the owner."""

import shlex
from typing import Any

from employees.runtimes.registry import get_runtime
from jaw_web.phrase import Phrase
from tasks_app.models import (
    GateResult,
    Member,
    Note,
    NoteKind,
    Outcome,
    Purpose,
    Reason,
    Stage,
    Status,
    Task,
    TaskKind,
    Turn,
    Why,
)
from tasks_app.state.messages import post, unread, untold
from tasks_app.state.transitions import add_note, move, reload_task, with_values

VERSION_CHARACTERS = 10
QUOTED_CHARACTERS = 2000
PASS_IT_UP = "If it is for the owner to say, leave it and end your run: it then goes to them."


def ask_question(task: Task, question: str) -> Task:
    assert task.member
    Note.objects.create(task=task, kind=NoteKind.QUESTION, by=task.member.name, text=question, told=True)
    why = Why(
        Reason.QUESTION, Phrase("%(name)s asks: %(question)s", name=task.member, question=question[:QUOTED_CHARACTERS])
    )
    how = _how(task, f"`reply` (id {task.pk})", f'{_command(task, "reply")} "ANSWER"')
    request = f"Task {task} has a question.\n\n{question}\n\nAnswer it with {how}. {PASS_IT_UP}"
    return _ask(task, why, request, result=task.result if task.followed_up else question)


def ask_without_task(member: Member, question: str) -> None:
    superior = _able(member.reports_to)
    post(member.team, member.name, superior, question, from_agent=True)


def ask_for_plan_approval(task: Task, **changes: Any) -> Task:
    changes["stage"] = Stage.PLAN
    why = Why(Reason.APPROVAL, Phrase("Its plan waits for approval. Read it, then approve or reject."))
    return _ask(task, why, _plan_request(with_values(task, changes)), **changes)


def passed_audit(task: Task) -> GateResult | None:
    """The last audit of the task's plan, if it passed."""
    audits = task.gates.filter(turn__purpose=Purpose.AUDIT).exclude(outcome=Outcome.ERROR)
    audit = audits.last() if task.plan else None
    return audit if audit and audit.outcome == Outcome.PASS else None


def has_yet_to_see_plan(turn: Turn, task: Task) -> bool:
    """Whether the request to approve the task's present plan is still on its way to a leader's run."""
    version = task.version[:VERSION_CHARACTERS]
    notes, messages = untold(turn.task_id).filter(about=task), unread(turn.team, turn.member)
    return notes.filter(text__contains=version).exists() or messages.filter(body__contains=version).exists()


def pass_to_owner(superior: Member) -> None:
    """What a superior has seen and left unanswered, or can no longer answer, must not wait for ever."""
    for task in map(reload_task, Task.objects.filter(asks=superior)):
        move(task, Status.BLOCKED, why=task.why)


def _plan_request(task: Task) -> str:
    version, audit = task.version[:VERSION_CHARACTERS], passed_audit(task)
    remarks = f"{audit.by} passed it, and remarked:\n{audit.text}\n\n" if audit and audit.text else ""
    approve = _how(
        task, f"`review_plan` (id {task.pk}, version {version})", f"{_command(task, 'approve')} --commit {version}"
    )
    reject = _how(task, "`review_plan`", f'{_command(task, "reject")} --reason "TEXT"')
    how = f"Approve it with {approve}. Send it back with {reject}. {PASS_IT_UP}"
    return f"Task {task} has a plan.\n\n{task.plan}\n\n{remarks}{how}"


def _command(task: Task, verb: str) -> str:
    return f"jaw team tasks {verb} {shlex.quote(task.team.name)} {task.pk}"


def _how(task: Task, tool: str, command: str) -> str:
    """The command is always given, since a stand-in on another runtime may be the one to read this."""
    superior = _superior(task)
    has_tools = superior and get_runtime(superior.profile.runtime).speaks_mcp
    return f"the tool {tool} or `{command}`" if has_tools else f"`{command}`"


def _ask(task: Task, why: Why, request: str, **changes: Any) -> Task:
    superior = _superior(task)
    move(task, Status.BLOCKED, why=why, asks=superior, **changes)
    author = task.member.name if task.member else ""
    if superior and task.parent and task.parent.member_id == superior.pk:
        add_note(task.parent.pk, NoteKind.SUBTASK, author, request, about=task)
    elif superior:
        post(task.team, author, superior, request)
    return task


def _superior(task: Task) -> Member | None:
    if task.kind == TaskKind.DISPATCH and task.parent_id is None:  # whoever dispatched it is waiting
        return None
    return _able(task.member.reports_to if task.member else None)


def _able(superior: Member | None) -> Member | None:
    return superior if superior and not (superior.removed or superior.is_external or superior.trouble) else None
