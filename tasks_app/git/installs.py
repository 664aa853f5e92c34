"""Folders that a package manager fills, in a project whose .gitignore does not name them."""

import os
from pathlib import Path

from .files import create_below, file_errors
from .process import Runner

VIRTUALENV_MARK = "pyvenv.cfg"


def ignore_installs(git: Runner) -> None:
    """Each gets a .gitignore of its own, as uv and Python 3.13 write into a virtualenv."""
    untracked = git("ls-files", "-z", "--others", "--exclude-standard", "--directory").fields
    for folder in (path for path in untracked if path.endswith("/") and _is_an_install(git.folder / path)):
        with file_errors(), create_below(git.folder, f"{folder}.gitignore") as file:
            file.write(b"*\n")


def _is_an_install(folder: Path) -> bool:
    marks = (folder / VIRTUALENV_MARK, folder / "conda-meta")
    return folder.name == "node_modules" or folder.suffix == ".egg-info" or any(map(os.path.lexists, marks))
