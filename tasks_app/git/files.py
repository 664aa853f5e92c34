"""File operations, some of them in folders where a run may have left symbolic links."""

import fcntl
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from jaw_web.folders import is_folder

from .errors import GitError

PIPE_PATIENCE_SECONDS = 2
_READ_BY_GIT = (".gitignore", ".gitattributes", ".gitmodules")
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


def make_readable(file: Path) -> None:
    """Git stores no permission but the one to execute, so nothing is lost by this."""
    with suppress(OSError):
        mode = file.lstat().st_mode
        if stat.S_ISREG(mode) and not mode & stat.S_IRUSR:
            file.chmod(stat.S_IMODE(mode) | stat.S_IRUSR)


@contextmanager
def watching_for_pipes(folder: Path) -> Iterator[None]:
    """Git waits for ever on a named pipe called .gitignore. Looking for one is slow, so only a slow git is helped."""
    watch = threading.Timer(PIPE_PATIENCE_SECONDS, _remove_pipes, [folder])
    watch.daemon = True
    watch.start()
    try:
        yield
    finally:
        watch.cancel()


def _remove_pipes(folder: Path) -> None:
    with suppress(OSError):
        for _parent, _folders, names, parent in os.fwalk(folder):
            for name in set(names).intersection(_READ_BY_GIT):
                if stat.S_ISFIFO(os.lstat(name, dir_fd=parent).st_mode):
                    # Opening the other end lets a waiting git go on.
                    pipe = os.open(name, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW, dir_fd=parent)
                    with os.fdopen(pipe, "rb"):
                        os.unlink(name, dir_fd=parent)
