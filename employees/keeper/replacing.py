"""The mounts that show one folder's files at another's path."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from employees.keeper.daemon.wire import LINK, READ_ONLY, WRITABLE, Mount


@dataclass(frozen=True)
class Replacement:
    """A folder whose own files are hidden, but for `kept`. A view shows those of `by` in their place.

    `folder` leads through no link, and `by` is writable.
    """

    folder: Path
    by: Path
    kept: tuple[Path, ...] = ()
    whole: bool = False  # it is `by` itself, fit to work in, and so nothing is kept. This needs a view
    moved: dict[Path, Path] = field(default_factory=dict)  # with `whole`: paths in it, and what each shows, read-only


def replacing_mounts(replacements: Sequence[Replacement]) -> list[Mount]:
    stops = {path for each in replacements for path in (each.folder, *each.kept)}
    on_the_way = {parent for stop in stops for parent in stop.parents}
    mounts: list[Mount] = []
    for each in replacements:
        if each.whole:
            mounts.append((WRITABLE, str(each.folder), str(each.by)))
            mounts += [(READ_ONLY, str(path), str(source)) for path, source in each.moved.items()]
        else:
            mounts += _entry_by_entry(each.folder, each.by, stops, on_the_way)
    return mounts


def _entry_by_entry(folder: Path, twin: Path, stops: Collection[Path], on_the_way: Collection[Path]) -> Iterator[Mount]:
    """To mount what is kept on top of the twin would leave empty folders and files in it."""
    for name in _names(folder) | _names(twin):
        path, source = folder / name, twin / name
        if path in stops:
            continue
        if path in on_the_way:
            if not source.is_symlink():
                yield from _entry_by_entry(path, source, stops, on_the_way)
        elif source.is_symlink():
            yield LINK, str(path), str(source.readlink())
        elif source.exists():
            yield WRITABLE, str(path), str(source)  # not a link, which `find` and most test runners would pass over
        else:
            yield LINK, str(path), str(source)  # the run may yet build it


def _names(folder: Path) -> set[str]:
    with suppress(OSError):
        return set(os.listdir(folder))  # noqa: PTH208
    return set()
