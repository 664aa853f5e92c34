"""A keeper's life: wait for the order, see the command through, record how it ended."""

# ruff: noqa: PTH104, PTH123, PTH208
import errno
import os
import select
import sys
import time

from employees.keeper.daemon import wire
from employees.keeper.daemon.launch import NotLaunched, launch
from employees.keeper.daemon.signals import signal
from employees.keeper.daemon.watch import CHUNK_BYTES, STOPPED, Watch, stop_requested

if sys.platform == "linux":
    from employees.keeper.daemon import linux


def keep(spool: str) -> None:
    _close_inherited_descriptors()
    os.chdir(spool)
    signals = _pipe_signals()
    bell = os.open(wire.BELL, os.O_RDWR | os.O_NONBLOCK)
    try:
        if sys.platform == "linux":
            linux.become_subreaper()
        watch = Watch(_receive_order(signals), signals, bell)
    except NotLaunched as refusal:
        _record(None, *refusal.args)
    except (OSError, ValueError) as error:
        _record(None, "launch_failed", f"Could not start the run: {error}.")
    else:
        cause, detail = watch.see_through()
        _record(watch.status, cause, detail)
    wire.ring(bell)
    os._exit(0)


def probe() -> None:
    """Run an order with no spool, and exit with 0 only if its command did."""
    try:
        pid = launch(_receive_order(_pipe_signals()), (0, 1, 2))
    except NotLaunched:
        sys.exit(1)
    sys.exit(os.waitpid(pid, 0)[1] != 0)


def _close_inherited_descriptors() -> None:
    """Whatever the panel left inheritable, such as its port or its lock, must not outlive it here."""
    os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)


def _pipe_signals() -> int:
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGTERM, signal.SIGCHLD, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # the panel starts us masked, so that an early stop is not fatal
    return signals


def _receive_order(signals: int) -> wire.Order:
    inbox = wire.Inbox()
    while True:
        if signals in select.select([signals, 0], [], [])[0]:
            if stop_requested(signals):
                raise NotLaunched(*STOPPED)
        elif not (chunk := os.read(0, CHUNK_BYTES)):
            raise NotLaunched("never_started", "The panel did not hand over the run.")
        elif order := inbox.feed(chunk):
            return order


def _record(status: int | None, cause: str, detail: str) -> None:
    record = f"{cause}\n{'' if status is None else status}\n{detail}".encode(errors="replace")[: wire.EXIT_BYTES]
    while True:
        try:
            with open(wire.EXIT_RESERVE, "r+b") as reserve:
                reserve.write(record)
                reserve.truncate()
            os.rename(wire.EXIT_RESERVE, wire.EXIT)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):  # a copy-on-write file system needs room even for this
                time.sleep(1)
                continue
        return
