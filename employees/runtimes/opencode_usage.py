"""opencode's usage. Its output has the main session's, and only its database has that of sub-agents."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from employees.runtimes import events
from employees.runtimes.base import Progress
from employees.runtimes.fields import Fields

SUB_AGENTS_MESSAGES = """
    SELECT data FROM message
    WHERE session_id IN (SELECT id FROM session WHERE parent_id IS NOT NULL) AND time_created >= ?
"""
MOST_STEPS = 1_000_000  # of SQLite's machine: the run can write the database, and must not stall the panel with it


def open_database(file: Path) -> dict[str, Any]:
    """A launch's `memory`."""
    return {"database": {"file": str(file), "since": int(time.time() * 1000), "counted": [0, 0, 0.0]}}


def count_step(progress: Progress, step: Fields) -> None:
    events.add_usage(progress, *_tokens(step), step["cost"].number)


def read_database(progress: Progress) -> bool:
    """Add what sub-agents have spent since the last look. True if there was any."""
    if not (database := progress.memory.get("database")):
        return False
    messages = _messages(Path(database["file"]), database["since"])
    tokens = [_tokens(message) for message in messages]
    sent, received = sum(pair[0] for pair in tokens), sum(pair[1] for pair in tokens)
    cost = sum(message["cost"].number or 0 for message in messages)
    before = database["counted"]
    if sent <= before[0]:
        return False
    events.add_usage(progress, sent - before[0], max(0, received - before[1]), max(0, cost - before[2]))
    database["counted"] = [sent, received, cost]
    return True


def _tokens(spender: Fields) -> tuple[int, int]:
    tokens = spender["tokens"]
    sent = tokens["input"].count + tokens["cache"]["read"].count + tokens["cache"]["write"].count
    return sent, tokens["output"].count + tokens["reasoning"].count


def _messages(file: Path, since: int) -> list[Fields]:
    with suppress(sqlite3.Error, OSError):
        if file.is_file() and not file.is_symlink():
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=0)) as connection:
                connection.set_progress_handler(lambda: 1, MOST_STEPS)
                return [Fields.loads(str(data)) for (data,) in connection.execute(SUB_AGENTS_MESSAGES, (since,))]
    return []
