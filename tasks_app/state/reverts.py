"""Taking a task's change back: discarding it while it is unmerged, and reverting it after that."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.models import TAKEN_BACK, UNFINISHED, Reason, Status, Task, TaskKind, Why
from tasks_app.state import gates
from tasks_app.state.landings import YET_TO_LEAVE, is_unmerged
from tasks_app.state.task_insert import add_task
from tasks_app.state.task_queries import open_sync_task
from tasks_app.state.transitions import leave_notice, move, reload_task

REVERT_PRIORITY = 1000
NAMED_CONFLICTS = 50


def require_revertible(task: Task) -> None:
    values = {"id": task.pk, "root": task.root_id}
    if task.root_id:
        raise Refused(_("#%(id)s landed as part of #%(root)s. Revert that.") % values)
    if task.reason in TAKEN_BACK or task.follow_ups.filter(kind=TaskKind.REVERT, status__in=UNFINISHED).exists():
        raise Refused(_("Task #%(id)s is already being reverted, or has been.") % values)
    if not (is_unmerged(task) or (task.status == Status.DONE and task.landings.exists())):
        raise Refused(_("Task #%(id)s has merged nothing that could be taken back.") % values)


def is_for_discarding(task: Task) -> bool:
    """Not if a delivered branch has taken an earlier round to the target: a discard would leave that there."""
    was_reverted = task.follow_ups.filter(kind=TaskKind.REVERT, status=Status.DONE).exists()
    merged_in_part = task.status == Status.DONE and task.landings.exclude(YET_TO_LEAVE).exists() and not was_reverted
    return is_unmerged(task) and not merged_in_part


def title_for(task: Task) -> str:
    return f"Revert #{task.pk}: {task.title}"[: limits.TITLE_CHARACTERS]


def add_revert(by: Caller, task: Task, base: str, commit: str, *, conflicts: Sequence[str], message: str = "") -> Task:
    """`commit` is git's attempt at undoing the task. If it has conflicts, an agent resolves them and is judged."""
    require_revertible(task)
    merged = task.merged_commit or task.candidate
    asked = f"Take back the change of #{task.pk} (commit {merged}), and keep all later work."
    if conflicts:
        asked += f" Git could not do that by itself in: {', '.join(conflicts[:NAMED_CONFLICTS])}."
    revert = add_task(
        by,
        task.team,
        task.seated_member,
        TaskKind.REVERT,
        title=title_for(task),
        description=asked,
        follows=task,
        authors_message=message,
        priority=REVERT_PRIORITY,
        base=base,
        commit=commit,
        generated_commit="" if conflicts else commit,
        started_at=timezone.now(),
    )
    return revert if conflicts else gates.submit(revert, by, result=f"Reverted #{task.pk}.")


def discard(by: Caller, task: Task, whole_change: dict[str, Any]) -> None:
    """`whole_change` holds the base and the commit from which Retry would bring it back."""
    _forget_landings(task)
    text = Phrase("It was discarded. Nothing of it reaches %(target)s.", target=task.team.target)
    move(task, Status.CANCELLED, by, Why(Reason.DISCARDED, text), **whole_change)
    gates.restore_what_it_reverted(task)
    if sync := open_sync_task(task.team):  # it was made for the integration branch as that stood
        move(reload_task(sync), Status.CANCELLED, by)


def take_back_for_rework(by: Caller, task: Task, whole_change: dict[str, Any], *, discarded: Task) -> None:
    """It changed the same lines as the discarded task, so it has to be made again without that one."""
    _forget_landings(task)
    leave_notice(task, f"#{discarded.pk} was discarded, and this task built on it. Make your change work without it.")
    if task.status in (Status.DONE, Status.IN_PROGRESS) or task.stage:
        move(task, Status.PENDING, by, round_limit_from=task.rounds, **gates.FRESH_START, **whole_change)
        gates.restore_what_it_reverted(task)
    else:
        Task.objects.filter(pk=task.pk).update(**whole_change, updated_at=timezone.now())


def _forget_landings(task: Task) -> None:
    task.landings.filter(unmerged=True).delete()
