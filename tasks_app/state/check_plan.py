"""Which tasks to check next. All that wait go together, and a batch that fails is halved until one task is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from django.db.models import QuerySet

from jaw_web import prepared
from tasks_app.models import Batch, Gate, GateResult, Outcome, Reason, Status, Task, Team

LARGEST_BATCH = 32
FAILURES_TO_BELIEVE = 2  # a single one may be a flaky test's
NO_ANSWER = "The check gave no answer."  # such a batch is halved too, but counts against nobody


@dataclass(frozen=True)
class Check:
    tasks: Sequence[Task]


@dataclass(frozen=True)
class CheckBase:
    """The task has failed alone. Does the check pass without it?"""

    task: Task
    failed: Batch


@dataclass(frozen=True)
class SendBack:
    task: Task
    failed: Batch


@dataclass(frozen=True)
class WaitForGreen:
    task: Task
    failed: Batch


def plan_check(team: Team, waiting: Sequence[Task], tip_tree: str) -> Check | CheckBase | SendBack | WaitForGreen:
    """The tasks wait at one gate, in this order, to be put on the files of `tip_tree`."""
    ids = {task.pk for task in waiting}
    failed = [batch for batch in failed_batches(team) if ids.intersection(batch.suspects)]
    if not failed:
        return Check(waiting[: _batch_size(team)] if waiting[1:] else waiting)
    suspects = [task for task in waiting if task.pk in failed[0].suspects]
    task = suspects[0]
    failed = [batch for batch in failed if task.pk in batch.suspects]
    alone = failed_alone(task)
    if waiting_for_green(team).exists() and is_red(team, tip_tree):
        # Halving tells nothing here. Each task gets one run, in case it is the one that turns the check green.
        return WaitForGreen(task, alone) if alone and alone.onto_tree == tip_tree else Check([task])
    failures = sum(batch.suspects == [task.pk] and batch.failure != NO_ANSWER for batch in failed)
    if alone is None or failures < FAILURES_TO_BELIEVE:
        return Check([task] if alone else suspects[: max(len(suspects) // 2, 1)])
    base_passes = passes_lately(team, alone.onto_tree, since_turn=failed[-1].turn_id) if alone.onto_tree else True
    if base_passes is None:
        return CheckBase(task, alone)
    if base_passes:
        return SendBack(task, alone)
    return WaitForGreen(task, alone) if alone.onto_tree == tip_tree else Check([task])


def failed_batches(team: Team) -> list[Batch]:
    """Newest first."""
    return prepared.rows(lambda team: Batch.objects.filter(team=team).exclude(failure="").order_by("-turn"), team)


def failed_alone(task: Task) -> Batch | None:
    return next((batch for batch in failed_batches(task.team) if batch.task_ids == [task.pk]), None)


def waiting_for_green(team: Team) -> QuerySet[Task]:
    return Task.objects.filter(team=team, status=Status.BLOCKED, reason=Reason.CHECK_RED)


def is_green(team: Team, tree: str) -> bool:
    return team.checked_trees.filter(tree=tree, passed=True).exists()


def is_red(team: Team, tree: str) -> bool:
    return team.checked_trees.filter(tree=tree, failures__gte=FAILURES_TO_BELIEVE).exists()


def passes_lately(team: Team, tree: str, since_turn: int) -> bool | None:
    """None if only a run can tell. An old answer is not enough, since a check also fails when its database is down."""
    recent = team.checked_trees.filter(turn__gte=since_turn)
    if is_green(team, tree):
        return recent.filter(passed=True).exists() or None
    return False if recent.filter(tree=tree, failures__gte=FAILURES_TO_BELIEVE).exists() else None


def _batch_size(team: Team) -> int:
    """Halved for each task in a row that has failed, since searching a batch pays only while most tasks pass."""
    results = GateResult.objects.filter(task__team=team, gate__in=(Gate.CHECKS, Gate.MERGE)).order_by("-id")
    outcomes = results.values_list("outcome", flat=True)[: LARGEST_BATCH.bit_length() - 1]
    return LARGEST_BATCH >> len([*takewhile(Outcome.FAIL.__eq__, outcomes)])
