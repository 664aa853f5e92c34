"""Who waits at the checks and at the merge queue, sorted into those that can go together."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from jaw_web import prepared
from tasks_app.models import Gate, Stage, Status, Task, TaskKind, Team
from tasks_app.state.gate_passes import GATE_OF_STAGE
from tasks_app.state.readiness import Readiness, Waiting
from tasks_app.state.team_queries import of_team

LOOKED_AT = 100  # of the tasks at one gate
QUEUED = (Stage.MERGE, Stage.MERGE_CHECK)


@dataclass(frozen=True)
class Queue:
    """Tasks that wait at one gate for one branch, the next first."""

    gate: Gate
    tasks: list[Task]

    @property
    def first(self) -> Task:
        return self.tasks[0]


def stands_alone(task: Task) -> bool:
    """It is checked with no other task."""
    return task.kind == TaskKind.SYNC or task.yields_artifacts or bool(task.contest_id)


def queues_of(team: Team, readiness: Readiness) -> list[Queue]:
    """The merge queues come first. One stands still while a batch of its own is being checked."""
    busy = readiness.in_batches | {turn.task_id for turn in readiness.capacity.turns}
    queued = prepared.rows(_in_merge_queue, team, readiness.sync_id, limit=LOOKED_AT)
    at_checks = prepared.rows(lambda team: _in_review(team).filter(stage=Stage.CHECKS), team, limit=LOOKED_AT)
    groups: dict[tuple[Gate, object], list[Task]] = defaultdict(list)
    for task in of_team(team, [*queued, *at_checks]):
        gate = GATE_OF_STAGE[task.stage]
        if task.landing:
            groups[gate, (task.bound_for, "landing")].append(task)
        elif not readiness.waits_for_sync(Waiting.of(task)):
            alone = stands_alone(task) or task.forced or (gate == Gate.MERGE and not task.has_change)
            groups[gate, task.pk if alone else task.bound_for].append(task)
    queues = []
    for (gate, _), tasks in groups.items():
        idle = [task for task in tasks if task.pk not in busy]
        if idle and (gate == Gate.CHECKS or idle == tasks):
            queues.append(Queue(gate, idle))
    return queues


def _in_review(team: Team) -> QuerySet[Task]:
    in_review = Task.objects.filter(team=team, status=Status.REVIEW).select_related("member")
    # Those that have been put forward for a check keep their places, so that the checked tree is the one that lands.
    return in_review.order_by("-landing", "-stage", "-priority", "submitted_at", "id")


def _in_merge_queue(team: Team, sync_id: int | None) -> QuerySet[Task]:
    queued = _in_review(team).filter(stage__in=QUEUED)
    if sync_id:  # else those that wait for it could fill every place that is looked at
        queued = queued.filter(Q(pk=sync_id) | Q(parent__isnull=False) | Q(landing=True))
    return queued
