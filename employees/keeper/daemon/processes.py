"""Find a run's processes, and end them: politely first, then by force."""

import os
import sys
import time

from employees.keeper.daemon.signals import signal

GRACE_SECONDS = 2.0
GIVE_UP_SECONDS = 30.0  # a process of another user, or one stuck in the kernel, must not hold the run for ever


class Ending:
    """Press repeatedly with whoever is left: each gets one TERM, and KILL once the grace period is over."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._asked: set[int] = set()

    @property
    def hopeless(self) -> bool:
        return time.monotonic() - self._began > GIVE_UP_SECONDS

    def press(self, pids: set[int]) -> None:
        overdue = time.monotonic() - self._began >= GRACE_SECONDS
        for pid in sorted(pids):  # parents first as a rule, so that a shell does not go on to its next command
            if overdue:
                send(pid, signal.SIGKILL)
            elif pid not in self._asked:
                send(pid, signal.SIGTERM)
                send(pid, signal.SIGCONT)
        self._asked |= pids


def send(pid: int, number: int) -> None:
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        return


def family(roots: set[int], parents: dict[int, int]) -> set[int]:
    """The roots and all their descendants, given each process's parent."""
    found, generation = set(roots), roots
    while generation := {pid for pid, parent in parents.items() if parent in generation} - found:
        found |= generation
    return found


def stat_fields(pid: int) -> list[bytes]:
    """Linux: the fields of /proc/PID/stat from the state on, or none if there is no such process."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:  # noqa: PTH123
            return file.read().rpartition(b")")[2].split()
    except OSError:
        return []


if sys.platform == "linux":

    def descendants(mark: str) -> set[int]:
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]  # noqa: PTH208
        parents = {pid: int(fields[1]) for pid in pids if (fields := stat_fields(pid))}
        return family({os.getpid()}, parents) - {os.getpid()}

else:
    import subprocess

    def descendants(mark: str) -> set[int]:
        """Without a subreaper, orphans are known only by the mark in their environment."""
        command = ["/bin/ps", "-axEww", "-o", "pid=,ppid=,command="]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as ps:
            lines = [line.split() for line in ps.communicate()[0].splitlines()]
        rows = [row for row in lines if len(row) > 2 and row[0].isdigit() and row[1].isdigit()]
        marked = {int(row[0]) for row in rows if mark in row}
        return family({os.getpid(), *marked}, {int(row[0]): int(row[1]) for row in rows}) - {os.getpid(), ps.pid}
