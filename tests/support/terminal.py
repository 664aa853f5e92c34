"""A command in a real pseudo-terminal, as a user would type into it."""

import fcntl
import os
import pty
import re
import select
import struct
import termios
from contextlib import suppress

from tests.support.waiting import wait_for

ESCAPES = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|[\]P_].*?(\x07|\x1b\\)|[^\[\]P_])", re.DOTALL)
# A terminal answers these, and some programs wait until it has.
ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}


class Terminal:
    def __init__(self, panel, *args):
        self._keys, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))
        self.process = panel.popen(
            *args,
            env={"TERM": "xterm-256color"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        self._output = b""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        os.close(self._keys)

    def shows(self, text):
        """Whether it ever has. Spaces do not count, since programs draw them by moving the cursor."""
        while select.select([self._keys], [], [], 0)[0]:
            try:
                self._output += (piece := os.read(self._keys, 65536))
            except OSError:
                raise AssertionError(f"It has ended:\n{self.screen}") from None
            os.write(self._keys, b"".join(answer for query, answer in ANSWERS.items() if query in piece))
        return "".join(text.split()) in "".join(self.screen.split())

    def wait_for(self, text, seconds=30):
        try:
            wait_for(lambda: self.shows(text), seconds, text)
        except AssertionError as error:
            raise AssertionError(f"No “{text}” in:\n{self.screen[-2500:]}") from error

    def press(self, keys, until):
        """Again and again, since a program that is still drawing drops keys. `until` is a text or a condition."""
        condition = until if callable(until) else lambda: self.shows(until)
        for _ in range(20):
            os.write(self._keys, keys.encode())
            with suppress(AssertionError):
                return wait_for(lambda: self.shows("") and condition(), 2)
        raise AssertionError(f"{keys!r} did not lead to {until}:\n{self.screen[-2500:]}")

    @property
    def screen(self):
        return re.sub(r"\s+", " ", ESCAPES.sub(b" ", self._output).decode(errors="replace"))
