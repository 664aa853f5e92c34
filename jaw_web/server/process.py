"""What a long-running process claims at its start, and how it ends."""

import errno
import fcntl
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from django.conf import settings

from jaw_web import home
from jaw_web.errors import Refused

LOCK_FILE = "lock"
FAREWELL_SECONDS = 3

logger = logging.getLogger(__name__)


def lock_data_folder() -> None:
    """Be the only process that runs agents from this folder. The system frees the lock however the process ends."""
    lock = os.open(settings.JAW_HOME / LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        holder = f"process {os.read(lock, 20).decode()}"
        running = f"A worker ({holder})" if settings.JAW_CLUSTER else f"A panel ({holder}, {home.read_panel_url()})"
        raise Refused(
            f"{running} is already running on the data folder {settings.JAW_HOME}. "
            "Use that one (`jaw open`), stop it first, or set JAW_HOME to another folder."
        ) from None
    os.ftruncate(lock, 0)
    os.write(lock, b"%d" % os.getpid())


def listen(host: str, port: int) -> socket.socket:
    """Take the port. Calls that come before the panel is ready wait in the socket's queue."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused(f"Port {port} is already in use. Choose another with --port, or free it.") from None
        raise Refused(f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def leave_on_signal(farewell: Callable[[], str]) -> None:
    """On Ctrl-C or SIGTERM, say what goes on without us and leave. A second signal leaves at once."""

    def say_farewell() -> None:
        try:
            if text := farewell():
                print(f"\n{text}", file=sys.stderr)
        except Exception:
            logger.exception("Could not tell what is still running")

    def on_signal(*_: object) -> None:
        _on_stop_signals(lambda *_: leave(0))
        # A handler interrupts the event loop, where Django allows no query.
        speaker = threading.Thread(target=say_farewell, daemon=True)
        speaker.start()
        speaker.join(FAREWELL_SECONDS)
        leave(0)

    _on_stop_signals(on_signal)


def _on_stop_signals(handler: Callable[..., None]) -> None:
    signal.signal(signal.SIGINT, handler)
    signal.signal(signal.SIGTERM, handler)


def leave(status: int) -> NoReturn:
    """Exit without waiting for threads. Some follow runs indefinitely, and all their work survives a `kill -9`."""
    with suppress(OSError, RuntimeError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)
