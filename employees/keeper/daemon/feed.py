"""The command's stdin: the order's text and then, if the order keeps it open, what the panel leaves in the spool."""

# ruff: noqa: PTH123, PTH208
import os

from employees.keeper.daemon import wire

CHUNK_BYTES = 65536


class Feed:
    """The keeper itself closes it at the command's last word, so that a run ends while the panel is away."""

    def __init__(self, pipe: int, text: bytes, open_until: bytes) -> None:
        self._pipes = [pipe]
        self._unfed = memoryview(text)
        self._open_until = open_until
        self._last_output = b""
        self._taken: set[str] = set()

    @property
    def waiting(self) -> list[int]:
        """The pipe, if it is to be written or closed."""
        return self._pipes if self._unfed or not self._open_until else []

    def write(self) -> None:
        try:
            self._unfed = self._unfed[os.write(self._pipes[0], self._unfed[:CHUNK_BYTES]) :]
        except BlockingIOError:
            return
        except BrokenPipeError:  # the command wants no more
            self._unfed, self._open_until = self._unfed[:0], b""
        if not self._unfed and not self._open_until:
            os.close(self._pipes.pop())

    def take_input(self) -> None:
        if not self._open_until:
            return
        try:
            for name in sorted(set(filter(str.isdecimal, os.listdir(wire.INPUT))) - self._taken, key=int):
                with open(f"{wire.INPUT}/{name}", "rb") as file:
                    self._unfed = memoryview(bytes(self._unfed) + file.read())
                self._taken.add(name)
        except OSError:  # as a rule, nothing has been left yet
            return

    def overhear(self, output: bytes) -> None:
        if self._open_until:
            heard = self._last_output + output
            self._last_output = heard[-len(self._open_until) :]
            if self._open_until in heard:
                self._open_until = b""
