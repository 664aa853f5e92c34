"""Renames that change only case, which git does not notice under `core.ignorecase`, the default on macOS."""

import functools
import os
from contextlib import suppress

from .process import Runner, nul_joined


def respell_index(git: Runner) -> None:
    """Give each entry of the index the spelling that its file has in the folder."""
    entries = [record.partition("\t")[::2] for record in git("ls-files", "-z", "--stage").fields]
    tracked = {path for _, file in entries for path in _with_folders(file)}

    @functools.cache
    def names_in(folder: str) -> frozenset[str]:
        with suppress(OSError):
            return frozenset(os.listdir(git.folder / folder))  # noqa: PTH208
        return frozenset()

    @functools.cache
    def spelling(path: str) -> str:
        folder, slash, name = path.rpartition("/")
        real_folder = spelling(folder) if folder else ""
        if name not in (names := names_in(real_folder)):
            # Where the repository has both spellings, the folder can hold only one, and nothing was renamed.
            twins = (other for other in names if other.lower() == name.lower())
            name = next((other for other in twins if f"{folder}{slash}{other}" not in tracked), name)
        return f"{real_folder}{slash}{name}"

    if renamed := [(details, path) for details, path in entries if spelling(path) != path]:
        git("update-index", "-z", "--force-remove", "--stdin", stdin=nul_joined(path for _, path in renamed))
        added = (f"{details}\t{spelling(path)}" for details, path in renamed)
        git("update-index", "-z", "--index-info", stdin=nul_joined(added))


def _with_folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
