"""Starting, assigning or cancelling many tasks at once. A task that is refused does not hold up the others."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid, Refused, TooLarge
from jaw_web.names import one_of
from jaw_web.rows import possible_ids
from jaw_web.wording import translated
from tasks_app.actions import tasks as task_actions
from tasks_app.models import Member, Reason, Status, Task, Team
from tasks_app.state import transitions
from tasks_app.state.events import announced_once
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_queries import get_member

ACTIONS = ("start", "assign", "cancel")
PER_TRANSACTION = 250
GOES_ON_BY_ITSELF = (Reason.DEPENDENCY, Reason.SUBTASKS, Reason.ATTEMPTS)
NEEDS_A_DECISION = (Reason.QUESTION, Reason.ACCESS, Reason.LEFT_OUT)


class Refusal(TypedDict):
    id: int
    error: str


class BulkResult(TypedDict):
    accepted: list[int]  # with those that were already as asked
    refused: list[Refusal]


@dataclass(frozen=True)
class Change:
    is_made: Callable[[Task], bool]
    alone: Callable[[Task], object]
    can_go_together: Callable[[Task], bool]  # asked only of simple tasks
    together: Callable[[Sequence[Task]], None]


def change_tasks(
    caller: Caller,
    team: Team,
    action: str,
    *,
    ids: Collection[int] = (),
    status: str | None = None,
    agent: str | None = None,
) -> BulkResult:
    """The tasks are those in `ids`, or all with that `status`. `agent` is for `assign`; empty is any free worker."""
    caller.require_owner(_("change many tasks at once"))
    change = _change(caller, team, one_of(action, ACTIONS, what=_("action")), agent)
    chosen, refused, left = _chosen(team, ids, status), {}, []
    with announced_once(team, len(chosen)):  # so the scheduler also sees them all, and starts the most urgent
        # A task is cancelled before what it depends on, and started after it, so that it raises no alert in between.
        in_order = chosen[::-1] if action == "cancel" else chosen
        for start in range(0, len(chosen), PER_TRANSACTION):
            left += _change_together(team, in_order[start : start + PER_TRANSACTION], change)
        for task_id in sorted(left):  # a parent before its subtasks
            try:
                if not change.is_made(task := get_task(team, task_id)):
                    change.alone(task)
            except Refused as refusal:
                refused[task_id] = translated(str(refusal))
    # One may have been refused for the sake of a later one, such as a dependency that has now started too.
    for task in team.tasks.in_bulk(possible_ids(refused)).values():
        if change.is_made(task):
            del refused[task.pk]
    return {
        "accepted": [each for each in chosen if each not in refused],
        "refused": [{"id": each, "error": error} for each, error in refused.items()],
    }


def _chosen(team: Team, ids: Collection[int], status: str | None) -> list[int]:
    if bool(ids) == bool(status):
        raise Invalid(_("Choose the tasks either by their ids or by a status."))
    if status:
        ids = (
            team.tasks.cards()
            .filter(status=one_of(status, Status.values, what=_("status")))
            .values_list("pk", flat=True)
        )
    if len(ids) > limits.IMPORT_TASKS:
        raise TooLarge(_("At most %(limit)s tasks can be changed at once.") % {"limit": limits.IMPORT_TASKS})
    return sorted(set(ids))


@writing()
def _change_together(team: Team, ids: list[int], change: Change) -> list[int]:
    """Returns the ids that have to be taken one by one."""
    found = team.tasks.prefetch_related("member").in_bulk(possible_ids(ids))
    tasks = [found[each] for each in ids if each in found]
    settled = {task.pk for task in tasks if change.is_made(task)}
    group = [task for task in tasks if task.pk not in settled and _is_simple(task) and change.can_go_together(task)]
    with suppress(Refused), writing():  # one by one, the refusal will fall on the task that caused it
        change.together(group)
        settled.update(task.pk for task in group)
    return [each for each in ids if each not in settled]


def _is_simple(task: Task) -> bool:
    """It has never run, so it has no files, turns or gates to see to, and no competing attempts move with it."""
    has_run = task.taken_over or task.started_at or task.submitted_at or task.stage or task.status == Status.DONE
    return not (has_run or task.is_contest or task.contest_id)


def _change(caller: Caller, team: Team, action: str, agent: str | None) -> Change:
    if (action == "assign") != (agent is not None):
        raise Invalid(_("Name a member to assign the tasks to, and only then. An empty name means any free worker."))
    if action == "start":
        return Change(
            is_made=_is_under_way,
            alone=partial(_start, caller),
            can_go_together=_starts_plainly,
            together=partial(_start_together, caller),
        )
    if action == "cancel":
        return Change(
            is_made=lambda task: task.status == Status.CANCELLED,
            alone=partial(task_actions.cancel, caller),
            can_go_together=lambda task: not task.parent_id,  # one that ends with its parent also comes back with it
            together=partial(transitions.move_together, to=Status.CANCELLED, by=caller),
        )
    member = get_member(team, agent) if agent else None
    return Change(
        is_made=lambda task: task.member == member and task.addressed == bool(member),
        alone=partial(_assign, caller, member),
        can_go_together=lambda task: task.status != Status.IN_PROGRESS,
        together=partial(transitions.reassign_together, member=member, by=caller),
    )


def _is_under_way(task: Task) -> bool:
    return task.status in (Status.PENDING, Status.IN_PROGRESS, Status.REVIEW) or task.reason in GOES_ON_BY_ITSELF


def _starts_plainly(task: Task) -> bool:
    set_aside = task.status == Status.BACKLOG or (task.is_finished and not task.parent_id)
    return set_aside and not (task.member and task.member.removed)


def _start_together(caller: Caller, tasks: Sequence[Task]) -> None:
    """Those that had ended go by way of the backlog, so that none of them finds another one still ended."""
    transitions.move_together([task for task in tasks if task.is_finished], Status.BACKLOG, caller)
    transitions.move_together(tasks, Status.PENDING, caller)


@writing()
def _start(caller: Caller, task: Task) -> None:
    if (task := transitions.reload_task(task)).reason in NEEDS_A_DECISION:
        raise Refused(_("Task #%(id)s waits for your answer. Open it to give one.") % {"id": task.pk})
    task_actions.retry(caller, task)


@writing()
def _assign(caller: Caller, member: Member | None, task: Task) -> None:
    """A card may have started since it was chosen, and nobody meant to stop its run."""
    if (task := transitions.reload_task(task)).status == Status.IN_PROGRESS and task.member != member:
        raise Refused(_("Task #%(id)s is being worked on. Stop it first, or edit it alone.") % {"id": task.pk})
    transitions.reassign(task, member, caller)
