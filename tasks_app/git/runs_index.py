"""What a run told git and its files do not show: `add -f`, `rm --cached`, `--chmod`, and a submodule's new commit."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from . import throwaway
from .files import has_clear_way
from .names import is_inside
from .process import Runner

_ABSENT, _EXECUTABLE, _SUBMODULE = "000000", "100755", "160000"
_COMPARE = ("diff-index", "--cached", "--raw", "--no-renames", "--diff-filter=ADM", "--ignore-submodules=dirty", "-z")


@dataclass(frozen=True)
class Pin:
    """The commits of a submodule. `old` is empty for a new one, and `new` for one that was removed."""

    old: str
    new: str


@dataclass
class Staged:
    added: set[str] = field(default_factory=set)
    untracked: set[str] = field(default_factory=set)  # their files are still there
    executable: dict[str, bool] = field(default_factory=dict)
    pins: dict[str, Pin] = field(default_factory=dict)


def staged_by_the_run(git: Runner, head: str) -> Staged:
    """After a reset or a checkout the index holds another commit's files, so less can be read from it."""
    git_dir, staged = Path(git.env["GIT_DIR"]), Staged()
    if not (written := throwaway.copy_changed_index(git.folder, copy := git_dir / "runs-index")):
        return staged
    start = throwaway.start_if_only_built_on(git.folder, git_dir)
    removed: set[str] = set()
    for path, old_mode, mode, old, new in _differences(git, copy, start.commit if start else head):
        if _SUBMODULE in (old_mode, mode):
            if start:
                staged.pins[path] = Pin(old * (old_mode == _SUBMODULE), new * (mode == _SUBMODULE))
            continue
        file = git.folder / path
        if not (file.is_file() or file.is_symlink()):
            continue
        changed = file.lstat().st_ctime_ns
        if old_mode == _ABSENT:
            staged.added.add(path)
        # A file that was written anew after `git rm` or `git mv` is wanted, although it was never added.
        if mode == _ABSENT:
            (staged.untracked if start and changed <= start.time else removed).add(path)
        elif start and changed <= written and (old_mode == _EXECUTABLE) != (mode == _EXECUTABLE):
            staged.executable[path] = mode == _EXECUTABLE
    if removed:
        staged.untracked |= removed & set(git("ls-files", "-z", "--cached", "--ignored", "--exclude-standard").fields)
    return staged


def set_executable(file: Path, executable: bool) -> None:
    with suppress(OSError), os.fdopen(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
        mode = stat.S_IMODE(os.fstat(opened.fileno()).st_mode)
        if bool(mode & stat.S_IXUSR) != executable:
            os.fchmod(opened.fileno(), mode | 0o111 if executable else mode & ~0o111)


def _differences(git: Runner, index: Path, commit: str) -> Iterator[tuple[str, str, str, str, str]]:
    """Each path, with its mode in the commit and in the index, and its object in each."""
    fields = git.using(env={"GIT_INDEX_FILE": str(index)})(*_COMPARE, commit, allow=[128]).fields
    for details, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, mode, old, new, _ = details.removeprefix(":").split(" ")
        if is_inside(path) and has_clear_way(git.folder, path):
            yield path, old_mode, mode, old, new
