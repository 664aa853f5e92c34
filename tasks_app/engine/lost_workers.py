"""Workers that fall silent: noticing them, taking their turns away, and letting them back in."""

import logging
import time
from datetime import datetime

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from employees.keeper import control
from employees.models import INTERRUPTED, Access, Host, Run, RunStatus
from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.live.publish import publish
from jaw_web.phrase import Phrase
from tasks_app.engine import failures, turn_advance, turn_finish
from tasks_app.git import GitError
from tasks_app.models import Team, Turn
from tasks_app.state.events import team_changed
from tasks_app.state.messages import post
from tasks_app.workspaces.locks import worktree_lock
from tasks_app.workspaces.paths import member_folder, worktree_in
from tasks_app.workspaces.team_branches import branches_of

LONGEST_GAP_SECONDS = 3

logger = logging.getLogger(__name__)


class HeartbeatMonitor:
    """Only silence that it has watched without a break counts. So an outage of the database, or this process's own
    sleep, makes nobody look lost, and the hosts' clocks need not agree.
    """

    def __init__(self) -> None:
        self._noticed_at: dict[tuple[str, datetime], float] = {}  # by host and heartbeat
        self._looked_at = 0.0

    def look_for_lost_workers(self) -> None:
        earlier, self._noticed_at = self._noticed_at, {}  # and so it stays, if the query fails
        beats = list(Host.objects.filter(lost_at=None).values_list("name", "seen_at"))
        now = time.monotonic()
        if now - self._looked_at > LONGEST_GAP_SECONDS:
            earlier = {}
        self._looked_at, self._noticed_at = now, {beat: earlier.get(beat, now) for beat in beats}
        for (name, seen_at), noticed_at in self._noticed_at.items():
            if now - noticed_at >= settings.JAW_HOST_LOST_SECONDS:
                mark_host_lost(name, seen_at)


@writing()
def mark_host_lost(host: str, seen_at: datetime) -> None:
    """With their rows closed, its runs' tokens are dead, and nothing that it does later is recorded or pushed."""
    now = timezone.now()
    if not Host.objects.filter(name=host, seen_at=seen_at, lost_at=None).update(lost_at=now):
        return
    logger.warning("The worker %s is lost. Its tasks go on elsewhere.", host)
    open_turns = Turn.objects.filter(host=host, open=True)
    # Also those that had just ended: their files never left the host, so what they said proves nothing.
    runs = Run.objects.filter(Q(status=RunStatus.RUNNING) | Q(turn__in=open_turns), host=host)
    for run_id, count in runs.values_list("pk", "event_count"):
        publish(f"run.{run_id}", {"kind": "ended", "count": count})
    error = Phrase("The worker %(host)s was lost before this run's work was saved.", host=host)
    runs.update(status=RunStatus.FAILED, trouble=INTERRUPTED, error=error, ended_at=now)
    open_turns.update(completed=False)
    for turn_id in list(open_turns.values_list("pk", flat=True)):
        if turn := turn_advance.load(turn_id):
            turn_finish.close(turn)
            if not turn.halted:
                failures.host_lost(turn)
    _announce(host, "worker lost")


def rejoin_cluster() -> None:
    """A worker that was given up on gets no new turn until what it was doing has ended."""
    name = settings.JAW_HOST_NAME
    lost_at = Host.objects.filter(name=name).values_list("lost_at", flat=True).first()
    if lost_at is None:
        return
    taken = Run.objects.filter(host=name, trouble=INTERRUPTED, ended_at=lost_at)
    if strays := [run for run in taken if control.is_alive(run.keeper_pid, run.keeper_started, run.spool)]:
        for run in strays:
            control.stop(run.keeper_pid, run.keeper_started, run.spool)
        return
    for run in taken:
        control.sweep(run.mark)
    for turn in Turn.objects.filter(run__in=taken.exclude(access=Access.READ_ONLY)):
        try:
            _rescue(turn)
        except GitError as error:
            logger.warning("The files of turn %s stay in its worktree: %s", turn.pk, error)
    with writing():
        Host.objects.filter(name=name).update(lost_at=None, seen_at=timezone.now())
        _announce(name, "worker back")


def _rescue(turn: Turn) -> None:
    """The task has gone on without these files, so they get a branch of their own."""
    if (member := turn.member) is None:
        return
    branches = branches_of(turn.team)
    worktree = worktree_in(branches.repository, member_folder(member))
    with worktree_lock(member):
        if not worktree.exists:
            return
        saved = worktree.snapshot(f"Unsaved edits of {member.name}", author=member.name)
        if saved == turn.commit:
            return
        branch = branches.rescue(member, saved)
    with writing():
        text = Phrase(
            "The worker %(host)s is back. What %(name)s had not pushed when it was lost is on `%(branch)s`.",
            host=turn.host,
            name=member.name,
            branch=branch,
        )
        post(turn.team, PANEL.name, None, text)


def _announce(host: str, action: str) -> None:
    publish("panel", {"kind": "presence"})
    for team in Team.objects.filter(Q(members__host=host) | Q(host=host)).distinct():
        team_changed(team, PANEL, action, host)
