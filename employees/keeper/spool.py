"""The folder in which a keeper leaves a run's output and, last of all, how it ended."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from employees.keeper.daemon import wire
from jaw_web.phrase import Phrase, joined

PIPE_BYTES = 65536


@dataclass(frozen=True)
class Exit:
    """How a run ended. `code` or `signal` is the command's own, whatever the cause; neither if it never ran.

    Causes: exited, stopped, timeout, silence, log_limit, disk_full, missing_binary, launch_failed, never_started.
    """

    code: int | None
    signal: int | None
    cause: str
    detail: str


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stdout = folder / wire.STDOUT
        self.stderr = folder / wire.STDERR

    def prepare(self) -> None:
        """Make an empty spool, with room set aside for the exit record in case the disk fills."""
        self._make_bell()
        (self.folder / wire.EXIT).unlink(missing_ok=True)
        self.stdout.write_bytes(b"")
        self.stderr.write_bytes(b"")
        (self.folder / wire.EXIT_RESERVE).write_bytes(b" " * wire.EXIT_BYTES)

    def leave_input(self, number: int, text: str) -> None:
        """It is put in place whole, so the keeper never reads half of it."""
        (self.folder / wire.INPUT).mkdir(exist_ok=True)
        draft = self.folder / wire.INPUT / f"{number}.draft"
        draft.write_bytes(text.encode(errors="replace"))
        draft.replace(draft.with_suffix(""))

    def has_input(self, number: int) -> bool:
        return (self.folder / wire.INPUT / str(number)).exists()

    def exit_record(self) -> Exit | None:
        """Once there is a record, the output is complete and the run's processes are gone."""
        try:
            record = (self.folder / wire.EXIT).read_text(encoding="utf-8", errors="replace")
            cause, status, detail = record.split("\n", 2)
        except (FileNotFoundError, ValueError):  # a power cut can leave it blank
            return None
        cause, _, value = cause.partition(" ")
        if value:
            detail = joined(" ", _sentence(cause, value), detail)
        if not status:
            return Exit(None, None, cause, detail)
        code = int(status)
        return Exit(code, None, cause, detail) if code >= 0 else Exit(None, -code, cause, detail)

    def open_bell(self) -> int:
        """A descriptor for one follower, which turns readable when there is news, and is so at first.

        Call `quiet_bell`, then `exit_record`, then read the output: in that order nothing is missed.
        """
        self._make_bell()
        bell = os.open(self.folder / wire.BELL, os.O_RDWR | os.O_NONBLOCK)  # as a writer too, it never reads as ended
        wire.ring(bell)
        return bell

    def _make_bell(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.mkfifo(self.folder / wire.BELL, 0o600)


def _sentence(cause: str, value: str) -> Phrase:
    """For the causes that a keeper records with a value."""
    if cause == "timeout":
        return Phrase("The run reached its time limit of %(seconds)s s.", seconds=value)
    if cause == "silence":
        return Phrase("The run printed nothing for %(seconds)s s.", seconds=value)
    return Phrase("The program %(program)s was not found.", program=value)


def quiet_bell(bell: int) -> None:
    with suppress(BlockingIOError):
        os.read(bell, PIPE_BYTES)
