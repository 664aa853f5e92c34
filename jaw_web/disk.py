"""Room on the data folder's disk. A reserve is drawn on when it fills, so that the database can still be written."""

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
    """The reserve's room never counts as free, however much of it has been given up."""
    return _free() + _held() < RESERVE_BYTES + FULL_BELOW_BYTES


def draw_on_reserve() -> None:
    """A little at a time, since whatever filled the disk may take that too."""
    if _free() < FULL_BELOW_BYTES and (held := _held()):
        os.truncate(_reserve(), max(held - FULL_BELOW_BYTES, 0))


def tend_reserve() -> None:
    if is_full():
        draw_on_reserve()
    elif missing := max(RESERVE_BYTES - _held(), 0):
        with suppress(OSError), _reserve().open("ab") as reserve:  # a part of it is better than none
            reserve.write(os.urandom(missing))  # zeros would take no room on a compressing disk


def _free() -> int:
    return shutil.disk_usage(settings.JAW_HOME).free


def _held() -> int:
    with suppress(FileNotFoundError):
        return _reserve().stat().st_size
    return 0


def _reserve() -> Path:
    return Path(settings.JAW_HOME) / RESERVE_FILE
