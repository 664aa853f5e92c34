"""Locks for work that spans git or a process, and so cannot be a transaction.

A host has one worker process, so these are that process's own, and a crash releases them. Between hosts, the
database's conditional updates and git's compare-and-swap decide.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from weakref import WeakValueDictionary

from tasks_app.teams.models import Member, Team

_guard = threading.Lock()
_locks: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()  # type: ignore[type-var]
_wanted_again: dict[Hashable, bool] = {}


@contextmanager
def exclusive(key: Hashable) -> Iterator[None]:
    with _guard:
        lock = _locks.setdefault(key, threading.RLock())
    with lock:
        yield


def git_lock(team: Team) -> AbstractContextManager[None]:
    """For reading and moving a team's branches. Take it after a worktree's lock, never before."""
    return exclusive(("branches", team.pk))


def worktree_lock(member: Member) -> AbstractContextManager[None]:
    return exclusive(("worktree", member.pk))


def one_at_a_time(key: Hashable, work: Callable[[], None]) -> None:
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
