"""Waiting until nothing more can happen without a person."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from asgiref.sync import sync_to_async
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import NotFound
from jaw_web.live.waiting import wait_until
from tasks_app.models import (
    AUTHORING,
    FINISHED,
    TAKEN_BACK,
    Note,
    NoteKind,
    Stage,
    Status,
    Task,
    Team,
    Turn,
)
from tasks_app.serializers.tasks import TaskJson, task_json
from tasks_app.state.attempts import hidden_from
from tasks_app.state.steering import waiting_replies
from tasks_app.state.task_insert import existing_tasks
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_activity import TeamActivity, glance_at
from tasks_app.state.team_queries import reload_team, turn_of
from tasks_app.workspaces.leader_sync import share_work

MERGE_SECONDS = 10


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
    if ids and not turn and (glance := glance_at(team_id, ids)):  # the usual wait
        return None if glance.any_moves else _rested(glance.statuses)
    # Looking takes several queries, and a task could slip between two of them. So rest is confirmed under the lock.
    if _at_rest(team_id, ids, turn) is None:
        return None
    with writing():
        return _at_rest(team_id, ids, turn)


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
    return _rested(task.status for task in tasks)


def _rested(statuses: Iterable[str]) -> Waited:
    return Waited(at_rest=True, all_done=all(status == Status.DONE for status in statuses))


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
