"""Waiting for the panel: long polls that ride out a restart, under a line of progress."""

from __future__ import annotations

import sys
import time

from jaw_web.cli.failure import INTERRUPTED, Failure, Unreachable
from jaw_web.cli.output import clip, note, one_line, terminal_width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from jaw_web.cli.call import Call

POLL_SECONDS = 3600.0
GRACE_SECONDS = 30  # for an answer that is due
RESTART_SECONDS = 600
RETRY_SECONDS = 0.1


class OutOfTime(Exception):
    """The caller's own time limit passed while the panel was away."""


class Waiter:
    """A context in which Ctrl-C ends the command, and says what goes on without it."""

    def __init__(self, call: Call, *, timeout: float | None = None, interval: float = 1, goes_on: str = "") -> None:
        self.call = call
        self.goes_on = goes_on
        self.room = terminal_width(2)
        self.interval = max(interval, RETRY_SECONDS) if self.room else POLL_SECONDS
        self.started = time.monotonic()
        self.deadline = self.started + (float("inf") if timeout is None else timeout)
        self.reached = False

    def __enter__(self) -> Waiter:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.progress("")
        if kind is KeyboardInterrupt and self.goes_on:
            raise Failure(f"Stopped waiting. {self.goes_on}", INTERRUPTED)

    @property
    def time_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def poll(self, path: str, parameter: str = "timeout", /, **query: object) -> Any:
        """A GET that the panel holds until there is news, the time is up, or progress is due."""
        return self.ask("GET", path, query, held_by=parameter)

    def ask(self, method: str, path: str, fields: dict[str, Any], held_by: str = "") -> Any:
        """A request that is safe to repeat. A panel that was never there is not waited for."""
        lost_at = None
        while True:
            hold = min(self.interval, self.time_left)
            try:
                if held_by:
                    answer = self.call.panel.ask(method, path, {**fields, held_by: hold}, hold + GRACE_SECONDS)
                else:
                    answer = self.call.panel.ask(method, path, fields)
            except Unreachable as gone:
                self.reached = self.reached or gone.sent
                if not self.reached:
                    raise
                if lost_at is None:
                    lost_at = time.monotonic()
                    self.progress("")
                    note("The panel has gone away. Waiting for it to come back; its agents keep working.")
                if not self.time_left:
                    raise OutOfTime from gone
                if time.monotonic() - lost_at > RESTART_SECONDS:
                    raise Unreachable(f"{gone} {self.goes_on}", sent=True) from gone
                time.sleep(RETRY_SECONDS)
            else:
                self.reached = True
                return self.call.decode(answer)

    def progress(self, text: str) -> None:
        if self.room:
            minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
            shown = clip(f"{minutes}:{seconds:02}  {one_line(text)}", self.room - 1) if text else ""
            sys.stderr.write(f"\r\x1b[K{shown}")
            sys.stderr.flush()
