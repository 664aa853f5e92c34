"""What a keeper is asked to run."""

from dataclasses import dataclass, field
from pathlib import Path

from employees.keeper.means import Means
from employees.keeper.replacing import Replacement


@dataclass(frozen=True)
class Confinement:
    """Everything is readable but `hidden` and the home folder, of which only toolchains are. Nothing is writable but
    `writable`, `shared`, temporary folders and devices.

    The entry nearest to a file decides: a writable folder inside a hidden one is open, and a hidden or protected
    path inside a writable folder stays closed. A path that is named as both stays closed.

    `logins` are hidden like the user's other credentials, unless they or the folders that hold them are named.
    """

    writable: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    protected: tuple[Path, ...] = ()  # readable too, unless hidden
    logins: tuple[Path, ...] = ()
    needed: tuple[Path, ...] = ()  # readable, but never at the cost of a credential: the user did not name them
    shared: tuple[Path, ...] = ()  # the machine's own choice of folders that every run may write
    sockets: tuple[Path, ...] = ()  # or folders of them
    # Open, for a login that is locked and replaced in them. A view keeps what else is in them as it would have been.
    login_folders: tuple[Path, ...] = ()
    replacements: tuple[Replacement, ...] = ()

    # The rest is held only by a view of its own.
    settings: tuple[Path, ...] = ()  # read-only, though their folder takes new files
    stand_ins: dict[Path, Path] = field(default_factory=dict)  # what is seen in place of a hidden file
    own_folders: dict[Path, Path] = field(default_factory=dict)  # likewise, of a writable one; its `settings` show
    one_mount: Path | None = None  # hard links, as from a cache to the worktree, do not cross mounts
    scratch: Path | None = None  # holds its own /tmp, which is otherwise in memory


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
    killed_outright: bool = False  # when it is ended, its process group gets no time to clear up
    stdin_open_until: str = ""  # until it prints this, its stdin stays open for `control.tell`
    tied: bool = False  # it is stopped when its `Keeper` is abandoned, which the end of the panel does too
    pulse: tuple[Path, ...] = ()  # a change in one of these files breaks the silence, as output does
    means: Means | None = None  # by default, the strongest that the machine offers
