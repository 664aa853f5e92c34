"""Telling the audit trail, the browsers and the scheduler that something has changed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection
from django.utils import timezone

from jaw_web import phrase
from jaw_web.access.caller import Caller
from jaw_web.bulk import insert_rows
from jaw_web.celery import nudge, withdraw_nudge
from jaw_web.live.publish import publish
from tasks_app.models import AuditEntry, Task, Team

ONE_BY_ONE_AT_MOST = 20
TASKS = "tasks_app.engine.celery_tasks"

_announced_later = ContextVar("announced_later", default=False)


def tasks_changed(tasks: Sequence[Task], by: Caller, action: str, detail: str = "") -> None:
    """The tasks are of one team."""
    team = tasks[0].team
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    columns = ("team_id", "task_id", "actor", "action", "detail", "at")
    insert_rows(
        AuditEntry, columns, [(team.pk, task.pk, by.name, str(action), phrase.dumps(detail), now) for task in tasks]
    )
    if _announced_later.get():
        return
    if len(tasks) > ONE_BY_ONE_AT_MOST:
        publish(team.topic, {"kind": "tasks"})
    else:
        for task in tasks:
            card_changed(task)
    wake_scheduler(team.pk)


@contextmanager
def announced_once(team: Team, count: int) -> Iterator[None]:
    """Around a change of `count` tasks. If they are many, browsers and the scheduler hear of it only at the end."""
    token = _announced_later.set(many := count > ONE_BY_ONE_AT_MOST)
    try:
        yield
    finally:
        _announced_later.reset(token)
        if many:
            publish(team.topic, {"kind": "tasks"})
            wake_scheduler(team.pk)


def card_changed(task: Task) -> None:
    """For the browsers alone: what the card shows has changed, though the task may not have."""
    publish(task.team.topic, {"kind": "task", "id": task.pk, "status": task.status, "title": task.title})


def team_changed(team: Team, by: Caller, action: str, detail: str = "") -> None:
    AuditEntry.objects.create(team=team, actor=by.name, action=action, detail=detail)
    publish(team.topic, {"kind": "team"})
    publish(team.topic, {"kind": "tasks"})  # why a card waits depends on its team
    publish("panel", {"kind": "teams"})
    needs_changed()
    wake_scheduler(team.pk)


def needs_changed() -> None:
    publish("panel", {"kind": "needs"})


def wake_scheduler(team_id: int) -> None:
    nudge(f"{TASKS}.schedule", team_id)


def let_scheduler_rest(team_id: int) -> None:
    """A pass in this transaction has seen every change so far."""
    withdraw_nudge(f"{TASKS}.schedule", team_id)
