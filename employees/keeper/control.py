"""The panel's side of a keeper: start it, hand it a job, ask after it, stop it."""

import fcntl
import functools
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

import psutil

from employees.keeper.daemon import wire
from employees.keeper.daemon.processes import Ending, family, send, stat_fields
from employees.keeper.job import Confinement, Job
from employees.keeper.means import Means
from employees.keeper.mounts import plan_view
from employees.keeper.rules import access_rules
from employees.keeper.seatbelt import sandbox_command
from employees.keeper.spool import Spool

if sys.platform == "linux":
    from employees.keeper.daemon import linux

IMPORT_ROOT = Path(__file__).resolve().parents[2]
SWEEP_TICK_SECONDS = 0.02
STEADY_START_TIMES = sys.platform == "linux"


class Keeper:
    """A keeper that is waiting for its job. After `begin`, only `pid`, `started` and the spool are needed."""

    def __init__(self, pid: int, started: float, pipe: BinaryIO) -> None:
        self.pid = pid
        self.started = started
        self._pipe = pipe

    @classmethod
    def spawn(cls, spool: Spool) -> Self:
        """Start a keeper in a session of its own, without waiting for it. Raises OSError if the disk is full."""
        spool.prepare()
        their_end, our_end = os.pipe()
        try:
            # Not `os.posix_spawn`: a Python built to run on old systems, such as conda's, cannot start a session by it.
            with spool.stdout.open("ab") as stdout, spool.stderr.open("ab") as stderr, _stop_signals_blocked():
                with suppress(OSError):  # some file systems have no locks
                    fcntl.flock(stdout, fcntl.LOCK_EX)  # the keeper's stdout, so it holds this for as long as it lives
                process = subprocess.Popen(
                    _command("keep", str(spool.folder.absolute())),
                    stdin=their_end,
                    stdout=stdout,
                    stderr=stderr,
                    env=_interpreter_environment(),
                    start_new_session=True,
                )
        except OSError:
            os.close(our_end)
            raise
        finally:
            os.close(their_end)
        started = _start_of(process.pid) or 0.0
        threading.Thread(target=process.wait, name=f"keeper-{process.pid}", daemon=True).start()
        return cls(process.pid, started, os.fdopen(our_end, "wb"))

    def begin(self, job: Job) -> None:
        """Hand over the job. One that asks for confinement where there is none ends as `launch_failed`."""
        # If the pipe is broken, it was stopped meanwhile, and its exit record says so.
        with suppress(BrokenPipeError), ExitStack() as closing:
            closing.enter_context(self._pipe)
            self._pipe.write(_order(job).encode())
            self._pipe.flush()
            if job.tied:
                closing.pop_all()

    def abandon(self) -> None:
        """Let the keeper go without a job. After `begin` this stops a tied job, and leaves any other alone."""
        self._pipe.close()


def is_alive(pid: int, started: float, spool: Spool) -> bool:
    """On macOS a process's start time moves when the clock is corrected, so there the keeper's lock decides.

    The keepers of earlier versions hold no lock.
    """
    start = _start_of(pid)
    return start == started or (start is not None and not STEADY_START_TIMES and _is_locked(spool.stdout))


def stop(pid: int, started: float, spool: Spool) -> None:
    """Ask the keeper to end its run, and return at once."""
    if is_alive(pid, started, spool):
        send(pid, signal.SIGTERM)


def tell(pid: int, started: float, spool: Spool, number: int, write: Callable[[], str]) -> None:
    """Add to the stdin of a job that keeps it open. However often one number is told, the command gets it once."""
    if not spool.has_input(number):
        spool.leave_input(number, write())
    if is_alive(pid, started, spool):
        send(pid, signal.SIGHUP)  # any signal makes it look


def sweep(mark: str) -> None:
    """End what a vanished keeper left behind: the processes with its mark, and theirs. Returns when they are gone."""
    ending = Ending()
    known: set[psutil.Process] = set()  # remembered, since one without the mark may outlive its marked parent
    while mark and not ending.hopeless:
        living = _living_processes()
        known |= {process for process, (_, its_mark) in living.items() if its_mark == mark}
        parents = {process.pid: parent for process, (parent, _) in living.items()}
        pids = family({process.pid for process in known & living.keys()}, parents)
        if not pids:
            return
        known |= {process for process in living if process.pid in pids}
        ending.press(pids)
        time.sleep(SWEEP_TICK_SECONDS)


