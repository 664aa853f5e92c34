"""Write transactions. One runs at a time, on SQLite and PostgreSQL alike, so a rule may read and then write."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection, transaction

WRITE_LOCK_ID = 0x6A617701
MIGRATION_LOCK_ID = 0x6A617702

# SQLite's own busy handler sleeps between tries, which starves a writer under load. Threads queue here instead.
_sqlite_turn = threading.RLock()


class _Nesting(threading.local):
    inside = False


class _Writes:
    """What this process's transactions have done."""

    count = 0  # of those that changed a row, or could not
    failing = False  # the last of them met an outage


_nesting = _Nesting()
writes = _Writes()


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction; re-entrant, and usable as a decorator. Keep it short: no git, no subprocess."""
    if _nesting.inside and connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    was_inside, _nesting.inside = _nesting.inside, True
    try:
        with _only_writer():
            before = _rows_changed()
            yield
            changed = before is None or before != _rows_changed()
    except Exception as error:
        if is_outage(error):
            writes.count, writes.failing = writes.count + 1, True
        raise
    else:
        if changed:
            writes.count, writes.failing = writes.count + 1, False
    finally:
        _nesting.inside = was_inside


def _rows_changed() -> int | None:
    """Only SQLite counts them."""
    return getattr(connection.connection, "total_changes", None)


def require_writing() -> None:
    if not _nesting.inside:
        raise RuntimeError("Rows are written only inside `writing()`.")


@contextmanager
def _only_writer() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK_ID])
            yield
    elif connection.in_atomic_block:
        # A transaction begun elsewhere (the admin site) holds SQLite's lock already: queueing now would deadlock.
        with transaction.atomic():
            yield
    else:
        with _sqlite_turn, transaction.atomic():
            yield


def after_commit(callback: Callable[[], object]) -> None:
    """Like `transaction.on_commit`, but outside a transaction it opens no connection, so async code may call it."""
    if connection.in_atomic_block:
        transaction.on_commit(callback)
    else:
        callback()


def is_outage(error: BaseException) -> bool:
    """Whether the database cannot be used for now, so that nothing can be recorded and a later try may work."""
    return isinstance(error, OperationalError | InterfaceError)
