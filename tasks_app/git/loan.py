"""A worktree that is lent to a run whose writes must not last. Git restores the tracked files, and this the rest."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from jaw_web import folders

from .files import read, write

_FOLDER = 0  # in place of a time, since a folder's changes with each new file in it


class Loan:
    """The list of what was lent, kept where the run cannot change it."""

    def __init__(self, folder: Path, git_dir: Path) -> None:
        self._folder = folder
        self._file = git_dir / "lent.json"

    @property
    def is_open(self) -> bool:
        return self._file.exists()

    def open(self) -> None:
        write(self._file, json.dumps(dict(self._entries())))

    def close(self) -> None:
        self._file.unlink(missing_ok=True)

    def undo(self, restorable: Collection[str]) -> bool:
        """Delete what was added. False if anything but the `restorable` files was changed or removed."""
        lent: dict[str, int] = json.loads(read(self._file))
        found = dict(self._entries())
        for path in found.keys() - lent.keys():
            parent = path.rpartition("/")[0]
            if not parent or parent in lent:  # the rest goes with its folder
                folders.delete(self._folder / path)
        changed = {path for path, stamp in lent.items() if found.get(path) != stamp}
        return changed <= set(restorable)

    def _entries(self, below: str = "") -> Iterator[tuple[str, int]]:
        """Each with the time of its last change, which unlike the time of its last write cannot be set."""
        folder = self._folder / below
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            folders.make_writable(folder)
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if entry.name != ".git"]
        for entry in entries:
            path = f"{below}{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                yield path, _FOLDER
                yield from self._entries(f"{path}/")
            else:
                yield path, entry.stat(follow_symlinks=False).st_ctime_ns
