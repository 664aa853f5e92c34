"""Landlock and the other Linux calls that Python lacks.

The `landlock` package cannot scope signals, and its imports take longer than all the rest of a keeper's start.
"""

import ctypes
import errno
import os
import stat
import struct
import sys

from employees.keeper.daemon.wire import ABSTRACT_SOCKETS_VERSION, SOCKETS_VERSION, Order

assert sys.platform == "linux"

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = RULE_PATH_BENEATH = 1
PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 36, 38

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
MAKE_DEVICES, TRUNCATE, IOCTL_DEV = 1 << 6 | 1 << 11, 1 << 14, 1 << 15
MAKE_SPECIAL_FILES = 1 << 9 | 1 << 10 | 1 << 12  # sockets, pipes and links
RESOLVE_UNIX = 1 << 16
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV | RESOLVE_UNIX
RIGHTS_OF_VERSION_2 = (1 << 14) - 1  # the first with REFER, without which no file can move to another folder
SCOPE_ABSTRACT_SOCKETS, SCOPE_SIGNAL = 1, 2

CAPABILITY_VERSION_3 = 0x20080522
ORDINARY_CAPABILITIES = 0b100_1111_1011  # chown, dac_override, fowner, fsetid, kill, setgid, setuid, net_bind_service

libc = ctypes.CDLL(None, use_errno=True)


def become_subreaper() -> None:
    """Orphaned descendants become our children, however they detach themselves."""
    call("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def landlock_version() -> int:
    try:
        return call("syscall", CREATE_RULESET, 0, 0, ASK_VERSION)
    except OSError:
        return 0


def confine(order: Order) -> None:
    """Bind this process and its descendants, for good."""
    version, (reading, writing) = order.landlock, order.rules
    if version < 2:
        raise OSError(errno.EOPNOTSUPP, "Landlock needs Linux 5.19 or later")
    handled = RIGHTS_OF_VERSION_2 | (TRUNCATE if version >= 3 else 0) | (IOCTL_DEV if version >= 5 else 0)
    connecting = RESOLVE_UNIX if version >= SOCKETS_VERSION else 0  # a run's own sockets need no right
    scopes = SCOPE_SIGNAL | SCOPE_ABSTRACT_SOCKETS if version >= ABSTRACT_SOCKETS_VERSION else 0
    attributes = struct.pack("QQQ", handled | connecting, 0, scopes)
    ruleset = call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    # Tools list the folders above their own, and a right on a folder reaches all beneath it: names stay visible.
    _allow(ruleset, "/", READ_DIR)
    for rules, rights in ((reading, EXECUTE | READ_FILE), (writing, handled & ~MAKE_DEVICES)):
        closed = [path for path, allowed in rules.items() if not allowed]
        for path in rules.keys() - closed:
            for part in _all_but(path, closed):
                _allow(ruleset, part, rights)
    for path in order.sockets if connecting else ():
        _allow(ruleset, path, connecting)
    for path in order.login_folders:
        _allow(ruleset, path, handled & ~(MAKE_DEVICES | MAKE_SPECIAL_FILES))
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("syscall", RESTRICT_SELF, ruleset, 0)
    if os.geteuid() == 0:
        _drop_powers_of_root()


def _all_but(path: str, closed: list[str]) -> list[str]:
    """Landlock only allows, so a folder less some paths is the siblings along the way to each."""
    if path in closed:
        return []
    prefix = path.rstrip("/") + "/"
    beneath = [other for other in closed if other.startswith(prefix)]
    if not beneath:
        return [path]
    try:
        names = os.listdir(path)  # noqa: PTH208
    except OSError:  # a folder such as /home may be open to pass through but not to list
        names = [other.removeprefix(prefix).partition("/")[0] for other in beneath]
    return [part for name in names for part in _all_but(prefix + name, beneath)]


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return  # missing, or out of this user's reach anyway
    try:
        mode = os.fstat(descriptor).st_mode
        if not stat.S_ISLNK(mode):  # a link is judged by where it leads
            rule = struct.pack("=Qi", rights if stat.S_ISDIR(mode) else rights & FILE_RIGHTS, descriptor)
            call("syscall", ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0)
    except OSError:
        return  # some file systems take no rules; such a path stays closed
    finally:
        os.close(descriptor)


def _drop_powers_of_root() -> None:
    """With CAP_SYS_ADMIN or CAP_PERFMON, a process reads the panel's /proc/PID/environ in spite of Landlock."""
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0))
    held = ctypes.create_string_buffer(24)
    call("capget", header, held)
    kept = struct.unpack("6I", held.raw)[1] & ORDINARY_CAPABILITIES
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def call(function: str, *arguments: object) -> int:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = getattr(libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
