"""Comparing the rows with the world, at start-up and every few seconds. Whatever a lost nudge left, it takes up."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from django.conf import settings
from django.db import OperationalError, close_old_connections
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from employees.models import Account, Run, RunStatus
from employees.roster.defaults import move_defaults_to_an_installed_cli
from employees.runs.actions import announce_host, request_stop
from jaw_web import disk
from jaw_web.celery import nudge
from jaw_web.db import writes, writing
from jaw_web.live.publish import publish
from tasks_app.engine import search_entries
from tasks_app.engine.lost_workers import HeartbeatMonitor, rejoin_cluster
from tasks_app.engine.schedule_clock import ScheduleClock
from tasks_app.engine.scheduler import wake_merge_queue
from tasks_app.engine.stuck_subtasks import wake_leaders_of_stuck_subtasks
from tasks_app.engine.turn_advance import follower
from tasks_app.models import (
    ON_A_TIMER,
    OPEN_SHIPMENT_STATES,
    Alert,
    Member,
    Message,
    Reason,
    Shipment,
    ShipmentState,
    Stage,
    Status,
    Task,
    Team,
    TeamState,
    Turn,
)
from tasks_app.state import gates
from tasks_app.state.events import TASKS, wake_scheduler
from tasks_app.state.placement import Staffing
from tasks_app.state.pull_request_news import due_here
from tasks_app.state.pull_requests import wake_watch
from tasks_app.state.shipments import wake_shipment
from tasks_app.state.steering import turns_to_steer
from tasks_app.state.transitions import reload_task
from tasks_app.state.turn_control import wake_turn
from tasks_app.workspaces import hand_edits
from tasks_app.workspaces.cleanup import drop_mirrors

TICK_SECONDS = 1
LONGEST_REST_SECONDS = 300

logger = logging.getLogger(__name__)


def take_up_turns() -> None:
    for turn in Turn.objects.filter(open=True, host=settings.JAW_HOST_NAME).order_by():
        if turn.halted or not follower.is_following(turn.run_id or turn.setup_id or 0):
            wake_turn(turn)


def take_up_replies() -> None:
    for turn in turns_to_steer().filter(host=settings.JAW_HOST_NAME):
        wake_turn(turn)


def stop_strays() -> None:
    """Runs that go on though their turn is closed."""
    running = Run.objects.filter(status=RunStatus.RUNNING, host=settings.JAW_HOST_NAME)
    for run in running.exclude(turn__open=True).exclude(setup_turn__open=True):
        with writing():
            request_stop(run)
            nudge(f"{TASKS}.follow", run.pk, host=run.host)


def end_waits() -> None:
    now = timezone.now()
    due = Task.objects.filter(status=Status.BLOCKED, reason__in=ON_A_TIMER, not_before__lte=now)
    if due.exists():
        with writing():
            for task in due:
                gates.resume(reload_task(task))
    if (back := Account.objects.filter(parked_until__lte=now)).exists():
        with writing():
            back.delete()
            publish("panel", {"kind": "presence"})
        schedule_teams()


def schedule_teams() -> None:
    own = {"team": OuterRef("pk")}
    has_work = (
        Q(Exists(Task.objects.filter(status=Status.PENDING, **own)))
        | Exists(Message.objects.filter(delivered_at=None, broadcast=False, member__removed=False, **own))
        | Exists(Member.objects.filter(brief_due=True, **own))
    )
    for team_id in Team.objects.filter(has_work, state=TeamState.ACTIVE).values_list("pk", flat=True):
        wake_scheduler(team_id)


def move_gates_on() -> None:
    """These also wait for git or a remote, of which no row tells. A paused team's tasks still land."""
    in_review = Task.objects.filter(Q(team__state=TeamState.ACTIVE) | Q(stage=Stage.MERGE), status=Status.REVIEW)
    for team_id in in_review.order_by().values_list("team", flat=True).distinct():
        wake_scheduler(team_id)


