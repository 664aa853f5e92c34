"""File operations, some of them in folders where a run may have left symbolic links."""

import fcntl
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import GitError

_FOLDER = os.O_RDONLY | os.O_DIRECTORY


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GitError(f"A file could not be read or written: {error}. Check free space and permissions.") from error


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Take turns with other threads and processes. It leaves no file, so it cannot go stale."""
    with file_errors():
        descriptor = os.open(folder, _FOLDER)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield descriptor
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)


def read(path: Path) -> str:
    """A small file of git's or ours, or "" if there is none."""
    with file_errors(), suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return os.fsdecode(path.read_bytes()).removesuffix("\n")
    return ""


def write(path: Path, text: str) -> None:
    """Replace a file in one step. The caller holds the folder's lock."""
    draft = path.with_name(f"{path.name}.new")
    draft.write_bytes(os.fsencode(f"{text}\n"))
    draft.replace(path)


def create_below(top: Path, path: str, mode: int = 0o644) -> BinaryIO:
    """Open a new file in place of top/path, following no link on the way."""
    *folders, name = path.split("/")
    parent = os.open(top, _FOLDER | os.O_NOFOLLOW)
    try:
        for folder in folders:
            with suppress(FileExistsError):
                os.mkdir(folder, dir_fd=parent)
            above, parent = parent, os.open(folder, _FOLDER | os.O_NOFOLLOW, dir_fd=parent)
            os.close(above)
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=parent)
        return os.fdopen(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=parent), "wb")
    finally:
        os.close(parent)


def is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def has_clear_way(top: Path, path: str) -> bool:
    """Whether the parents of top/path are real folders, as far as they exist."""
    return all(is_folder(top / parent) or not os.path.lexists(top / parent) for parent in Path(path).parents)


def written_since(folder: Path, stamp: Path) -> bool:
    """Whether a file in the folder, outside any .git, is newer than `stamp`."""
    since = stamp.stat().st_mtime_ns if stamp.exists() else 0
    for parent, folders, names in os.walk(folder) if is_folder(folder) else ():
        folders[:] = (name for name in folders if name != ".git")
        with suppress(FileNotFoundError):
            if any(Path(parent, name).lstat().st_mtime_ns >= since for name in names if name != ".git"):
                return True
    return False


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
