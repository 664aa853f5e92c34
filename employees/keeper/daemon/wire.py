"""What the panel and a keeper agree on: the spool's file names and the order that travels over the pipe."""

import marshal
import os

MARK_VARIABLE = "JAW_RUN_MARK"

STDOUT = "stdout"
STDERR = "stderr"
BELL = "bell"
INPUT = "input"  # a folder: each file in it goes to the command's stdin once, in the order of their numbers
EXIT = "exit"
EXIT_RESERVE = "exit.reserve"
EXIT_BYTES = 4096

LENGTH_BYTES = 8

Rules = dict[str, bool]  # resolved path -> allowed; the entry nearest to a file decides

ABSTRACT_SOCKETS_VERSION, SOCKETS_VERSION = 6, 9  # of Landlock

Mount = tuple[str, str, str]  # its kind, its path, and its source or a link's target
COVER, MEMORY, READ_ONLY, WRITABLE, LINK = "cover", "memory", "read-only", "writable", "link"


class Order:
    """A job in plain values, which both sides can marshal because they run the same interpreter."""

    argv: list[str]
    cwd: str
    env: dict[str, str]
    stdin: bytes
    stdin_open_until: bytes = b""
    time_limit: float
    silence_limit: float
    log_limit: float
    merge_stderr: bool
    killed_outright: bool = False
    tied: bool = False
    pulse: list[str]
    landlock: int = 0  # the version to use, or 0 for none
    rules: tuple[Rules, Rules]  # reading, writing
    sockets: list[str]
    login_folders: list[str]
    view: list[Mount] | None = None
    wrapper: list[str]  # goes before argv once the program has been found

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def encode(self) -> bytes:
        body = marshal.dumps(vars(self))
        return len(body).to_bytes(LENGTH_BYTES) + body


class Inbox:
    """Collects an order from a pipe. The length comes first, so half an order is never taken for a whole one."""

    def __init__(self) -> None:
        self._data = bytearray()

    def feed(self, chunk: bytes) -> Order | None:
        self._data += chunk
        if len(self._data) < LENGTH_BYTES + int.from_bytes(self._data[:LENGTH_BYTES]):
            return None
        return Order(**marshal.loads(memoryview(self._data)[LENGTH_BYTES:]))


def ring(bell: int) -> None:
    try:
        os.write(bell, b".")
    except BlockingIOError:
        return  # full of rings that nobody has heard yet
