"""Telling turns to stop. Each keeps its files, and frees its member once its processes are gone."""

from collections.abc import Iterable

from django.db.models import QuerySet

from employees.runs.actions import request_stop
from jaw_web import prepared
from jaw_web.celery import nudge
from tasks_app.models import Turn
from tasks_app.state.events import TASKS


def halt_turns(turns: QuerySet[Turn]) -> None:
    _halt(turns.filter(open=True, halted=False))


def halt_turns_on(task_ids: list[int]) -> None:
    _halt(prepared.rows(lambda ids: Turn.objects.filter(task__in=ids, open=True, halted=False), task_ids))


def _halt(turns: Iterable[Turn]) -> None:
    for turn in turns:
        Turn.objects.filter(pk=turn.pk).update(halted=True)
        if run := turn.run or turn.setup:
            request_stop(run)
        wake_turn(turn)


def wake_turn(turn: Turn) -> None:
    nudge(f"{TASKS}.advance_turn", turn.pk, host=turn.host)