def look_for_green() -> None:
    """The user may have committed the fix that tasks wait for."""
    waiting = Task.objects.filter(reason=Reason.CHECK_RED, status=Status.BLOCKED)
    for team in Team.objects.filter(pk__in=waiting.values("team"), state=TeamState.ACTIVE):
        wake_merge_queue(Staffing(team))


def take_up_shipments() -> None:
    for shipment in Shipment.objects.filter(state__in=OPEN_SHIPMENT_STATES).select_related("team"):
        if shipment.state == ShipmentState.CHECKING:
            wake_scheduler(shipment.team_id)
        else:
            wake_shipment(shipment)


def watch_pull_requests() -> None:
    if due_here().exists():
        wake_watch(settings.JAW_HOST_NAME)


def send_due_alerts() -> None:
    if settings.JAW_NOTIFY_URLS and Alert.objects.filter(not_before__lte=timezone.now()).exists():
        nudge(f"{TASKS}.send_alerts")


def update_search() -> None:
    if search_entries.is_behind():
        nudge(f"{TASKS}.update_search")


def look_for_late_edits() -> None:
    if hand_edits.in_recent_use().exists():
        nudge(f"{TASKS}.notice_late_edits")


def clean_up() -> None:
    nudge(f"{TASKS}.clean_up", host=settings.JAW_HOST_NAME)


@dataclass
class Job:
    run: Callable[[], None]
    every: int  # ticks
    rests_while_idle: bool = False  # for one that would only reach the same answer again, until something changes
    _last_seen: tuple[int, bool] | None = field(default=None, init=False)
    _rests_until: float = field(default=0.0, init=False)

    def run_if_due(self, tick: int) -> None:
        if tick % self.every:
            return
        # In a cluster, other processes change the rows too.
        seen = (writes.count, disk.is_full()) if self.rests_while_idle and not settings.JAW_CLUSTER else None
        if seen is None or seen != self._last_seen or time.monotonic() >= self._rests_until:
            close_old_connections()
            self.run()
            self._last_seen, self._rests_until = seen, time.monotonic() + LONGEST_REST_SECONDS


JOBS = (
    Job(rejoin_cluster, every=1) if settings.JAW_CLUSTER else Job(announce_host, every=10),
    Job(move_defaults_to_an_installed_cli, every=10),
    Job(disk.tend_reserve, every=1),
    Job(take_up_turns, every=2),
    Job(take_up_replies, every=2),
    Job(end_waits, every=1),
    Job(ScheduleClock().fire_due_schedules, every=2),
    Job(schedule_teams, every=4, rests_while_idle=True),
    Job(move_gates_on, every=4),
    Job(take_up_shipments, every=4),
    Job(look_for_green, every=4),
    Job(wake_leaders_of_stuck_subtasks, every=4, rests_while_idle=True),
    Job(stop_strays, every=10),
    Job(watch_pull_requests, every=3),
    Job(send_due_alerts, every=5),
    Job(update_search, every=10),
    Job(look_for_late_edits, every=10),
    Job(clean_up, every=3600),
)


def reconcile_for_ever() -> None:
    if settings.JAW_CLUSTER:  # the heartbeat must not wait behind a job that waits for Redis or a remote
        _in_background(Job(announce_host, every=1), Job(HeartbeatMonitor().look_for_lost_workers, every=1))
    _for_ever(JOBS)


def watch_workers() -> None:
    """A cluster's web processes watch the heartbeats too, for the time when no worker is left to."""
    _in_background(Job(HeartbeatMonitor().look_for_lost_workers, every=1), Job(drop_mirrors, every=3600))


def _in_background(*jobs: Job) -> None:
    threading.Thread(target=_for_ever, args=[jobs], name="heartbeats", daemon=True).start()


def _for_ever(jobs: Sequence[Job]) -> None:
    for tick in itertools.count():
        for job in jobs:
            try:
                job.run_if_due(tick)
            except OperationalError as error:
                logger.warning("The reconciler could not use the database: %s", error)
            except Exception:
                logger.exception("The reconciler could not %s", job.run.__name__.replace("_", " "))
        time.sleep(TICK_SECONDS)
