"""Taking a turn one step further. The step follows from its row, so after a crash it is simply taken again."""

import logging

from django.conf import settings
from django.db.models import Q

from employees.models import RunStatus
from employees.runs.actions import request_stop
from employees.runs.event_store import News
from employees.runs.follower import Follower
from jaw_web import prepared
from jaw_web.celery import nudge
from jaw_web.db import is_outage
from jaw_web.errors import Refused
from jaw_web.live.publish import publish
from jaw_web.shortages import is_transient
from tasks_app.engine import steering
from tasks_app.engine.turn_finish import finish_turn, note_crash
from tasks_app.engine.turn_start import CalledOff, start
from tasks_app.git import Moved, Unreachable
from tasks_app.models import Team, Turn
from tasks_app.state import budgets
from tasks_app.state.events import TASKS
from tasks_app.state.turn_control import wake_turn

logger = logging.getLogger(__name__)


def load(turn_id: int) -> Turn | None:
    turn = prepared.first(
        lambda pk: Turn.objects.filter(pk=pk, open=True).select_related("team", "task", "member__employee", "run"),
        turn_id,
    )
    if turn and turn.task:
        turn.task.team = turn.team
    if turn and turn.member:
        turn.member.team = turn.team
    return turn


def advance(turn_id: int) -> None:
    turn = load(turn_id)
    if turn is None or turn.host != settings.JAW_HOST_NAME:
        return
    try:
        _take_step(turn)
    except Exception as error:
        if is_transient(error):
            raise  # the reconciler comes back to this turn
        logger.exception("Could not advance turn %s", turn_id)
        if current := load(turn_id):
            note_crash(current, error)


def _take_step(turn: Turn) -> None:
    run = turn.run or turn.setup
    if run and run.is_running:
        if turn.halted or turn.steered:
            request_stop(run)
        if not follower.is_following(run.pk):
            nudge(f"{TASKS}.follow", run.pk, host=run.host)
        elif turn.run:
            steering.bring_replies(turn, turn.run)
    elif turn.run or turn.halted or (run and run.status != RunStatus.FINISHED):
        finish_turn(turn)
    else:
        _start(turn)


def _start(turn: Turn) -> None:
    try:
        if not start(turn):
            finish_turn(turn)
    except CalledOff:
        wake_turn(turn)
    except (Moved, Unreachable) as error:
        logger.warning("Turn %s is left to the reconciler to start again: %s", turn.pk, error)
    except Exception as error:
        # Without a task there is no card to wait on, and closing the turn would take its member off duty.
        if is_outage(error) or (turn.task is None and is_transient(error)):
            raise
        if not isinstance(error, Refused):
            logger.exception("Could not start turn %s", turn.pk)
        if (current := load(turn.pk)) and current.run is None:
            finish_turn(current, error)


def _on_news(batch: list[News]) -> None:
    steering.on_news(batch)
    by_run = {news.run.pk: news for news in batch if news.is_more_than_events}
    if not by_run:
        return
    turns = prepared.rows(
        lambda runs: (
            Turn.objects.filter(Q(run__in=runs) | Q(setup__in=runs))
            .order_by()
            .values_list("pk", "team", "task", "run", "setup")
        ),
        list(by_run),
    )
    for turn_id, team_id, task_id, run_id, setup_id in turns:
        news = by_run.get(run_id) or by_run[setup_id]
        if news.new_activity:
            activity = {"kind": "activity", "id": task_id, "run": news.run.pk, "text": news.run.activity}
            publish(Team(pk=team_id).topic, activity)
        if news.tokens or news.cost_usd is not None:
            budgets.spend(team_id, news.tokens, news.cost_usd)
        if not news.run.is_running:
            wake_turn(Turn(pk=turn_id, host=news.run.host))


follower = Follower(_on_news)
