"""Reading one run's spool from where the database says that reading stopped."""

import os
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from django.utils import timezone

from employees.keeper import control
from employees.keeper.spool import Exit, quiet_bell
from employees.models import INTERRUPTED, Run, RunStatus, run_folder
from employees.runtimes.base import Event, Kind, Progress, Trouble
from employees.runtimes.registry import get_runtime
from employees.runtimes.stream import read_stream
from jaw_web import disk, limits, prepared
from jaw_web.phrase import Phrase

CHUNK_BYTES = 64 * limits.KB  # a run's share of one round, so that a flood delays nobody else
LONGEST_LINE_BYTES = 32 * limits.MB
STDERR_BYTES = 16 * limits.KB
LINGER_SECONDS = 3.0
KILLED_CODES = (128 + signal.SIGKILL, 128 + signal.SIGTERM)  # as a wrapper script reports its child's death
VANISHED = Exit(None, None, "vanished", "")


@dataclass
class Reading:
    events: list[Event]
    raw: bytes
    more: bool
    ending: dict[str, object] | None = None  # the run's last column values
    stderr: bytes = b""
    counted: bool = False  # usage has grown, with or without output
    heard: list[int] = field(default_factory=list)
    has_opening: bool = False  # for a word to the run: it has begun to listen or, if it does not, has ended a step

    @property
    def has_news(self) -> bool:
        return bool(self.raw or self.ending or self.counted)


class Tail:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.progress = Progress(**run.progress)
        self._spool = run.spool
        self.bell = self._spool.open_bell()
        self._runtime = get_runtime(run.runtime)
        self._heard_at = time.monotonic()
        self._counted = False
        self._caught_up = False
        self._sweep: threading.Thread | None = None

    def close(self) -> None:
        os.close(self.bell)

    @property
    def has_spoken_last(self) -> bool:
        """Its work is over, though its process may not be."""
        return self.run.is_agent and self.progress.finished

    def watch(self) -> bool:
        """Deal with what rings no bell. True if there is now something to read."""
        run = self.run
        if self._sweep:
            return not self._sweep.is_alive()
        if control.is_alive(run.keeper_pid, run.keeper_started, run.spool):
            if self._runtime.complains_on_stderr:
                self._runtime.overhear(_end_of(self._spool.stderr).decode(errors="replace"), self.progress)
            if time.monotonic() - self._heard_at > LINGER_SECONDS and self.has_spoken_last:
                control.stop(run.keeper_pid, run.keeper_started, run.spool)
            self._counted |= self._runtime.count_usage(self.progress)
            return self._counted
        if run.spool.exit_record():
            return True
        # What the keeper left behind must be gone before a snapshot or a relaunch.
        self._sweep = threading.Thread(target=control.sweep, args=(run.mark,), daemon=True)
        self._sweep.start()
        return False

    def read(self) -> Reading:
        quiet_bell(self.bell)
        ended = self._spool.exit_record() or (VANISHED if self._sweep and not self._sweep.is_alive() else None)
        chunk, more = self._next_chunk()
        whole = len(chunk) >= LONGEST_LINE_BYTES or (ended is not None and not more)
        was_listening, steps = self.progress.listening, self.progress.steps
        events, used = read_stream(self._runtime, chunk, self.progress, final=whole)
        if used:
            self._heard_at = time.monotonic()
        reading = Reading([self._relative(event) for event in events], chunk[:used], more, counted=self._counted)
        self._counted = False
        reading.heard, self.progress.heard = self.progress.heard, []
        reading.has_opening = not ended and self._has_opening(events, was_listening, steps)
        self._caught_up = not more
        if ended and not more:
            self._runtime.count_usage(self.progress)
            self._conclude(ended, reading)
        return reading

    def _has_opening(self, events: list[Event], was_listening: bool, steps: int) -> bool:
        progress = self.progress
        if progress.listening:
            return not was_listening
        # A quick model is in its next step already. In a backlog, though, that step may be far along.
        just_ended = self._caught_up and progress.steps > steps
        return just_ended or (progress.between_steps and bool(events))

    def _relative(self, event: Event) -> Event:
        """A tool call's one line names files as their project does. Its detail stays exact."""
        if event.kind != Kind.TOOL_CALL or not (folder := self.progress.folder):
            return event
        return replace(event, text=event.text.replace(f"{folder}/", "").replace(f"cd {folder} && ", ""))

    def _next_chunk(self) -> tuple[bytes, bool]:
        with suppress(FileNotFoundError), self._spool.stdout.open("rb") as stream:
            stream.seek(self.run.offset)
            chunk = stream.read(CHUNK_BYTES)
            if len(chunk) == CHUNK_BYTES:
                chunk += stream.readline(LONGEST_LINE_BYTES)
                whole_line = chunk.endswith(b"\n") or len(chunk) >= LONGEST_LINE_BYTES
                return chunk, whole_line and bool(stream.peek(1))
            return chunk, False
        return b"", False

    def _conclude(self, ended: Exit, reading: Reading) -> None:
        reading.stderr = _end_of(self.run.spool.stderr)
        stop_requested = prepared.exists(lambda pk: Run.objects.filter(pk=pk, stop_requested=True), self.run.pk)
        trouble, error = self._trouble(ended, reading.stderr.replace(b"\0", b"").decode(errors="replace"))
        status = RunStatus.FAILED if trouble else RunStatus.FINISHED
        if stop_requested and ended.cause != "exited":
            status, trouble, error = RunStatus.STOPPED, "", ""
        if error and not any(event.kind == Kind.ERROR and event.text == error for event in reading.events):
            reading.events.append(Event(Kind.ERROR, error))
        resets_at = self.progress.resets_at
        reading.ending = {
            "status": status,
            "trouble": trouble,
            "error": error,
            "exit_code": ended.code,
            "answer": self.progress.answer,
            "resets_at": datetime.fromtimestamp(resets_at, UTC) if resets_at else None,
            "ended_at": timezone.now(),
        }

    def _trouble(self, ended: Exit, stderr: str) -> tuple[str, str]:
        cut_short = ended.cause in ("stopped", "vanished") or (ended.cause == "exited" and ended.signal is not None)
        lingered = ended.cause == "stopped" and self.has_spoken_last
        code = 0 if lingered else ended.code if ended.code is not None else 1
        self._runtime.conclude(self.progress, exit_code=code, stderr=stderr, run_dir=run_folder(self.run.mark))
        if lingered:
            return self.progress.trouble, self.progress.error
        if cut_short or ended.cause == "never_started" or (ended.cause == "exited" and code in KILLED_CODES):
            return INTERRUPTED, Phrase("The run was interrupted before it could finish.")
        if ended.cause != "exited":
            return ended.cause, ended.detail
        if code and disk.is_full():  # whatever it says, it has had no fair try
            return "disk_full", Phrase("The run failed while the disk was full.")
        if not self.run.is_agent:  # a test's output may well speak of logins and quotas
            return (Trouble.OTHER, Phrase("It ended with exit status %(code)s.", code=code)) if code else ("", "")
        return self.progress.trouble, self.progress.error if self.progress.trouble else ""


def _end_of(path: Path) -> bytes:
    with suppress(FileNotFoundError), path.open("rb") as stream:
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - STDERR_BYTES))
        return stream.read()
    return b""
