"""Deleting what a run has left, whatever its links and permissions. No Django."""

import shutil
import stat
from contextlib import suppress
from pathlib import Path


def is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def make_writable(folder: Path) -> None:
    """Some tools leave read-only folders, from which nothing can be deleted."""
    if is_folder(folder):
        with suppress(PermissionError):
            folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
            for child in folder.iterdir():
                make_writable(child)


def delete(path: Path) -> None:
    if not is_folder(path):
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        make_writable(path)
        shutil.rmtree(path)
