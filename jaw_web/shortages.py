"""Telling an error that the machine has caused, by running out of something, from one that the work has."""

import errno
import os
import sqlite3

from jaw_web.db import is_outage


def is_shortage(error: BaseException | str) -> bool:
    """Whether the machine is out of processes, memory or descriptors for now. Git and keepers say so only in words."""
    codes = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
    return any(words in str(error) for words in (*map(os.strerror, codes), "can't start new thread"))


def is_transient(error: BaseException) -> bool:
    """Whether the machine is at fault and not the work, so that the same step is worth taking again."""
    return is_outage(error) or is_shortage(error) or is_disk_full(error)


def is_disk_full(error: BaseException | None) -> bool:
    """Whether a full disk is behind this error, from a file, from git or from either database."""
    while error is not None:
        if (
            getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            or any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
            or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            or getattr(error, "sqlstate", None) == "53100"
        ):
            return True
        error = error.__cause__
    return False
