"""Start the command: in a session of its own, confined, with clean signals."""

# ruff: noqa: PTH110, PTH113, PTH118, PTH123
import os
import sys

from employees.keeper.daemon.signals import signal
from employees.keeper.daemon.wire import SOCKETS_VERSION, Order

if sys.platform == "linux":
    from employees.keeper.daemon import linux, view

ALL_SIGNALS = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}


class NotLaunched(Exception):
    """Its arguments are the cause and the detail of the exit record."""


def launch(order: Order, streams: tuple[int, int, int]) -> int:
    """Return the command's pid once it is running."""
    if not order.argv:
        raise NotLaunched("launch_failed", "The command is empty.")
    program = find_program(order.argv[0], order.env.get("PATH", os.defpath), order.cwd)
    if program is None:
        raise NotLaunched(" ".join(["missing_binary", *order.argv[0].split()]), "")
    complaints, complain = os.pipe()  # closed by a successful exec
    pid = os.fork()
    if pid == 0:
        try:
            os.write(complain, _become(program, order, streams).encode(errors="replace"))
        finally:
            os._exit(127)
    os.close(complain)
    with open(complaints, encoding="utf-8") as pipe:
        complaint = pipe.read()
    if complaint:
        os.waitpid(pid, 0)
        raise NotLaunched("launch_failed", complaint)
    return pid


def find_program(name: str, search_path: str, cwd: str) -> str | None:
    if "/" in name:
        path = os.path.join(cwd, name)
        return path if os.path.exists(path) else None
    candidates = (os.path.join(cwd, folder, name) for folder in search_path.split(os.pathsep))
    return next((path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def _become(program: str, order: Order, streams: tuple[int, int, int]) -> str:
    """In the forked child: turn into the command, or return the reason why not."""
    step = f"enter {order.cwd}"
    try:
        signal.set_wakeup_fd(-1)
        for number in ALL_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        os.setsid()  # `kill 0` in the command must not reach the keeper
        for target, descriptor in enumerate(streams):
            os.dup2(descriptor, target)
        os.chdir(order.cwd)
        step = "confine the run"
        if sys.platform == "linux" and order.view is not None:
            view.enter(order.view, None if order.landlock >= SOCKETS_VERSION else order.sockets)
            os.chdir(order.cwd)  # the folder that it was in lies outside the view
        if sys.platform == "linux" and order.landlock:
            linux.confine(order)
        step = f"start {program}"
        command = [*order.wrapper, program, *order.argv[1:]]
        os.execve(command[0], command, order.env)
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error)
        if isinstance(error, FileNotFoundError) and step.startswith("start"):
            reason = "the interpreter that it names is missing"
        return f"Could not {step}: {reason}."
