"""Look after a running command: feed it, spool its output, hold it to its limits, and clear up behind it."""

import os
import select
import sys
import time

from employees.keeper.daemon import awake, wire
from employees.keeper.daemon.feed import Feed
from employees.keeper.daemon.launch import launch
from employees.keeper.daemon.processes import Ending, descendants, send
from employees.keeper.daemon.signals import signal

CHUNK_BYTES = 65536
LINGER_SECONDS = 0.1  # lets a `tee` behind the command pass on the last of its output
TICK_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 3600.0
NEVER = float("inf")

STOPPED = ("stopped", "The run was stopped.")
EXITED = ("exited", "")


def stop_requested(signals: int) -> bool:
    """Take the signals that have arrived from their pipe."""
    return signal.SIGTERM in os.read(signals, CHUNK_BYTES)


def _changed_at(file: str) -> float:
    try:
        return os.lstat(file).st_mtime
    except OSError:
        return 0.0


class Watch:
    """The keeper's own stdout and stderr are the spool's two files.

    The clock is `time.monotonic`, which stands still while the machine sleeps.
    """

    def __init__(self, order: wire.Order, signals: int, bell: int) -> None:
        self.order, self.signals, self.bell = order, signals, bell
        self.status: int | None = None  # negative for a signal
        self.outcome = EXITED
        self.room = order.log_limit
        self.spooling = True
        self.tie = [0] if order.tied else []  # the pipe that the order came by, which the panel holds open

        child_input, feed = os.pipe()
        output, child_output = os.pipe()
        errors, child_errors = os.pipe()
        self.feed = Feed(feed, order.stdin, order.stdin_open_until)
        self.files = {output: 1, errors: 2}
        for descriptor in (feed, output, errors):
            os.set_blocking(descriptor, False)
        self.pid = launch(order, (child_input, child_output, child_output if order.merge_stderr else child_errors))
        for descriptor in (child_input, child_output, child_errors):
            os.close(descriptor)
        self.began = self.last_heard = time.monotonic()
        self.last_pulse = time.time()

    def see_through(self) -> tuple[str, str]:
        """Return the cause and its detail, once no process of the run is left and its output is spooled."""
        self._supervise()
        if self.order.killed_outright and self.status is None:
            send(-self.pid, signal.SIGKILL)
        survivors = self._end_descendants()
        for pipe in list(self.files):
            while self._spool(pipe) and self.spooling:
                pass
        cause, detail = self.outcome
        return cause, f"{detail} Processes {sorted(survivors)} could not be ended.".strip() if survivors else detail

    def _supervise(self) -> None:
        order, inhibit_at = self.order, NEVER if self.order.tied else self.began + awake.AFTER_SECONDS
        while self.status is None and self.outcome is EXITED:
            now = time.monotonic()
            deadline, silent_at = self.began + order.time_limit, self.last_heard + order.silence_limit
            if now >= deadline:
                self._conclude(f"timeout {order.time_limit:g}", "")
            elif now >= silent_at:
                self._feel_pulse(now)
            elif now >= inhibit_at:
                awake.keep_awake(awake.inhibitor())
                inhibit_at = NEVER
            elif self._pump(min(deadline, silent_at, inhibit_at) - now) and self.status is None:
                self._conclude(*STOPPED)

    def _feel_pulse(self, now: float) -> None:
        changed_at = max(map(_changed_at, self.order.pulse), default=0.0)
        if changed_at > self.last_pulse:
            self.last_pulse = changed_at
            self.last_heard = now - min(max(time.time() - changed_at, 0), self.order.silence_limit)
        else:
            self._conclude(f"silence {self.order.silence_limit:g}", "")

    def _end_descendants(self) -> set[int]:
        ending, left = Ending(), set[int]()
        mark = f"{wire.MARK_VARIABLE}={self.order.env[wire.MARK_VARIABLE]}"
        press_at = time.monotonic() + (LINGER_SECONDS if self.outcome is EXITED else 0)
        # A subreaper without children has no descendants, so the usual ending costs no search.
        while self._reap() or (sys.platform != "linux" and descendants(mark)):
            if ending.hopeless:
                return left
            if time.monotonic() >= press_at:
                ending.press(left := descendants(mark))
                press_at = time.monotonic() + TICK_SECONDS
            self._pump(press_at - time.monotonic())
        return set()

    def _pump(self, seconds: float) -> bool:
        """Wait for something to happen and deal with it. Return whether a stop was requested."""
        timeout = min(max(seconds, 0), LONGEST_WAIT_SECONDS)
        readable, writable, _ = select.select([self.signals, *self.files, *self.tie], self.feed.waiting, [], timeout)
        if writable:
            self.feed.write()
        for pipe in self.files.keys() & readable:
            self._spool(pipe)
        if self.tie and self.tie[0] in readable:
            self.tie = []
            return True
        if self.signals not in readable:
            return False
        stop = stop_requested(self.signals)
        self._reap()
        self.feed.take_input()
        return stop

    def _spool(self, pipe: int) -> bool:
        """Move one chunk to its file. Return whether there was one."""
        try:
            chunk = os.read(pipe, CHUNK_BYTES)
        except BlockingIOError:
            return False
        if not chunk:
            del self.files[pipe]
            return False
        self.last_heard = time.monotonic()
        if self.files[pipe] == 1:
            self.feed.overhear(chunk)
        if self.spooling:
            self._store(self.files[pipe], chunk)
            wire.ring(self.bell)
        return True

    def _store(self, file: int, chunk: bytes) -> None:
        fitting = chunk[: int(min(self.room, len(chunk)))]
        self.room -= len(chunk)
        try:
            while fitting:
                fitting = fitting[os.write(file, fitting) :]
        except OSError as error:
            self.spooling = False
            self._conclude("disk_full", f"The run's output could not be stored: {error.strerror}.")
        if self.room < 0:
            self.spooling = False
            self._conclude("log_limit", f"The run printed more than its limit of {self.order.log_limit:,} bytes.")

    def _reap(self) -> bool:
        """Collect the children that have ended. Return whether any is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid and self.status is None:
                    self.status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True

    def _conclude(self, cause: str, detail: str) -> None:
        if self.outcome is EXITED:  # the first cause stands
            self.outcome = (cause, detail)
