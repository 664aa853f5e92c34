"""The task that takes another's change back."""

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.errors import Refused
from tasks_app.models import UNFINISHED, Reason, Status, Task, TaskKind
from tasks_app.state import gates
from tasks_app.state.task_insert import add_task

REVERT_PRIORITY = 1000


def require_revertible(task: Task) -> None:
    values = {"id": task.pk, "root": task.root_id}
    if task.root_id:
        raise Refused(_("#%(id)s landed as part of #%(root)s. Revert that.") % values)
    if task.reason == Reason.REVERTED or task.follow_ups.filter(kind=TaskKind.REVERT, status__in=UNFINISHED).exists():
        raise Refused(_("Task #%(id)s is already being reverted, or has been.") % values)
    if task.status != Status.DONE or not task.candidate or task.kind == TaskKind.SYNC:
        raise Refused(_("Task #%(id)s has merged nothing that could be taken back.") % values)


def title_for(task: Task) -> str:
    return f"Revert #{task.pk}: {task.title}"[: limits.TITLE_CHARACTERS]


def add_revert(by: Caller, task: Task, base: str, commit: str, *, conflicts: bool) -> Task:
    """`commit` is git's attempt at undoing the task. If it has conflicts, an agent resolves them and is judged."""
    require_revertible(task)
    revert = add_task(
        by,
        task.team,
        task.member if task.member and not task.member.removed else None,
        TaskKind.REVERT,
        title=title_for(task),
        description=f"Take back the change of #{task.pk} (commit {task.candidate}), and keep all later work.",
        follows=task,
        priority=REVERT_PRIORITY,
        base=base,
        commit=commit,
        generated_commit="" if conflicts else commit,
        started_at=timezone.now(),
    )
    return revert if conflicts else gates.submit(revert, by, result=f"Reverted #{task.pk}.")
