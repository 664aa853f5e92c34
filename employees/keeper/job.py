"""What a keeper is asked to run."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Confinement:
    """Everything is readable but `hidden`, and nothing is writable but `writable`, temporary folders and devices.

    The entry nearest to a file decides: a writable folder inside a hidden one is open, and a hidden or protected
    path inside a writable folder stays closed. A path that is named as both stays closed.

    `logins` are hidden like the user's other credentials, unless they or the folders that hold them are named.
    """

    writable: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    protected: tuple[Path, ...] = ()
    logins: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Job:
    """One command. Times are seconds awake, `log_limit` is the bytes of both streams, and 0 means no limit."""

    argv: list[str] | tuple[str, ...]
    cwd: Path
    env: dict[str, str] = field(repr=False)
    stdin: str = field(repr=False)
    mark: str
    time_limit: float
    silence_limit: float
    log_limit: int
    confinement: Confinement | None
    merge_stderr: bool = False
    pulse: tuple[Path, ...] = ()  # a change in one of these files breaks the silence, as output does
