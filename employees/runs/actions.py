"""Stopping runs, parking accounts, announcing hosts and clearing old logs."""

import shutil
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from employees.keeper import control
from employees.models import Account, Host, LogChunk, Profile, Run, RunStatus, run_folder, spool_folder
from employees.runs.environment import remove_run_dir
from employees.runtimes.registry import RUNTIMES, get_runtime, is_installed
from jaw_web.db import after_commit, writing
from jaw_web.errors import Refused
from jaw_web.live.publish import publish

UNKNOWN_RESET = timedelta(minutes=15)
STRAY_AFTER_SECONDS = 3600


@writing()
def request_stop(run: Run) -> None:
    """The row says it first, so that the stop outlives a crash; the run's own host sends the signal."""
    Run.objects.filter(pk=run.pk, status=RunStatus.RUNNING).update(stop_requested=True)
    if run.host == settings.JAW_HOST_NAME:
        after_commit(partial(control.stop, run.keeper_pid, run.keeper_started, run.spool))


def tell(run: Run, number: int, words: Callable[[], tuple[str, Sequence[Path]]]) -> None:
    """On the host of a run that is listening. `words` gives the text and its images. A number is told once."""
    runtime = get_runtime(run.runtime)
    control.tell(run.keeper_pid, run.keeper_started, run.spool, number, lambda: runtime.interjection(number, *words()))


def account_of(profile: Profile) -> str:
    """A user's own program belongs to no vendor, so it shares a limit only with itself."""
    return get_runtime(profile.runtime).account or f"{profile.runtime}: {profile.command}"[:255]


@writing()
def park_account(name: str, run: Run) -> datetime:
    now = timezone.now()
    until = run.resets_at if run.resets_at and run.resets_at > now else now + UNKNOWN_RESET
    if run.resets_at and run.started_at < run.resets_at <= now:  # it came back while the run was ending
        until = now
    Account.objects.update_or_create(name=name, host=run.host, defaults={"parked_until": until, "message": run.error})
    publish("panel", {"kind": "presence"})
    return until


@writing()
def unpark_account(name: str) -> None:
    Account.objects.filter(name=name).delete()
    publish("panel", {"kind": "presence"})


def announce_host() -> None:
    """Say what this machine can run. In a cluster this is also its heartbeat."""
    facts = {
        "place": _place(),
        "runtimes": [name for name, runtime in RUNTIMES.items() if is_installed(runtime)],
        "confinement": control.confinement_in_force(),
        "max_runs": settings.JAW_MAX_RUNS,
        "max_runs_per_account": settings.JAW_MAX_RUNS_PER_RUNTIME,
    }
    if settings.JAW_CLUSTER or Host.objects.filter(name=settings.JAW_HOST_NAME).values(*facts).first() != facts:
        with writing():
            Host.objects.update_or_create(name=settings.JAW_HOST_NAME, defaults=facts | {"seen_at": timezone.now()})


def require_own_name() -> None:
    """Two workers of one name would each take the other's runs for dead."""
    namesake = Host.objects.filter(name=settings.JAW_HOST_NAME).exclude(place__in=("", _place())).first()
    if namesake and namesake.is_alive:
        raise Refused(f"A worker named {namesake} is running at {namesake.place}. Give this one another --name.")


def _place() -> str:
    return f"{socket.gethostname()}:{settings.JAW_HOME}"


def prune_logs() -> None:
    """Delete old raw output, and the files of runs that are gone. Transcripts stay."""
    cutoff = timezone.now() - timedelta(days=settings.JAW_KEEP_LOGS_DAYS)
    with writing():
        old = Run.objects.filter(log_kept=True, ended_at__lt=cutoff)
        LogChunk.objects.filter(run__in=old).delete()
        old.update(log_kept=False)
    here = Run.objects.filter(host=settings.JAW_HOST_NAME, log_kept=True)
    kept = dict(here.values_list("mark", "status"))
    for spool in spool_folder("").glob("*"):
        with suppress(FileNotFoundError):
            # A keeper that is still waiting for its job has a spool but no row yet.
            unlaunched = time.time() - spool.stat().st_mtime < STRAY_AFTER_SECONDS
            if spool.name not in kept and (not unlaunched or Run.objects.filter(mark=spool.name, log_kept=False)):
                shutil.rmtree(spool, ignore_errors=True)
                remove_run_dir(run_folder(spool.name))
            elif kept.get(spool.name, RunStatus.RUNNING) != RunStatus.RUNNING:
                remove_run_dir(run_folder(spool.name))
