"""Keeping what an author has left in $JAW_EVIDENCE. The panel can read more than the run, so it trusts no entry."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from jaw_web import limits
from jaw_web.db import writing
from jaw_web.file_contents import file_name, unused_name
from jaw_web.folders import is_folder
from jaw_web.names import name_key
from jaw_web.phrase import Phrase
from tasks_app.models import Evidence, Turn
from tasks_app.state.task_files import Content, own_evidence
from tasks_app.workspaces.run_files import evidence_folder, evidence_stamp

DEEPEST = 4
MOST_ENTRIES = 2000
LEFT_OUT_NAMED = 10
# A verifier's CLI would take a file of this name in one of its folders for instructions.
INSTRUCTIONS = ("agents.md", "claude.md", "gemini.md")


class LeftOut(Exception):
    """Its argument says why."""


def collect_evidence(turn: Turn, commit: str) -> None:
    """Make the task's evidence what the folder holds. It may be repeated, and reads one file at a time."""
    if not (turn.member and turn.task) or not _is_its_folder(turn, evidence_stamp(turn.member)):
        return
    before = {each.name: each.blob_id for each in own_evidence(turn.task)}
    names: set[str] = set()
    for name, found in _files(evidence_folder(turn.member)):
        names.add(name)
        if isinstance(found, str) or before.get(name) != found.digest:
            with writing():
                if _is_open(turn):
                    turn.task.evidence.filter(name=name).delete()
                    columns = {"left_out": found} if isinstance(found, str) else found.store()
                    Evidence.objects.create(task=turn.task, name=name, commit=commit, **columns)
        elif _was_rewritten(turn, name):  # the same picture, taken again of this commit
            with writing():
                if _is_open(turn):
                    turn.task.evidence.filter(name=name).update(commit=commit)
    if gone := before.keys() - names:
        with writing():
            if _is_open(turn):
                turn.task.evidence.filter(name__in=gone).delete()


def _is_its_folder(turn: Turn, stamp: Path) -> bool:
    """Not so after a restore, if the member has had other turns since the backup."""
    return stamp.is_file() and stamp.read_text() == str(turn.pk)


def _is_open(turn: Turn) -> bool:
    """Not so if it was taken from this host."""
    return Turn.objects.filter(pk=turn.pk, open=True).exists()


def _was_rewritten(turn: Turn, name: str) -> bool:
    assert turn.member
    path = evidence_folder(turn.member) / name
    return not os.path.lexists(path) or path.lstat().st_mtime_ns > evidence_stamp(turn.member).stat().st_mtime_ns


def _files(folder: Path) -> Iterator[tuple[str, Content | str]]:
    """Each file's name, with its content or the reason why it is left out."""
    taken: set[str] = set()
    kept, left_out, room = 0, 0, limits.EVIDENCE_BYTES
    for parts, parent in _entries(folder):
        name = "/".join(map(file_name, parts)) + ".txt" * (name_key(parts[-1]) in INSTRUCTIONS)
        name = unused_name(name, taken)
        taken.add(name_key(name))
        try:
            if kept == limits.EVIDENCE_FILES:
                raise LeftOut(Phrase("Not kept: a task may have %(limit)s files of evidence.", limit=kept))
            content = _read(parts[-1], parent, room)
        except LeftOut as reason:
            if (left_out := left_out + 1) <= LEFT_OUT_NAMED:
                yield name, reason.args[0]
        else:
            kept, room = kept + 1, room - len(content)
            yield name, Content(content)


def _entries(folder: Path) -> Iterator[tuple[tuple[str, ...], int]]:
    """All that is not hidden, nor a folder that is entered, each with its open folder. No link is followed."""
    if not is_folder(folder):
        return
    seen = 0
    for path, folders, files, parent in os.fwalk(folder):
        above = Path(path).relative_to(folder).parts
        entered = {name for name in folders if len(above) < DEEPEST and is_folder(Path(path, name))}
        for name in sorted({*files, *folders}):
            if (seen := seen + 1) > MOST_ENTRIES:
                return
            if name not in entered and not name.startswith("."):
                yield (*above, name), parent
        folders[:] = sorted(name for name in entered if not name.startswith("."))


def _read(name: str, parent: int, room: int) -> bytes:
    try:
        _check(os.stat(name, dir_fd=parent, follow_symlinks=False), room)
        with os.fdopen(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent), "rb") as file:
            _check(facts := os.fstat(file.fileno()), room)  # it may have been swapped since
            return file.read(facts.st_size)
    except OSError as error:
        raise LeftOut(Phrase("Not kept: it could not be read.")) from error


def _check(facts: os.stat_result, room: int) -> None:
    if stat.S_ISDIR(facts.st_mode):
        raise LeftOut(Phrase("Not kept: folders may nest %(limit)s deep.", limit=DEEPEST))
    if not stat.S_ISREG(facts.st_mode) or facts.st_nlink > 1:
        raise LeftOut(Phrase("Not kept: it is a link or a special file."))
    if facts.st_size > limits.FILE_BYTES:
        raise LeftOut(Phrase("Not kept: it is over %(limit)s MB.", limit=limits.FILE_BYTES // limits.MB))
    if facts.st_size > room:
        limit = limits.EVIDENCE_BYTES // limits.MB
        raise LeftOut(Phrase("Not kept: a task may have %(limit)s MB of evidence.", limit=limit))
