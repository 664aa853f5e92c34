"""Finding ports for a preview, and finding out whether its server answers."""

import errno
import random
import socket
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.engine.workplace import PORTS_PER_SLOT

PORTS = range(24000, 32000, PORTS_PER_SLOT)  # above those of runs, and below those that the system hands out
LOOPBACK = ("127.0.0.1", "::1")  # Node binds `localhost` to only one of them
KNOCK_SECONDS = 0.2


def free_port(place: int) -> int:
    """The first of ten. Each place has its own to choose from, by chance, since other panels choose from them too."""
    own = PORTS[place :: settings.JAW_MAX_PREVIEWS]
    for first in random.sample(own, len(own)):
        if not any(_is_taken(port) for port in range(first, first + PORTS_PER_SLOT)):
            return first
    raise Refused(Phrase("No port is free for a preview."))


def answering_address(port: int, host: str, go_on: Callable[[], None]) -> str | None:
    """Where a request for / gets an answer, of any status. The first may take long: `go_on` can raise meanwhile."""
    for address in LOOPBACK:
        with suppress(OSError), socket.create_connection((address, port), KNOCK_SECONDS) as connection:
            connection.sendall(f"GET / HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n".encode())
            while (answer := _receive(connection)) is None:
                go_on()
            if answer.startswith(b"HTTP/"):
                _finish_reading(connection)
                return address
    return None


def _receive(connection: socket.socket) -> bytes | None:
    with suppress(TimeoutError):
        return connection.recv(65536)
    return None


def _finish_reading(connection: socket.socket) -> None:
    """Of a page of ordinary size, since a server that is hung up on prints an error."""
    with suppress(OSError):
        for _ in range(16):
            if not _receive(connection):
                return


def _is_taken(port: int) -> bool:
    for address in LOOPBACK:
        with suppress(OSError), socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                trial.bind((address, port))
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    return True
    return False
