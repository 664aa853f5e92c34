"""Telling, without a process, that a folder is under version control. The `jaw` command asks too, so no pathlib."""

import os

SIGNS = (".git", ".bare", ".jj", ".hg", ".sl", ".svn", ".bzr", ".pijul", ".fslckout", "_darcs")


def repository_around(folder: str) -> str | None:
    """The nearest folder, from this one upwards, that shows a repository of any kind."""
    folder = os.path.realpath(folder)
    while True:
        is_git_dir = os.path.isfile(f"{folder}/HEAD") and os.path.isdir(f"{folder}/objects")
        if is_git_dir or any(os.path.lexists(f"{folder}/{name}") for name in SIGNS):
            return folder
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
