"""Give this process a mount namespace of its own, as bubblewrap would, but with nothing to install or to start."""

# ruff: noqa: PTH103, PTH110, PTH112, PTH120, PTH123, PTH211
import os
import resource
import stat
import struct
import sys

from employees.keeper.daemon import wire
from employees.keeper.daemon.linux import call

assert sys.platform == "linux"

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
OPEN_TREE, MOVE_MOUNT, MOUNT_SETATTR = 428, 429, 442
AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH, AT_RECURSIVE = -100, 0x100, 0x1000, 0x8000
OPEN_TREE_CLONE, MOVE_MOUNT_F_EMPTY_PATH = 1, 4
MS_NOSUID, MS_NODEV, MS_REC, MS_SLAVE = 2, 4, 0x4000, 0x80000
ATTR_RDONLY, ATTR_NODEV = 1, 4


def enter(mounts: list[wire.Mount], open_sockets: list[str] | None) -> None:
    """Unless `open_sockets` is None, every other socket that is still in sight is covered too."""
    _unshare()
    call("mount", None, b"/", None, MS_REC | MS_SLAVE, None)  # nothing done here reaches the machine's own mounts
    open_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_files[1], open_files[1]))  # a monorepo takes thousands of mounts
    sources = {path: _clone(source) for kind, path, source in mounts if kind in (wire.READ_ONLY, wire.WRITABLE)}
    _restrict(AT_FDCWD, "/", AT_RECURSIVE, ATTR_RDONLY)
    covers = []
    for kind, path, source in mounts:
        try:
            if kind == wire.LINK:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                os.symlink(source, path)
            elif kind in (wire.COVER, wire.MEMORY):
                covers += [path] if _cover(path) and kind == wire.COVER else []
            elif (tree := sources[path]) is not None:
                _attach(tree, path, ATTR_RDONLY if kind == wire.READ_ONLY else 0)
        except OSError:
            if kind != wire.LINK and os.path.exists(path):  # else it has gone since the plan was made
                raise
    resource.setrlimit(resource.RLIMIT_NOFILE, open_files)
    for path in covers:  # only now, since the mounts inside them needed their places
        _restrict(AT_FDCWD, path, 0, ATTR_RDONLY)
    _own_terminals()
    for path in () if open_sockets is None else _sockets_in_sight(open_sockets):
        try:
            _cover(path)
        except FileNotFoundError:
            continue


def _unshare() -> None:
    """Root needs no user namespace, and in one it would lose its rights to other users' files."""
    user, group = os.geteuid(), os.getegid()
    try:
        call("unshare", CLONE_NEWNS)
    except PermissionError:
        call("unshare", CLONE_NEWUSER | CLONE_NEWNS)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "wb", buffering=0) as file:
                file.write(text.encode())


def _clone(source: str) -> int | None:
    flags = OPEN_TREE_CLONE | os.O_CLOEXEC | AT_RECURSIVE | AT_SYMLINK_NOFOLLOW
    try:
        return call("syscall", OPEN_TREE, AT_FDCWD, os.fsencode(source), flags)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def _attach(tree: int, path: str, attributes: int) -> None:
    if attributes:
        _restrict(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, attributes)
    if not os.path.lexists(path):
        is_folder = stat.S_ISDIR(os.fstat(tree).st_mode)
        os.makedirs(path if is_folder else os.path.dirname(path), exist_ok=True)
        if not is_folder:
            os.mknod(path)
    call("syscall", MOVE_MOUNT, tree, b"", AT_FDCWD, os.fsencode(path), MOVE_MOUNT_F_EMPTY_PATH)
    os.close(tree)


def _cover(path: str) -> bool:
    """Put an empty folder over a folder, and return True. Over anything else goes a device that cannot be opened."""
    if os.path.exists(path) and not os.path.isdir(path):
        _attach(_clone(os.devnull) or -1, path, ATTR_RDONLY | ATTR_NODEV)
        return False
    os.makedirs(path, exist_ok=True)
    call("mount", b"tmpfs", os.fsencode(path), b"tmpfs", MS_NOSUID | MS_NODEV, b"mode=755")
    return True


def _restrict(start: int, path: str, flags: int, attributes: int) -> None:
    change = struct.pack("4Q", attributes, 0, 0, 0)
    call("syscall", MOUNT_SETATTR, start, os.fsencode(path), flags, change, len(change))


def _own_terminals() -> None:
    """/dev/ptmx makes its terminals in the `pts` beside it."""
    call("mount", b"devpts", b"/dev/pts", b"devpts", MS_NOSUID, b"newinstance,ptmxmode=0666,mode=600")


def _sockets_in_sight(open_sockets: list[str]) -> set[str]:
    with open("/proc/net/unix", "rb") as table:
        bound = {os.fsdecode(line.rstrip(b"\n").split(None, 7)[-1]) for line in table}
    found = {os.path.realpath(path) for path in bound if path.startswith("/") and _is_socket(path)}
    allowed = tuple(f"{path}/" for path in open_sockets)
    return {path for path in found if not f"{path}/".startswith(allowed)}


def _is_socket(path: str) -> bool:
    try:
        return stat.S_ISSOCK(os.stat(path).st_mode)  # noqa: PTH116
    except OSError:
        return False
