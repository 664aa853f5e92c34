"""The two forms of output that runtimes build on: JSON lines and plain text."""

import signal
from abc import abstractmethod
from pathlib import Path

from employees.runtimes import events, steps
from employees.runtimes.base import Event, Kind, Progress, Runtime, Trouble
from employees.runtimes.fields import Fields
from employees.runtimes.last_line import ends_with_marker
from employees.runtimes.sessions import settle_session
from employees.runtimes.trouble import ANSI, fail_from_exit
from jaw_web.limits import KB

BLOCK_CHARACTERS = 16 * KB
STOPPED = {code for number in (signal.SIGTERM, signal.SIGKILL) for code in (-number, 128 + number)}


class JsonRuntime(Runtime):
    """A CLI that prints one JSON object a line."""

    @abstractmethod
    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        """The events of one object, or None if it is not understood."""

    def parse(self, line: str, progress: Progress) -> list[Event]:
        if not line.strip():
            return []
        data = Fields.loads(line)
        if not data.mapping:
            progress.memory["stray"] = (progress.memory.get("stray", "") + f"\n{line}")[-2 * KB :]
        found = self.read(data, progress) if data.mapping else None
        return [Event(Kind.UNKNOWN, line)] if found is None else found

    def note_steps(self, found: list[Event], progress: Progress) -> None:
        steps.note_steps(found, progress)

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        settle_session(progress, run_dir)
        # After the last word the exit status says nothing: a CLI that lingers is ended.
        if exit_code and not progress.finished and not progress.trouble:
            fail_from_exit(progress, exit_code, stderr, progress.memory.get("stray", ""))


class TextRuntime(Runtime):
    """A program whose output is both its transcript and its final message."""

    def special(self, line: str, progress: Progress) -> list[Event] | None:
        """The events of a line that is no part of the answer, or None for an ordinary line."""
        return None

    def parse(self, line: str, progress: Progress) -> list[Event]:
        return self.parse_lines([line], progress)

    def parse_lines(self, lines: list[str], progress: Progress) -> list[Event]:
        """Lines that arrive together make one event, so that a flood costs few rows and few copies."""
        found: list[Event] = []
        said: list[str] = []
        start = size = 0

        def end_block() -> None:
            nonlocal start, size
            if size:
                found.append(Event(Kind.TEXT, "\n".join(said[start:])))
            start, size = len(said), 0

        for raw in lines:
            line = ANSI.sub("", raw) if "\x1b" in raw else raw
            if (special := self.special(line, progress)) is not None:
                end_block()
                found += special
                continue
            if size + len(line) > BLOCK_CHARACTERS:
                end_block()
            said.append(line)
            size += len(line) + 1
        end_block()
        if said:
            events.keep_answer(progress, progress.answer + "\n".join(said) + "\n")
            progress.finished = ends_with_marker(progress.answer)
        return found

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        progress.answer = progress.answer.strip()
        if exit_code and not (progress.finished and exit_code in STOPPED):
            fail_from_exit(progress, exit_code, stderr, progress.answer)
        if progress.trouble == Trouble.SESSION and not self.resumes:
            progress.trouble = Trouble.OTHER.value  # it had no session to lose
        if progress.trouble == Trouble.MODEL and not self.binary:
            progress.trouble = Trouble.OTHER.value  # the panel gives the user's own program no model
