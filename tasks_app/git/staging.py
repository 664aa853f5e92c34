"""Bring a private index up to date with a folder.

`git add` will not do: it stores a nested repository as a link to a commit that exists nowhere else, and it runs
git inside submodules, under whatever configuration a run left there.
"""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from jaw_web.folders import is_folder

from .errors import GitError
from .files import make_readable
from .held_back import HeldBack, held_back, leads_outside
from .process import Runner, nul_joined
from .runs_index import Staged, set_executable
from .user_filters import Filters

_PLACEHOLDER = ".jaw-placeholder"
_LINK = "120000"
_INSTALLED = frozenset({"node_modules", ".venv", "venv", "__pycache__"})  # ignored, and made again at will


def stage_everything(
    git: Runner,
    head: str,
    by_the_run: Staged,
    leave_out: Collection[str],
    filters: Filters,
    *,
    with_ignored: bool,
    with_bulk: bool,
) -> tuple[bool, list[HeldBack]]:
    """Stage every file that is not ignored or left out.

    Returns whether the index may now differ from `head`, and what was held back.
    """
    opened: set[str] = set()
    forced, untracked = by_the_run.added, by_the_run.untracked
    for path, executable in by_the_run.executable.items():
        set_executable(git.folder / path, executable)
    while True:
        found = {path: state for state, path in [*(("??", each) for each in forced), *_status(git, with_ignored)]}
        changes = [(state, path) for path, state in found.items() if state != "??" or path not in leave_out]
        present = [path for state, path in changes if state[1] not in ".D"]
        nested = {path.rstrip("/") for path in present if is_folder(git.folder / path)} - opened
        if not nested:
            break
        # git looks inside a nested repository once the index has an entry there. Having no file, it is dropped below.
        entries = (f"100644 {head}\t{folder}/{_PLACEHOLDER}" for folder in nested)
        git("update-index", "-z", "--index-info", stdin=nul_joined(entries))
        opened |= nested

    storable = {path for path in present if (git.folder / path).is_symlink() or (git.folder / path).is_file()}
    gone = [*untracked, *(path for state, path in changes if state[1] not in ".?" and path not in storable)]
    storable -= untracked
    new = {path for path in storable if found[path] == "??"}
    held = [] if with_bulk else held_back(git.folder, storable, new, partial(_size_in_index, git))
    storable = storable.difference(*(each.paths for each in held))
    for path in storable:
        make_readable(git.folder / path)
    storing = filters.for_storing(git, storable, changed=[path for _, path in changes])
    if gone:
        git("update-index", "-z", "--force-remove", "--stdin", stdin=nul_joined(gone))
    if storable:
        storing("update-index", "-z", "--add", "--remove", "--replace", "--stdin", stdin=nul_joined(sorted(storable)))
    return bool(changes or untracked or by_the_run.pins), held


def untracked_links_outward(git: Runner) -> list[str]:
    return [path for state, path in _status(git, False) if state == "??" and leads_outside(git.folder, path)]


def _size_in_index(git: Runner, path: str) -> int:
    """That of the file as it was checked out. Its blob may be a mere pointer, as in Git LFS."""
    found = re.search(r"(?m)^  size: (\d+)", git("ls-files", "--debug", "--", path).text)
    return int(found[1]) if found else 0


def _status(git: Runner, with_ignored: bool) -> Iterator[tuple[str, str]]:
    """Each changed path, with git's two letters for it: index against HEAD, and file against index."""
    listing = ("--untracked-files=all", f"--ignored={'traditional' if with_ignored else 'no'}")
    output = git("status", "--porcelain=v2", "-z", *listing, "--ignore-submodules=all", "--no-renames")
    for line in output.stderr.splitlines():
        if "could not open directory" in line and "Permission denied" in line:  # to git, a mere warning
            raise GitError(f"The work in {git.folder} cannot be saved ({line}). Make that folder readable.")
    for record in output.fields:
        if record.startswith("? ") or (record.startswith("! ") and _INSTALLED.isdisjoint(record[2:].split("/"))):
            yield "??", record[2:]
        elif record.startswith("1 "):
            _, state, _, _, indexed_mode, mode, _, blob, path = record.split(" ", 8)
            if state[1] == "M" and mode == indexed_mode != _LINK and _is_verbatim(git.folder / path, blob):
                state = f"{state[0]}."
            if state != "..":
                yield state, path


def _is_verbatim(file: Path, blob: str) -> bool:
    """git calls an untouched file modified if it was committed against its attributes, as gradlew.bat often is."""
    try:
        with os.fdopen(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as content:
            header = b"blob %d\0" % os.fstat(content.fileno()).st_size
            digest = hashlib.new("sha1" if len(blob) == 40 else "sha256", header)
            return hashlib.file_digest(content, lambda: digest).hexdigest() == blob
    except OSError:
        return False  # left for git to report
