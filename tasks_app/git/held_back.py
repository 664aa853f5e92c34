"""What a snapshot keeps out unless the owner allows it: outward links, virtualenvs, huge files and floods."""

import os
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from jaw_web import limits

from .installs import VIRTUALENV_MARK


@dataclass(frozen=True)
class HeldBack:
    place: str  # a file, or the folder of a flood
    cause: str
    paths: frozenset[str]


def held_back(
    top: Path, changed: Collection[str], new: Collection[str], size_before: Callable[[str], int]
) -> list[HeldBack]:
    """`new` are those of the changed files that git does not track yet."""
    found = _virtualenvs(new)
    found += _floods(top, set(new).difference(*(each.paths for each in found)))
    for path in sorted(set(changed).difference(*(each.paths for each in found))):
        if leads_outside(top, path):
            found.append(HeldBack(path, "a link that leads out of the repository", frozenset([path])))
        elif (size := (top / path).lstat().st_size) <= limits.NEW_FILE_BYTES:
            continue
        elif path in new:
            found.append(HeldBack(path, f"a new file of {size // limits.MB} MB", frozenset([path])))
        elif (growth := size - size_before(path)) > limits.NEW_FILE_BYTES:
            found.append(HeldBack(path, f"a file that has grown by {growth // limits.MB} MB", frozenset([path])))
    return found


def leads_outside(top: Path, path: str) -> bool:
    """An absolute link counts wherever it leads, since the user's checkout is in another place."""
    if not (top / path).is_symlink():
        return False
    target = os.path.normpath(PurePosixPath(path).parent / (top / path).readlink())
    return PurePosixPath(target).parts[:1] in (("/",), ("//",), ("..",), (".git",))


def _virtualenvs(new: Collection[str]) -> list[HeldBack]:
    """One is too small to be a flood, and works in no other folder."""
    marked = sorted(path.removesuffix(VIRTUALENV_MARK) for path in new if path.endswith(f"/{VIRTUALENV_MARK}"))
    return [
        HeldBack(folder, "a virtualenv", frozenset(path for path in new if path.startswith(folder)))
        for folder in marked
        if f"{folder}bin/python" in new
    ]


def _floods(top: Path, new: set[str]) -> list[HeldBack]:
    """Until the rest is within the limits, take away the deepest folder that holds most of it."""
    sizes = {path: (top / path).lstat().st_size for path in new}
    sizes = {path: size for path, size in sizes.items() if size <= limits.NEW_FILE_BYTES}
    found = []
    while len(sizes) > limits.NEW_FILES or sum(sizes.values()) > limits.NEW_BYTES:
        weights = dict.fromkeys(sizes, 1) if len(sizes) > limits.NEW_FILES else sizes
        folders: Counter[str] = Counter()
        for path, weight in weights.items():
            while path:
                folders[path := path.rpartition("/")[0]] += weight
        folder = max((each for each, weight in folders.items() if 2 * weight > folders[""]), key=len)
        paths = frozenset(path for path in sizes if not folder or path.startswith(f"{folder}/"))
        size = sum(sizes.pop(path) for path in paths)
        found.append(HeldBack(f"{folder or '.'}/", f"{len(paths):,} new files, {size // limits.MB} MB in all", paths))
    return found
