"""Session ids for CLIs that tell them late, or that tie a session to its folder."""

import uuid
import zlib
from contextlib import suppress
from pathlib import Path

from employees.runtimes.base import Progress, Request
from employees.runtimes.fields import storable
from employees.runtimes.files import read, write

CHOSEN_FILE = "session-id"
TAG_FILE = "folder-tag"


def choose_session(request: Request) -> str:
    """An id for a new session, where the CLI names it only on its last line, which a stopped run never prints."""
    session_id = str(uuid.uuid4())
    write(request.run_dir / CHOSEN_FILE, session_id)
    return session_id


def session_in_this_folder(request: Request) -> str:
    """The id to resume, for a CLI that would hang or work in the old folder if this were another.

    Its ids are stored with a tag of their folder. Another folder's tag stays on, so the CLI finds no such session
    and the panel starts a fresh one.
    """
    tag = f"@{zlib.crc32(bytes(request.cwd)):08x}"
    write(request.run_dir / TAG_FILE, tag)
    return request.session_id.removesuffix(tag)


def settle_session(progress: Progress, run_dir: Path) -> None:
    """Complete the id from what the two functions above left."""
    if not progress.session_id and progress.memory.get("answered"):  # before that, the session may not exist
        with suppress(ValueError):
            progress.session_id = str(uuid.UUID(read(run_dir / CHOSEN_FILE)))
    if progress.session_id and "@" not in progress.session_id:
        progress.session_id += storable(read(run_dir / TAG_FILE)[:9])
