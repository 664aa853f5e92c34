"""Turn a `Confinement` into two tables of resolved paths, for reading and for writing, that any system can enforce."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from employees.keeper.credentials import credential_stores, home_of
from employees.keeper.daemon.wire import Rules
from employees.keeper.job import Confinement

DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
ALWAYS_WRITABLE = (
    Path("/tmp"),
    Path("/var/tmp"),
    *([Path("/var/folders")] if sys.platform == "darwin" else []),
    *(Path("/dev", name) for name in DEVICES),
)


def access_rules(confinement: Confinement, env: Mapping[str, str]) -> tuple[Rules, Rules]:
    credentials = _resolved(_credentials(confinement, env))
    hidden, protected = _resolved(confinement.hidden), _resolved(confinement.protected)
    asked = [*confinement.writable, *([Path(env["TMPDIR"])] if env.get("TMPDIR") else [])]
    open_to_runs, closed = _resolved([*ALWAYS_WRITABLE, *asked]), [*credentials, *hidden, *protected]

    def trusted(paths: Iterable[Path]) -> list[str]:
        return _resolved(path for path in paths if not _may_be_planted(path, confinement, open_to_runs, closed))

    writable, readable = [*_resolved(ALWAYS_WRITABLE), *trusted(asked)], trusted(confinement.readable)
    # Later entries win: credentials can be opened by name, and the job's own closed paths cannot.
    reading = _table((["/"], True), (credentials, False), (readable + writable, True), (hidden, False))
    writing = _table((["/"], False), (credentials, False), (writable, True), (hidden + protected, False))
    return reading, writing


def _credentials(confinement: Confinement, env: Mapping[str, str]) -> list[Path]:
    home = home_of(env)
    named = {*confinement.readable, *confinement.writable} - {home}
    stores = [*credential_stores(env), *(login for login in confinement.logins if login.parent not in named)]
    # Nothing can be created beside a hidden path, so one that is not there must not spoil a writable folder.
    return [store for store in stores if store.parent == home or os.path.lexists(store)]


def _may_be_planted(path: Path, confinement: Confinement, open_to_runs: list[str], closed: list[str]) -> bool:
    """Whether the path leads through a link that an earlier run could have made, to open a place of its choosing."""
    for link in (path, *path.parents):
        if link.is_symlink() and not any(hidden.is_relative_to(link) for hidden in confinement.hidden):
            folder = link.parent.resolve()
            in_open_folder = any(folder.is_relative_to(root) for root in open_to_runs)
            if in_open_folder and not any(Path(other).is_relative_to(folder) for other in closed):
                return True
    return False


def _resolved(paths: Iterable[Path]) -> list[str]:
    return [os.path.realpath(path) for path in paths]


def _table(*groups: tuple[list[str], bool]) -> Rules:
    return {path: allowed for paths, allowed in groups for path in paths}
