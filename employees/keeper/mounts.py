"""Plan a run's view of the files: what is hidden is not there, and what it may not write is mounted read-only.

Landlock still judges each read and write. The view holds what Landlock cannot: modes, owners and times, other
terminals, others' temporary files and, before Landlock's version 9, sockets.
"""

import os
from contextlib import suppress
from pathlib import Path

from employees.keeper.daemon.wire import COVER, LINK, MEMORY, READ_ONLY, WRITABLE, Mount
from employees.keeper.job import Confinement
from employees.keeper.places import is_within, nearest, parent
from employees.keeper.rules import RUNNING, Access
from employees.keeper.toolchains import links_in


def plan_view(confinement: Confinement, access: Access) -> list[Mount]:
    """In the order in which they are made, on top of a root that is read-only."""
    resolve = access.resolver
    reading = dict.fromkeys([RUNNING, *access.temporary], False) | access.reading
    writing = {"/proc": True} | access.writing | dict.fromkeys(resolve.each(confinement.settings), False)
    whole = [*access.login_folders, *([resolve(confinement.one_mount)] if confinement.one_mount else [])]
    for entry in (entry for folder in whole for entry in _entries(folder)):  # these stay as they would have been
        reading[entry], writing[entry] = nearest(reading, entry), nearest(writing, entry)
    writing |= dict.fromkeys(whole, True)

    def kind_of(path: str) -> str:
        return WRITABLE if nearest(writing, path) else READ_ONLY if nearest(reading, path) else COVER

    mounts: dict[str, Mount] = {}
    always = {access.home, *access.temporary} - {"/"}  # even inside a hidden folder, these must exist
    for path in reading.keys() | writing.keys():
        kind = kind_of(path)
        if (kind != kind_of(parent(path)) or path in always) and os.path.lexists(path):
            mounts[path] = (kind, path, path)
    for path in access.temporary:
        if path in mounts and mounts[path][0] == COVER:
            mounts[path] = _own_temporary(path, confinement.scratch)
    for original, copy in confinement.stand_ins.items():
        mounts[resolve(original)] = (READ_ONLY, resolve(original), str(copy))
    own = {resolve(users): (WRITABLE, resolve(users), str(each)) for users, each in confinement.own_folders.items()}
    mounts |= own
    # Whoever may make files in a folder may also put one in place of a link, unless that is a mount.
    holding = {*access.login_folders, *(resolve(path.parent) for path in confinement.settings)} - own.keys()
    mounts |= {link: (READ_ONLY, link, link) for folder in holding for link in links_in(folder)}
    covered = (path for path in resolve.links if parent(path) in own or kind_of(parent(path)) == COVER)
    links = [(LINK, path, resolve.links[path]) for path in covered]
    out_of_sight = [str(each.folder) for each in confinement.replacements if each.whole]
    planned = [mount for mount in (*mounts.values(), *links) if not is_within(mount[1], out_of_sight)]
    by_path = {mount[1]: mount for mount in (*access.replacing, *planned)}
    return sorted(by_path.values(), key=lambda mount: (mount[0] == LINK, mount[1]))


def _entries(folder: str) -> list[str]:
    """But for locks, which come and go, and links, which are judged by where they lead."""
    with suppress(OSError), os.scandir(folder) as entries:
        return [entry.path for entry in entries if not (entry.name.endswith(".lock") or entry.is_symlink())]
    return []


def _own_temporary(path: str, scratch: Path | None) -> Mount:
    if scratch is None or path.startswith("/dev/"):
        return (MEMORY, path, "")
    folder = scratch / f"own{path.replace('/', '-')}"
    folder.mkdir(exist_ok=True)
    return (WRITABLE, path, str(folder))
