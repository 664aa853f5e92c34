"""Keep the machine from falling asleep under a run, where the system offers a way."""

# ruff: noqa: PTH112
import os
import sys

from employees.keeper.daemon.launch import find_program

AFTER_SECONDS = 10.0  # short runs never pay for it


def inhibitor() -> list[str]:
    if sys.platform == "darwin":
        return ["caffeinate", "-i"]
    if os.path.isdir("/run/systemd/system"):
        return ["systemd-inhibit", "--what=idle:sleep", "--who=Jaw Web", "--why=An agent is working"]
    return []


def keep_awake(command: list[str], search_path: str = os.defpath) -> int | None:
    """Run the inhibitor until the returned descriptor is closed, which the keeper's death does too."""
    program = find_program(command[0], search_path, "/") if command else None
    if program is None:
        return None
    held, hold = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, held, 0), *((os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2))]
    try:
        os.posix_spawn(program, [*command, "/bin/cat"], {}, file_actions=streams)
    except OSError:
        return hold  # the run matters more than staying awake
    finally:
        os.close(held)
    return hold
