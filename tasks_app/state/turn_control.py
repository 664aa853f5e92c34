"""Telling turns to stop. Each keeps its files, and frees its member once its processes are gone."""

from django.db.models import QuerySet

from employees.runs.actions import request_stop
from jaw_web.celery import nudge
from tasks_app.models import Turn
from tasks_app.state.events import TASKS


def halt_turns(turns: QuerySet[Turn]) -> None:
    for turn in turns.filter(open=True, halted=False):
        Turn.objects.filter(pk=turn.pk).update(halted=True)
        if run := turn.run or turn.setup:
            request_stop(run)
        wake_turn(turn)


def wake_turn(turn: Turn) -> None:
    nudge(f"{TASKS}.advance_turn", turn.pk, host=turn.host)
