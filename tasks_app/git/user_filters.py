"""The user's content filters, such as git-crypt, applied to a worktree without running anything that a run wrote."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from .errors import GitError
from .process import Runner, nul_joined
from .store import Store

_STEP = re.compile(r"filter\.(?!lfs\.)(.+)\.(clean|smudge|process)")
# Where a filter is not set up, as in a locked clone or a mirror, only its name tells what it is for.
_ENCRYPTS = re.compile(r"crypt|cipher|secret|sops|strongbox|vault|gpg|\bage\b", re.IGNORECASE)


class Filters:
    """`open_to_runs` gives the folders that runs can write. It is asked only if the user has a filter."""

    def __init__(self, store: Store, user_config: dict[str, str], open_to_runs: Callable[[], Iterable[Path]]) -> None:
        self.commands: dict[str, str] = {}  # settings, to be laid over those that switch every filter off
        self._store = store
        self._cleaning: set[str] = set()
        self._distrusted: dict[str, Path] = {}
        steps = [
            (found, command) for key, command in user_config.items() if command and (found := _STEP.fullmatch(key))
        ]
        folders = [folder.resolve() for folder in open_to_runs()] if steps else []
        for found, command in steps:
            if program := self._writable_part(command, folders):
                self._distrusted[found[1]] = program
        for found, command in steps:
            if found[1] not in self._distrusted:
                self.commands[found[0]] = self._outside_the_worktree(command, expands=found[2] != "process")
                self._cleaning |= set() if found[2] == "smudge" else {found[1]}

    def for_storing(self, git: Runner, paths: Collection[str], changed: Collection[str]) -> Runner:
        """A git that stores `paths` through their filters or not at all. Call it before the index changes."""
        if any(Path(path).name == ".gitattributes" for path in changed):
            _require_encryption_kept(git, paths)
        drivers = {driver: path for path, driver in _drivers(git, paths).items()}
        for driver, path in drivers.items():
            if program := self._distrusted.get(driver):
                raise GitError(
                    f"{path} cannot be saved: its filter “{driver}” runs {program}, which agents can write. "
                    "Move that program elsewhere, and correct the filter in your git config."
                )
            if driver not in self._cleaning and _ENCRYPTS.search(driver):
                raise GitError(
                    f"{path} would be saved unencrypted: the filter “{driver}” is not set up in {self._store.path}. "
                    f"Unlock that repository, or take the change out of {git.folder}."
                )
        # When a filter fails, git stores the file as it is, unless the filter is required.
        return git.using(config={f"filter.{driver}.required": "true" for driver in self._cleaning & drivers.keys()})

    def _folder_for(self, command: str) -> Path:
        """Where the user's own git runs it. But there a file named by %f is theirs, and not the one to be stored."""
        return self._store.git_dir if "%f" in command else self._store.path

    def _outside_the_worktree(self, command: str, *, expands: bool) -> str:
        """git starts a filter among the agent's files, where `python -m tool` would run what the agent left."""
        folder, git_dir = (shlex.quote(str(path)) for path in (self._folder_for(command), self._store.git_dir))
        prelude = f"cd {folder} || exit; unset GIT_WORK_TREE GIT_INDEX_FILE; export GIT_DIR={git_dir}; "
        return (prelude.replace("%", "%%") if expands else prelude) + command

    def _writable_part(self, command: str, folders: list[Path]) -> Path | None:
        try:
            words = [os.path.expandvars(word.rpartition("=")[2]) for word in shlex.split(command)]
        except ValueError:
            return None  # nor can the shell read it
        cwd = self._folder_for(command)
        named = [cwd / os.path.expanduser(word) for word in words if "/" in word]  # noqa: PTH111
        named += [Path(found) for word in words if "/" not in word and (found := shutil.which(word))]
        for file in (file for file in named if not file.is_dir()):
            for place in (file.parent.resolve(), file.resolve()):
                nearest = next((each for each in (place, *place.parents) if each in (*folders, self._store.path)), None)
                if nearest not in (None, self._store.path):
                    return file
        return None


def _require_encryption_kept(git: Runner, new_paths: Collection[str]) -> None:
    tracked = git("ls-files", "-z").fields
    paths = [path for path in {*new_paths, *tracked} if os.path.lexists(git.folder / path)]
    # With no index, or git would take a deleted .gitattributes from there.
    now = _drivers(git.using(env={"GIT_INDEX_FILE": f"{git.env['GIT_DIR']}/no-index"}), paths)
    for path, driver in _drivers(git, paths, "--cached").items():
        if _ENCRYPTS.search(driver) and not _ENCRYPTS.search(now.get(path, "")):
            raise GitError(
                f"{path} would be saved unencrypted: a change to .gitattributes takes the filter “{driver}” off it. "
                f"Undo that change in {git.folder}."
            )


def _drivers(git: Runner, paths: Collection[str], *options: str) -> dict[str, str]:
    if not paths:
        return {}
    fields = git("check-attr", "-z", "--stdin", *options, "filter", stdin=nul_joined(paths)).fields
    pairs = zip(fields[::3], fields[2::3], strict=True)
    return {path: driver for path, driver in pairs if driver not in ("unspecified", "unset", "set")}
