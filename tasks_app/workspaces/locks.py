"""Locks for work that spans git or a process, and so cannot be a transaction.

A crash releases every one of them. Those that span hosts can also be lost with the database
connection, so they only spare retries: conditional updates and git's compare-and-swap have the last word.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from weakref import WeakValueDictionary

from django.conf import settings
from django.db import Error, connection

from tasks_app.models import Member, Team
from tasks_app.workspaces.origins import origin_of

GIT_LOCK_CLASS = 0x6A617703
SHIPMENT_LOCK_CLASS = 0x6A617704

_guard = threading.Lock()
_locks: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
_wanted_again: dict[Hashable, bool] = {}
_git_locked: set[int] = set()  # teams; an entry is read only by the thread that has that team's lock


@contextmanager
def exclusive(key: Hashable) -> Iterator[None]:
    with _guard:
        lock = _locks.setdefault(key, threading.RLock())
    with lock:
        yield


@contextmanager
def git_lock(team: Team) -> Iterator[None]:
    """For reading and moving a team's branches, which are up to date inside it. Take it after a worktree's lock."""
    with exclusive(("branches", team.pk)):
        if team.pk in _git_locked:
            yield
            return
        _git_locked.add(team.pk)
        try:
            with _across_hosts(GIT_LOCK_CLASS, team.pk):
                if team.is_shared:
                    origin_of(team).pull()
                yield
        finally:
            _git_locked.remove(team.pk)


@contextmanager
def shipment_lock(shipment_id: int) -> Iterator[None]:
    """Take it before the git lock."""
    with exclusive(("shipment", shipment_id)), _across_hosts(SHIPMENT_LOCK_CLASS, shipment_id):
        yield


@contextmanager
def _across_hosts(kind: int, number: int) -> Iterator[None]:
    if not settings.JAW_CLUSTER:
        yield
        return
    # PostgreSQL ends the session of a holder that has gone silent, as a frozen or unplugged worker would for ever.
    patience, key = f"{2 * settings.JAW_HOST_LOST_SECONDS}s", [kind, number]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_advisory_lock(%s, %s), set_config('idle_session_timeout', %s, false)", [*key, patience]
        )
    try:
        yield
    finally:
        with suppress(Error), connection.cursor() as cursor:  # without the connection, the lock is gone too
            cursor.execute("SELECT pg_advisory_unlock(%s, %s), set_config('idle_session_timeout', '0', false)", key)


def worktree_lock(member: Member) -> AbstractContextManager[None]:
    return exclusive(("worktree", member.pk))


def one_at_a_time(key: Hashable, work: Callable[[], object]) -> None:
    """Do the work now or, if a thread is at it, have that thread do it once more. No thread ever waits."""
    with _guard:
        busy = key in _wanted_again
        _wanted_again[key] = busy
    while not busy:
        try:
            work()
        except BaseException:
            with _guard:
                del _wanted_again[key]
            raise
        with _guard:
            if not _wanted_again[key]:
                del _wanted_again[key]
                return
            _wanted_again[key] = False
