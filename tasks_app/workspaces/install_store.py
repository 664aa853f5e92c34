"""What set-up commands have downloaded and installed, kept for the other worktrees of a repository.

No run can see the store. Files go in and out only as copies, since a hard link would let a run write through.
"""

import logging
import os
import secrets
import shutil
import subprocess
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jaw_web.folders import delete, is_folder
from tasks_app.git.files import has_clear_way

# The parts of a member's cache that hold packages, and no settings or logins.
DOWNLOADS = (
    *("npm/_cacache", "node-gyp", "pnpm", "pnpm-home/store", "yarn", "yarn-global/cache", "yarn-global/metadata"),
    *("bun", "pip", "uv", "go-mod", "cargo/registry", "cargo/git", "maven/repository", "maven/wrapper"),
    *("gradle/caches/modules-2", "gradle/wrapper", "nuget"),
)
OTHER_TOOLS = ("xdg/pypoetry", "xdg")  # each folder in these is a part too, unless it names the place where it was made
PACKED_ONLY = {"npm/_cacache", "node-gyp"}  # nothing in node_modules refers to these
DOWNLOADS_OWED = "downloads-owed"
DRAFT_SECONDS = 86_400
COPIES_AT_ONCE = min(os.cpu_count() or 1, 4)
NAMES_PER_COPY = 64

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """What one set-up left. It appears and goes in one step, and does not change in between."""

    path: Path

    @property
    def exists(self) -> bool:
        return self.path.is_dir()

    @property
    def has_result(self) -> bool:
        return (self.path / "tree").is_dir()

    def nearest(self) -> "Entry | None":
        """This one, or else the repository's last used, which has most of the same downloads."""
        return self if self.exists else next(reversed(_by_last_use(self.path.parent.glob("[!.]*"))), None)

    def give_downloads(self, folder: Path) -> bool:
        """If the folder has done without them so far, they replace the little that its runs have downloaded."""
        owed = folder / DOWNLOADS_OWED
        if is_given := self._give("cache", folder, replacing=owed.exists()):
            owed.unlink(missing_ok=True)
        return is_given

    def give_result(self, folder: Path) -> bool:
        """True if the worktree is now as the set-up would have left it."""
        return self.has_result and self._give("tree", folder)

    def give_result_for_now(self, folder: Path) -> bool:
        """The result, and the downloads only once a set-up has to run there. Most worktrees never need them."""
        if not (self._has_only_packages and self.give_result(folder)):
            return False
        with suppress(OSError):
            (folder / DOWNLOADS_OWED).touch()
        return True

    @property
    def _has_only_packages(self) -> bool:
        """Whether the result works without the downloads. Cypress, for one, keeps its browser among them."""
        with suppress(OSError):
            return {part.removeprefix("cache/") for part in self._parts("cache")} <= PACKED_ONLY
        return False

    def _parts(self, kind: str) -> list[str]:
        listed = map(os.fsdecode, (self.path / "parts").read_bytes().split(b"\0"))
        return [part for part in listed if part.startswith(f"{kind}/")]

    def fill(self, folder: Path, result: Collection[str], limit: int) -> None:
        """Keep a member folder's downloads and, if they would work in another, the `result` folders of its worktree."""
        draft = self.path.with_name(f".{secrets.token_hex(8)}")
        try:
            downloads, tied = _downloads_in(folder)
            result = [f"tree/{path}" for path in result]
            if tied or not all(_is_real(folder, part) and not _names(folder, part) for part in result):
                result = []
            draft.mkdir(parents=True)
            size = sum(_keep(folder, part, draft) for part in (*downloads, *result))
            if size > limit:
                downloads, result, size = [], [], 0  # an empty entry spares others the wait for this one
                delete(draft)
                draft.mkdir()
            (draft / "parts").write_bytes(b"".join(os.fsencode(part) + b"\0" for part in (*downloads, *result)))
            (draft / "size").write_text(str(size))
            draft.rename(self.path)
        except (OSError, subprocess.CalledProcessError) as error:
            logger.warning("Could not keep what the set-up in %s installed: %s", folder, error)
            with suppress(OSError):
                delete(draft)

    def _give(self, kind: str, folder: Path, *, replacing: bool = False) -> bool:
        """Copy the parts that the folder lacks. False unless that is all of them."""
        incoming = folder / "incoming"
        try:
            os.utime(self.path)
            identity = self.path.stat().st_ino
            parts = self._parts(kind)
            reachable = (part for part in parts if has_clear_way(folder, part))
            lacking = [part for part in reachable if replacing or not os.path.lexists(folder / part)]
            delete(incoming)
            for part in lacking:
                _copy(self.path / part, incoming / part)
            if self.path.stat().st_ino != identity:  # it was trimmed meanwhile, so files may be missing
                return False
            for part in lacking:
                delete(folder / part)
                (folder / part).parent.mkdir(parents=True, exist_ok=True)
                (incoming / part).rename(folder / part)
        except (OSError, subprocess.CalledProcessError) as error:
            logger.warning("Could not copy %s: %s", self.path, error)
            return False
        finally:
            with suppress(OSError):
                delete(incoming)
        return lacking == parts


