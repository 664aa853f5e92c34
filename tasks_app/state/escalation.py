"""Questions and plans go to the author's superior, else to the owner."""

from typing import Any

from jaw_web.phrase import Phrase
from tasks_app.models import Member, Note, NoteKind, Reason, Stage, Status, Task, TaskKind, Why
from tasks_app.state.messages import post
from tasks_app.state.transitions import add_note, move, reload_task

QUOTED_CHARACTERS = 2000


def ask_question(task: Task, question: str) -> Task:
    assert task.member
    Note.objects.create(task=task, kind=NoteKind.QUESTION, by=task.member.name, text=question, told=True)
    why = Why(
        Reason.QUESTION, Phrase("%(name)s asks: %(question)s", name=task.member, question=question[:QUOTED_CHARACTERS])
    )
    return _ask(
        task,
        why,
        f"Task {task} has a question. Answer it with `reply`.\n\n{question}",
        result=task.result if task.followed_up else question,
    )


def ask_without_task(member: Member, question: str) -> None:
    superior = _able(member.reports_to)
    post(member.team, member.name, superior, question, from_agent=True)


def ask_for_plan_approval(task: Task, **changes: Any) -> Task:
    plan = changes.get("plan", task.plan)
    why = Why(Reason.APPROVAL, Phrase("Its plan waits for approval. Read it, then approve or reject."))
    request = f"Task {task} has a plan. Approve or return it with `review_plan`.\n\n{plan}"
    return _ask(task, why, request, **(changes | {"stage": Stage.PLAN}))


def pass_to_owner(superior: Member) -> None:
    """What a superior has seen and left unanswered, or can no longer answer, must not wait for ever."""
    for task in map(reload_task, Task.objects.filter(asks=superior)):
        move(task, Status.BLOCKED, why=task.why)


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
