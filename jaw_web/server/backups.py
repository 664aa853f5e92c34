"""Copies of the SQLite database. They are consistent even when taken while the panel runs."""

import os
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection

from jaw_web.errors import Refused

AUTOMATIC_COPIES_KEPT = 5


def database_path() -> Path:
    return Path(str(settings.DATABASES["default"]["NAME"]))


def restored_mark() -> Path:
    """It exists from a restore until the next start has compared the rows with git."""
    return Path(settings.JAW_HOME) / "restored"


def back_up(target: Path | None) -> Path:
    if connection.vendor != "sqlite":
        raise Refused("The database is PostgreSQL (JAW_DATABASE_URL is set). Back it up with pg_dump.")
    if not database_path().exists():
        raise Refused(f"There is no database in {settings.JAW_HOME}. Check JAW_HOME.")
    target = target or _dated_path("backup")
    if target.exists():
        raise Refused(f"{target} exists already. Name a new file.")
    copy(database_path(), target)
    return target


def keep_copy(occasion: str) -> Path:
    """An automatic backup, of which only the latest few stay."""
    target = back_up(_dated_path(occasion))
    for old in sorted(target.parent.glob(f"{occasion}-*.sqlite3"))[:-AUTOMATIC_COPIES_KEPT]:
        old.unlink()
    return target


def copy(source: Path, target: Path) -> None:
    """Write a single-file copy that appears whole or not at all."""
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(draft)) as duplicate:
            original.backup(duplicate)
            duplicate.execute("PRAGMA journal_mode=DELETE")
        draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        draft.unlink(missing_ok=True)
        raise Refused(f"Could not copy {source} to {target}: {error}. Check both paths and the free space.") from error


def _dated_path(name: str) -> Path:
    folder = settings.JAW_HOME / "backups"
    folder.mkdir(exist_ok=True)
    return folder / f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}.sqlite3"