def trim(store: Path, limit: int) -> None:
    """Delete the entries that were used longest ago, until the rest fit."""
    room = limit
    for entry in reversed(_by_last_use(store.glob("*/[!.]*"))):
        with suppress(FileNotFoundError):
            room -= int((entry.path / "size").read_text())
            if room < 0 or not limit:
                delete(entry.path.rename(entry.path.with_name(f".{secrets.token_hex(8)}")))
    for draft in store.glob("*/.*"):
        with suppress(FileNotFoundError):
            if time.time() - draft.stat().st_ctime > DRAFT_SECONDS:  # a crash left it
                delete(draft)


def _by_last_use(paths: Iterator[Path]) -> list[Entry]:
    used = {}
    for path in paths:
        with suppress(FileNotFoundError):
            used[Entry(path)] = path.stat().st_mtime_ns
    return sorted(used, key=used.__getitem__)


def _downloads_in(folder: Path) -> tuple[list[str], bool]:
    """The parts of the cache that can be shared, and whether some other tool's cannot."""
    parents = [parent for name in OTHER_TOOLS if _is_real(folder, parent := f"cache/{name}")]
    others = {f"{parent}/{child.name}" for parent in parents for child in (folder / parent).iterdir()} - set(parents)
    movable = [part for part in sorted(others) if _is_real(folder, part) and not _names(folder, part)]
    known = [part for name in DOWNLOADS if _is_real(folder, part := f"cache/{name}")]
    return [*known, *movable], len(movable) < len(others)


def _is_real(folder: Path, part: str) -> bool:
    return has_clear_way(folder, part) and is_folder(folder / part)


def _names(folder: Path, part: str) -> bool:
    """Whether a file holds the folder's own path, as a virtualenv's scripts do. In doubt, it does."""
    paths = [word for path in {folder, folder.resolve()} for word in ("-e", f"{path}/")]
    command = [_program("grep"), "-rqF", "-D", "skip", *paths, str(folder / part)]
    return subprocess.run(command, env={"LC_ALL": "C"}, capture_output=True, check=False).returncode != 1


def _keep(folder: Path, part: str, draft: Path) -> int:
    """Copy a part into the store, and return its size there."""
    _copy(folder / part, draft / part)
    size, own = 0, {folder, folder.resolve()}
    for found in _below(str(draft / part)):
        size += found.stat(follow_symlinks=False).st_blocks * 512
        if found.is_symlink():  # uv and Bun link to their own cache by its whole path
            link = Path(found.path)
            if top := next(filter((target := link.readlink()).is_relative_to, own), None):
                link.unlink()
                link.symlink_to(os.path.relpath(draft / target.relative_to(top), link.parent))
    return size


def _below(folder: str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _below(entry.path)
        yield entry


def _copy(source: Path, destination: Path) -> None:
    """By `cp`, since Python would hold up the panel's other threads, and cannot clone a file where the disk can.

    Making small files keeps a core busy, so several share the folder's entries.
    """

    def copy(names: list[str]) -> None:
        command = [_program("cp"), "-RPp", "--", *names, str(destination.absolute())]
        subprocess.run(command, cwd=source, env={}, capture_output=True, check=True)

    destination.mkdir(parents=True)
    names = [each.name for each in source.iterdir()]
    with ThreadPoolExecutor(COPIES_AT_ONCE) as threads:
        list(threads.map(copy, (names[at : at + NAMES_PER_COPY] for at in range(0, len(names), NAMES_PER_COPY))))
    shutil.copystat(source, destination)


def _program(name: str) -> str:
    return shutil.which(name, path=os.defpath) or shutil.which(name) or name
