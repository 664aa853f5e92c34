"""Will this move without a person? The one answer, for everyone who waits."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from jaw_web import prepared
from jaw_web.rows import possible_ids
from tasks_app.models import ON_A_TIMER, ON_ITS_WAY, Reason, Status, Task, TaskKind, Team, Turn, Why
from tasks_app.state import dependencies
from tasks_app.state.task_queries import open_sync_task
from tasks_app.state.wait_reasons import WaitReasons

ON_OTHER_TASKS = (Reason.DEPENDENCY, Reason.SUBTASKS)
ONE_WORKS_ON_IT = ~Q(kind=TaskKind.CONTEST)  # a contest is in progress even while all its attempts wait


class Glance(NamedTuple):
    any_moves: bool
    statuses: list[str]


def glance_at(team_id: int, ids: Collection[int]) -> Glance | None:
    """What one query shows of these tasks, or None if it takes `TeamActivity` to tell whether any of them moves."""
    seen = prepared.rows(_statuses_and_turns, team_id, possible_ids(ids))
    answers = {_plainly_moves(status, in_a_turn) for status, in_a_turn in seen}
    if len(seen) < len(ids) or (None in answers and True not in answers):
        return None
    return Glance(True in answers, [status for status, _in_a_turn in seen])


class TeamActivity:
    """Whether things are still happening by themselves. `but_for` is the turn of the agent that asks."""

    def __init__(self, team: Team, but_for: Turn | None = None) -> None:
        self.team = team
        self._reasons = WaitReasons(team)
        self._own_turn = but_for.pk if but_for else 0
        self._own_member = but_for.member_id if but_for else None
        self._own_task = (but_for.task_id if but_for else 0) or 0

    @cached_property
    def _under_way(self) -> set[int | None]:
        turns = prepared.rows(
            lambda team: Turn.objects.filter(team=team, open=True).values_list("pk", "task"), self.team
        )
        return {task_id for turn_id, task_id in turns if turn_id != self._own_turn}

    @cached_property
    def anywhere(self) -> bool:
        if self._under_way:
            return True
        tasks = self.team.tasks.exclude(pk=self._own_task)
        working = tasks.filter(ONE_WORKS_ON_IT, status=Status.IN_PROGRESS)
        timed = tasks.filter(status=Status.BLOCKED, reason__in=ON_A_TIMER)
        if working.exists() or timed.exists():  # joined by OR, they could use no index
            return True
        waiting = tasks.filter(status__in=(Status.PENDING, Status.REVIEW)).values_list(
            "pk", "stage", "member", "parent"
        )
        rows = waiting.iterator(chunk_size=20)  # the first is nearly always enough
        return any(self._reasons.why_waiting(*row)[0] in ON_ITS_WAY for row in rows) or self._someone_will_wake()

    def in_any(self, tasks: Iterable[Task]) -> bool:
        behind_others = []
        for task in tasks:
            if self._in(task):
                return True
            if task.status == Status.BLOCKED and task.reason in ON_OTHER_TASKS:
                behind_others.append(task.pk)
        if not behind_others or not self.anywhere:
            return False
        upstream = {awaited for _waiter, awaited in dependencies.upstream_edges(behind_others)}
        ahead = self.team.tasks.exclude(reason__in=ON_OTHER_TASKS).exclude(status=Status.DONE).order_by()
        return any(task.pk in upstream and self._in(task) for task in ahead.defer("description", "result").iterator())

    def _in(self, task: Task) -> bool:
        if task.pk == self._own_task:
            return False
        if task.is_contest and not task.stage:
            return any(map(self._in, task.attempts.all()))
        if (moves := _plainly_moves(task.status, task.pk in self._under_way)) is not None:
            return moves
        if task.status == Status.BLOCKED:
            return task.reason in ON_A_TIMER or (task.asks_id is not None and not self._own_turn and self.anywhere)
        reason = self._reasons.why(task)[0]
        if reason == Reason.TARGET_CONFLICT and (sync := open_sync_task(self.team)):
            return self._in(sync)
        return reason in ON_ITS_WAY

    def _someone_will_wake(self) -> bool:
        readiness = self._reasons.readiness
        for member in readiness.staffing.members.values():
            if member.pk != self._own_member and not member.is_external and readiness.has_cause_to_wake(member):
                start = readiness.start_for(member, named=False)
                if not isinstance(start, Why) or start.reason in ON_ITS_WAY:
                    return True
        return False


def _plainly_moves(status: str, in_a_turn: bool) -> bool | None:
    """None for a task that waits, since the answer then depends on what it waits for."""
    if status == Status.IN_PROGRESS or in_a_turn:
        return True
    return None if status in (Status.PENDING, Status.REVIEW, Status.BLOCKED) else False


def _statuses_and_turns(team_id: int, ids: list[int]) -> QuerySet[Task, tuple[str, bool]]:
    in_a_turn = Exists(Turn.objects.filter(task=OuterRef("pk"), open=True))
    return Task.objects.filter(ONE_WORKS_ON_IT, team=team_id, pk__in=ids).values_list("status", in_a_turn)
