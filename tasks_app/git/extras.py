"""Files that the panel puts in a worktree, and keeps out of every commit."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from jaw_web.folders import is_folder

from .errors import BadName
from .files import has_clear_way, read, write
from .names import inner_path, is_inside
from .process import Runner

_PATHS_PER_CALL = 500
_TEXT_BYTES = 256 * 1024


class Extras:
    """The list of those files, kept where a run cannot change it."""

    def __init__(self, git: Runner, git_dir: Path) -> None:
        self._git = git
        self._file = git_dir / "extras.json"
        self.paths: set[str] = set(json.loads(read(self._file) or "[]"))
        self._injected_file = git_dir / "injected.json"
        self._injected: dict[str, str] = json.loads(read(self._injected_file) or "{}")
        self._copied_file = git_dir / "copied.json"

    def claim(self, paths: Iterable[str]) -> list[str]:
        """List those of the paths that are free or already ours, before anything is written to them."""
        top = self._git.folder
        free = [
            path
            for path in paths
            if has_clear_way(top, path)
            and not is_folder(top / path)
            and (path in self.paths or not os.path.lexists(top / path))
        ]
        claimed = self._untracked(free)
        self._save(self.paths | claimed)
        return sorted(claimed)

    def release_replaced(self) -> None:
        """After a checkout: forget the files that are gone, or that the commit has its own version of."""
        self._save(self._untracked([path for path in self.paths if os.path.lexists(self._git.folder / path)]))

    def adopt(self, paths: Iterable[str]) -> None:
        self._save(self.paths | set(paths))

    def note_copied(self, paths: Iterable[str]) -> None:
        write(self._copied_file, json.dumps({path: _small_text_fingerprint(self._git.folder, path) for path in paths}))

    @property
    def copies(self) -> dict[str, str]:
        """The copied files, each with its fingerprint."""
        return dict(json.loads(read(self._copied_file) or "{}"))

    def note_copies_again(self) -> None:
        self.note_copied(self.copies)

    def edited_copies(self) -> list[str]:
        return [
            path
            for path, was in self.copies.items()
            if was and path in self.paths and _small_text_fingerprint(self._git.folder, path) not in ("", was)
        ]

    def note_injected(self, path: str) -> None:
        write(self._injected_file, json.dumps(self._injected | {path: _fingerprint(self._git.folder / path)}))

    def release_edited(self) -> None:
        """An injected file that was changed is the agent's own from then on. A copied one may hold secrets."""
        top = self._git.folder
        edited = {path for path, was in self._injected.items() if _fingerprint(top / path) not in ("", was)}
        self._save(self.paths - edited)

    def _untracked(self, paths: list[str]) -> set[str]:
        scope = paths if len(paths) <= _PATHS_PER_CALL else []
        tracked = self._git("ls-files", "-z", "--", *scope).fields if paths else []
        return set(paths) - set(tracked)

    def _save(self, paths: set[str]) -> None:
        if paths != self.paths:
            write(self._file, json.dumps(sorted(paths)))
            self.paths = paths


def _fingerprint(file: Path) -> str:
    if file.is_symlink():
        return "link"
    if not file.is_file():
        return ""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _small_text_fingerprint(top: Path, path: str) -> str:
    """Empty for anything else, since a copied database changes whenever the tests run."""
    file = top / path
    if not has_clear_way(top, path) or file.is_symlink() or not file.is_file() or file.stat().st_size > _TEXT_BYTES:
        return ""
    content = file.read_bytes()
    return "" if b"\0" in content else hashlib.sha256(content).hexdigest()


def matching_files(checkout: Path, globs: Collection[str]) -> set[str]:
    """The files that the patterns name, with those in the folders they name. Links out of the checkout are skipped."""
    top = checkout.resolve()
    found: set[Path] = set()
    for glob in globs:
        try:
            matches = list(top.glob(inner_path(glob)))
        except ValueError as error:
            raise BadName(f"{glob!r} is not a file pattern: {error}.") from error
        for match in matches:
            found.update(match.rglob("*") if is_folder(match) else [match])
    files = (file for file in found if file.is_file() and file.resolve().is_relative_to(top))
    return set(filter(is_inside, (file.relative_to(top).as_posix() for file in files)))
