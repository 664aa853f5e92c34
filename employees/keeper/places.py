"""Paths as plain text, since a run's start waits while hundreds of them are looked at."""

# ruff: noqa: PTH115
import os
from collections.abc import Iterable, Mapping

MOST_LINKS = 40

StrPath = str | os.PathLike[str]


class Resolver:
    """Like `os.path.realpath`, but it looks at each folder once, and remembers the links that it has passed."""

    def __init__(self) -> None:
        self.links: dict[str, str] = {}
        self._known = {"": ""}

    def __call__(self, path: StrPath) -> str:
        return self._resolve(os.path.join(os.sep, path).rstrip("/"), MOST_LINKS) or "/"  # noqa: PTH118

    def each(self, paths: Iterable[StrPath]) -> list[str]:
        return [self(path) for path in paths]

    def _resolve(self, path: str, links_left: int) -> str:
        if path not in self._known:
            folder, _, name = path.rpartition("/")
            self._known[path] = self._step(self._resolve(folder, links_left), name, links_left)
        return self._known[path]

    def _step(self, folder: str, name: str, links_left: int) -> str:
        if name in ("", "."):
            return folder
        if name == "..":
            return folder.rpartition("/")[0]
        path = f"{folder}/{name}"
        try:
            target = self.links[path] = os.readlink(path)
        except (OSError, ValueError):
            return path
        whole = target if target.startswith("/") else f"{folder}/{target}"
        return self._resolve(whole.rstrip("/"), links_left - 1) if links_left else path


def nearest(table: Mapping[str, bool], path: str) -> bool:
    """The entry for the path, or for the nearest folder above it. A table has one for the root."""
    while path not in table:
        path = parent(path)
    return table[path]


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def is_within(path: str, folders: Iterable[str]) -> bool:
    return f"{path}/".startswith(tuple(f"{folder.rstrip('/')}/" for folder in folders))
