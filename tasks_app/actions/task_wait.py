"""Waiting until nothing more can happen without a person."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from asgiref.sync import sync_to_async
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from jaw_web import prepared
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import NotFound
from jaw_web.live.waiting import wait_until
from jaw_web.rows import possible_ids
from tasks_app.models import (
    AUTHORING,
    FINISHED,
    ON_A_TIMER,
    ON_ITS_WAY,
    TAKEN_BACK,
    Note,
    NoteKind,
    Reason,
    Stage,
    Status,
    Task,
    TaskKind,
    Team,
    Turn,
    Why,
)
from tasks_app.serializers.tasks import TaskJson, task_json
from tasks_app.state import dependencies
from tasks_app.state.attempts import hidden_from
from tasks_app.state.steering import waiting_replies
from tasks_app.state.task_insert import existing_tasks
from tasks_app.state.task_queries import get_task, open_sync_task
from tasks_app.state.team_queries import reload_team, turn_of
from tasks_app.state.wait_reasons import WaitReasons
from tasks_app.workspaces.leader_sync import share_work

MERGE_SECONDS = 10
ON_OTHER_TASKS = (Reason.DEPENDENCY, Reason.SUBTASKS)
ONE_WORKS_ON_IT = ~Q(kind=TaskKind.CONTEST)  # a contest is in progress even while all its attempts wait


@dataclass(frozen=True)
class Waited:
    at_rest: bool  # False when the time ran out first
    all_done: bool


async def wait_for_tasks(
    caller: Caller, team: Team, ids: Sequence[int], timeout: float, *, until_a_reply: bool = False
) -> Waited:
    """Without ids: the whole board or, for a run, the subtasks of its own task.

    With `until_a_reply`, a run stops waiting when there is a reply for it to hear.
    """
    turn = None if caller.is_owner else await sync_to_async(turn_of)(caller)

    def look() -> Waited | None:
        has_reply = until_a_reply and turn and turn.purpose in AUTHORING and waiting_replies(turn).exists()
        return _look(team.pk, set(ids), turn) or (Waited(at_rest=False, all_done=False) if has_reply else None)

    waited = await wait_until(team.topic, look, timeout)
    if waited and waited.at_rest and turn:
        await sync_to_async(_catch_up)(turn, ids)
    return waited or Waited(at_rest=False, all_done=False)


async def once_merged(action: Callable[[], Task]) -> TaskJson:
    """Run an action. If only the merge queue then stands between its task and `done`, answer with the outcome."""

    def act() -> tuple[Task, TaskJson | None]:
        task = action()
        return task, None if (task.status, task.stage) == (Status.REVIEW, Stage.MERGE) else task_json(task)

    task, answer = await sync_to_async(act)()
    if answer:
        return answer
    queued = Task.objects.filter(pk=task.pk, status=Status.REVIEW, stage=Stage.MERGE)
    await wait_until(Team(pk=task.team_id).topic, lambda: None if queued.exists() else True, MERGE_SECONDS)
    return await sync_to_async(lambda: task_json(get_task(task.team, task.pk)))()


def awaited_tasks(caller: Caller, team: Team, ids: Sequence[int]) -> QuerySet[Task]:
    """Those that `wait_for_tasks` waits for."""
    if ids:
        return team.tasks.filter(pk__in=ids).exclude(pk__in=hidden_from(caller))
    turn = turn_of(caller)
    return team.tasks.filter(parent=turn.task_id) if turn and turn.task_id else team.tasks.cards()


def _look(team_id: int, ids: set[int], turn: Turn | None) -> Waited | None:
    if ids and not turn:  # the usual wait, which one query mostly settles
        seen = prepared.rows(_statuses_and_turns, team_id, possible_ids(ids))
        if len(seen) == len(ids):
            if any(status == Status.IN_PROGRESS or busy for status, busy in seen):
                return None
            if all(status in FINISHED for status, _busy in seen):
                return Waited(at_rest=True, all_done=all(status == Status.DONE for status, _busy in seen))
    # Looking takes several queries, and a task could slip between two of them. So rest is confirmed under the lock.
    if _at_rest(team_id, ids, turn) is None:
        return None
    with writing():
        return _at_rest(team_id, ids, turn)


def _statuses_and_turns(team_id: int, ids: list[int]) -> QuerySet[Task, tuple[str, bool]]:
    in_a_turn = Exists(Turn.objects.filter(task=OuterRef("pk"), open=True))
    return Task.objects.filter(ONE_WORKS_ON_IT, team=team_id, pk__in=ids).values_list("status", in_a_turn)


def _at_rest(team_id: int, ids: set[int], turn: Turn | None) -> Waited | None:
    if (team := reload_team(team_id)) is None:
        raise NotFound(_("The team was destroyed while you waited."))
    activity = TeamActivity(team, but_for=turn)
    if not ids and not (turn and turn.task_id):
        if activity.anywhere:
            return None
        unfinished = [status for status in Status if status not in (Status.DONE, Status.BACKLOG)]
        undone = team.tasks.cards().filter(status__in=unfinished).exclude(reason__in=TAKEN_BACK)
        return Waited(at_rest=True, all_done=not undone.exists())
    tasks = list(existing_tasks(team, ids).values() if ids else team.tasks.filter(parent=turn.task_id if turn else 0))
    needed = turn and turn.task_id and _subtask_notes(turn).filter(urgent=True).exists()
    if not needed and activity.in_any(tasks):
        return None
    return Waited(at_rest=True, all_done=all(task.status == Status.DONE for task in tasks))


def _subtask_notes(turn: Turn) -> QuerySet[Note]:
    return Note.objects.filter(task=turn.task_id, kind=NoteKind.SUBTASK, told=False)


def _catch_up(turn: Turn, ids: Sequence[int]) -> None:
    """A leader that has waited has heard how these ended, and sees their files."""
    if turn.task_id is None:
        return
    with writing():
        notes = _subtask_notes(turn)
        notes.filter(Q(about__in=ids) if ids else Q(), about__status__in=FINISHED).update(told=True, turn=turn)
        notes.update(urgent=False)
    share_work(turn)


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
        if task.status == Status.IN_PROGRESS or task.pk in self._under_way:
            return True
        if task.status == Status.BLOCKED:
            return task.reason in ON_A_TIMER or (task.asks_id is not None and not self._own_turn and self.anywhere)
        if task.status not in (Status.PENDING, Status.REVIEW):
            return False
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