def confinement_in_force() -> str:
    """The name of the machine's means, or "" if it has none."""
    means = strongest_means()
    return means.name if means else ""


@functools.cache
def strongest_means() -> Means | None:
    """The first under which a trial command could neither read a hidden file nor write."""
    if sys.platform == "linux":
        version = linux.landlock_version()
        offered = [Means(version, view=True), Means(version)] if version else []
    else:
        offered = [Means()]
    return next(filter(_holds, offered), None)


def _holds(means: Means) -> bool:
    secret = Path(__file__).resolve()
    argv = ["/bin/sh", "-c", '(: < /bin/sh) && ! (: < "$0") && ! (: > /dev/zero)', str(secret)]
    confinement = Confinement(hidden=(secret,), protected=(Path("/dev/zero"),))
    trial = subprocess.run(
        _command("probe"),
        input=wire.Order(argv=argv, cwd="/", env={}, **_enforcement(confinement, {}, "", means)).encode(),
        env=_interpreter_environment(),
        capture_output=True,
        start_new_session=True,
        check=False,
    )
    return trial.returncode == 0


def _order(job: Job) -> wire.Order:
    enforcement: dict[str, object] = {"wrapper": []}
    if job.confinement:
        program = str(job.argv[0]) if job.argv else ""
        enforcement = _enforcement(job.confinement, job.env, program, job.means or strongest_means())
    return wire.Order(
        argv=[str(word) for word in job.argv],
        cwd=str(job.cwd.absolute()),
        env={name: str(value) for name, value in job.env.items()} | {wire.MARK_VARIABLE: job.mark},
        stdin=job.stdin.encode(errors="replace"),
        stdin_open_until=job.stdin_open_until.encode(),
        time_limit=job.time_limit or math.inf,
        silence_limit=job.silence_limit or math.inf,
        log_limit=job.log_limit or math.inf,
        merge_stderr=job.merge_stderr,
        killed_outright=job.killed_outright,
        tied=job.tied,
        pulse=[str(file) for file in job.pulse],
        **enforcement,
    )


def _enforcement(confinement: Confinement, env: dict[str, str], program: str, means: Means | None) -> dict[str, object]:
    access = access_rules(confinement, env, program)
    if sys.platform != "linux":
        return {"wrapper": sandbox_command(confinement, access)}
    means = means or Means(landlock=1)  # too old, so the keeper refuses the run and says why
    return {
        "landlock": means.landlock,
        "rules": access.with_system(),
        "sockets": access.sockets,
        "login_folders": access.login_folders,
        "view": plan_view(confinement, access) if means.view else None,
        "wrapper": [],
    }


def _command(function: str, *arguments: str) -> list[str]:
    # Imported rather than run as a script, so that its bytecode is cached.
    code = f"import sys; sys.path.append(sys.argv[1]); import employees.keeper.daemon.main as m; m.{function}"
    return [sys.executable, "-I", "-S", "-Xutf8", "-c", f"{code}(*sys.argv[2:])", str(IMPORT_ROOT), *arguments]


def _interpreter_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH") if name in os.environ}


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """A child inherits this thread's mask, so a stop that comes early waits until the keeper can record it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGTERM, signal.SIGINT, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _living_processes() -> dict[psutil.Process, tuple[int, str | None]]:
    """Each process with its parent and its mark. `psutil.process_iter` shares its objects between threads."""
    living = {}
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            details = process.as_dict(["status", "ppid", "environ"])
            if details["status"] != psutil.STATUS_ZOMBIE:
                living[process] = (details["ppid"], (details["environ"] or {}).get(wire.MARK_VARIABLE))
    return living


def _is_locked(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _start_of(pid: int) -> float | None:
    """What tells a living process from any other that has had its pid. None for a zombie or no process."""
    if sys.platform == "linux":
        fields = stat_fields(pid)
        # Clock ticks since boot, which no change of the wall clock moves; the fraction tells one boot from the next.
        return int(fields[19]) + _boot_fraction() if fields and fields[0] not in b"ZX" else None
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    return None


@functools.cache
def _boot_fraction() -> float:
    return int(Path("/proc/sys/kernel/random/boot_id").read_text()[:4], 16) / 0x10000
