"""Following every live run of this host from one thread.

One loop, rather than a thread for each run, puts all runs' events into one transaction, and can never take more
than one thread of the worker's pool. The offset in a run's row is its lease: see `event_store.record`.
"""

import logging
import os
import selectors
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from django.db import close_old_connections

from employees.keeper.spool import quiet_bell
from employees.models import Run, RunStatus, run_folder
from employees.runs.environment import remove_run_dir
from employees.runs.event_store import News, record
from employees.runs.tail import Reading, Tail
from jaw_web import prepared
from jaw_web.db import writing

WATCH_SECONDS = 0.5
LONGEST_REST_SECONDS = 0.08

logger = logging.getLogger(__name__)


class Follower:
    def __init__(self, on_news: Callable[[list[News]], None]) -> None:
        """`on_news` is called inside the transaction that stores the news."""
        self._on_news = on_news
        self._lock = threading.Lock()
        self._looping = False
        self._wanted: set[int] = set()
        self._tails: dict[int, Tail] = {}

    @cached_property
    def _doorbell(self) -> tuple[int, int]:
        """Its two ends. Like the selector it is opened at the first run, so that an import opens nothing."""
        ends = os.pipe()
        for end in ends:
            os.set_blocking(end, False)
        return ends

    @cached_property
    def _selector(self) -> selectors.BaseSelector:
        selector = selectors.DefaultSelector()
        selector.register(self._doorbell[0], selectors.EVENT_READ)
        return selector

    def is_following(self, run_id: int) -> bool:
        return self._looping and run_id in self._tails

    def follow(self, run_id: int) -> None:
        """Hand the run to the loop or, if there is none, be the loop until no run is left."""
        with self._lock:
            self._wanted.add(run_id)
            ringer = self._doorbell[1]
            if self._looping:
                with suppress(BlockingIOError):
                    os.write(ringer, b".")
                return
            self._looping = True
        try:
            self._loop()
        except BaseException:
            # Memory may now be ahead of the database (a full disk, say). The reconciler starts over from the rows.
            for tail in list(self._tails.values()):
                self._drop(tail)
            with self._lock:
                self._looping = False
            raise

    def _loop(self) -> None:
        due: set[Tail] = set()
        watched_at = time.monotonic()
        while self._take_on_wanted():
            for key, _ in self._selector.select(0 if due else WATCH_SECONDS):
                if key.data:
                    due.add(key.data)
                else:
                    quiet_bell(self._doorbell[0])
            began = time.monotonic()
            if began - watched_at >= WATCH_SECONDS:
                watched_at = began
                close_old_connections()
                due |= {tail for tail in self._tails.values() if tail.watch()}
            readings = {tail: reading for tail in due if (reading := self._read(tail))}
            self._store({tail: reading for tail, reading in readings.items() if reading.has_news})
            due = {tail for tail, reading in readings.items() if reading.more and tail.run.pk in self._tails}
            if due or len(self._tails) > 1:
                # Under load this makes the batches larger, and leaves the processor to everything else.
                rest_ratio = 0.5 if due else 2  # with a backlog, the batches are as large as they get
                time.sleep(min(rest_ratio * (time.monotonic() - began), LONGEST_REST_SECONDS))

    def _take_on_wanted(self) -> bool:
        with self._lock:
            wanted, self._wanted = self._wanted - self._tails.keys(), set()
            if not wanted and not self._tails:
                self._looping = False
                return False
        for run in prepared.rows(lambda ids: Run.objects.filter(pk__in=ids, status=RunStatus.RUNNING), wanted):
            tail = self._tails[run.pk] = Tail(run)
            self._selector.register(tail.bell, selectors.EVENT_READ, tail)
        return True

    def _read(self, tail: Tail) -> Reading | None:
        try:
            return tail.read()
        except Exception:  # one run's fault must not hold up the others; the reconciler offers it again
            logger.exception("Could not read run %s", tail.run.pk)
            self._drop(tail)
            return None

    def _store(self, readings: dict[Tail, Reading]) -> None:
        if not readings:
            return
        with writing():
            stored = record(readings)
            self._on_news(list(stored.values()))
        over = [tail for tail, reading in readings.items() if tail not in stored or reading.ending]
        for tail in over:
            self._drop(tail)
            if not tail.run.is_running:  # a run's temporary files can be many
                threading.Thread(target=remove_run_dir, args=(run_folder(tail.run.mark),), daemon=True).start()

    def _drop(self, tail: Tail) -> None:
        del self._tails[tail.run.pk]
        self._selector.unregister(tail.bell)
        tail.close()
