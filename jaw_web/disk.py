"""Room on the data folder's disk. A reserve is given up when it fills, so that the database can still be written."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from jaw_web import limits

RESERVE_FILE = "reserve"
RESERVE_BYTES = 8 * limits.MB  # twice what SQLite's log grows to between checkpoints
FULL_BELOW_BYTES = limits.MB


def is_full() -> bool:
    """The reserve's room never counts as free, whether or not it has been given up."""
    held = 0
    with suppress(FileNotFoundError):
        held = _reserve().stat().st_size
    return shutil.disk_usage(settings.JAW_HOME).free + held < RESERVE_BYTES + FULL_BELOW_BYTES


def release_reserve_if_full() -> None:
    if is_full():
        _reserve().unlink(missing_ok=True)


def tend_reserve() -> None:
    release_reserve_if_full()
    if not (_reserve().exists() or is_full()):
        with suppress(OSError):  # a part of it is better than none
            _reserve().write_bytes(os.urandom(RESERVE_BYTES))  # zeros would take no room on a compressing disk


def _reserve() -> Path:
    return Path(settings.JAW_HOME) / RESERVE_FILE
