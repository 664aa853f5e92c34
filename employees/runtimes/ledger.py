"""Usage read from a CLI's own session file, for those whose output tells it only at the end."""

import glob
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from employees.runtimes import events
from employees.runtimes.base import Progress
from employees.runtimes.fields import Fields
from jaw_web.limits import MB

BYTES_AT_A_TIME = 4 * MB


def open_ledger(folder: Path, pattern: str, session_id: str = "") -> dict[str, Any]:
    """A launch's `memory`. In the glob `pattern`, {id} is the session's id: the one given, else the one to be told."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    where = {"folder": str(folder), "pattern": pattern, "id": session_id, "file": "", "offset": 0}
    return {"ledger": where | {"after": now, "input": 0, "output": 0}}


def read_ledger(progress: Progress, tokens_of: Callable[[Fields], tuple[int, int]]) -> bool:
    """Count the requests that are new in the file. True if there were any."""
    before = progress.input_tokens, progress.output_tokens
    if ledger := progress.memory.get("ledger"):
        for line in _new_lines(ledger, ledger["id"] or progress.session_id):
            entry = Fields.loads(line.decode(errors="replace")) if b"oken" in line else Fields()
            sent, received = tokens_of(entry)
            # The file also holds the session's earlier runs, and Gemini writes a message again when it changes.
            if sent and (written_at := entry["timestamp"].text[:30]) > ledger["after"]:
                ledger.update(after=written_at, input=ledger["input"] + sent, output=ledger["output"] + received)
        events.set_run_tokens(progress, ledger["input"], ledger["output"])
    return (progress.input_tokens, progress.output_tokens) != before


def _new_lines(ledger: dict[str, Any], session_id: str) -> list[bytes]:
    with suppress(OSError, ValueError):
        if session_id and not ledger["file"]:
            found = Path(ledger["folder"]).glob(ledger["pattern"].format(id=glob.escape(session_id)))
            ledger["file"] = str(max(found, key=lambda file: file.stat().st_mtime, default=""))
        if (file := Path(ledger["file"])).is_file():
            with file.open("rb") as stream:
                stream.seek(ledger["offset"])
                chunk = stream.read(BYTES_AT_A_TIME)
            used = chunk.rfind(b"\n") + 1 or (len(chunk) if len(chunk) == BYTES_AT_A_TIME else 0)
            ledger["offset"] += used
            return chunk[:used].splitlines()
    return []
