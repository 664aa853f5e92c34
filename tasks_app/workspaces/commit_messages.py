"""The message with which a task reaches the user's history. It is never what the user typed to an agent."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from textwrap import shorten

from tasks_app.git import Change
from tasks_app.models import Task, TaskKind

SUBJECT_CHARACTERS = 72
NAMED_FILES = 3
VERBS = {"added": "Add", "deleted": "Remove", "renamed": "Rename"}


def written_message(task: Task) -> str:
    """The owner's, else that of the author's own commit, else its one-line summary. Empty if there is none."""
    if message := task.owners_message or task.authors_message or summary_message(task):
        return message
    return task.title if task.kind in (TaskKind.TASK, TaskKind.SYNC) else ""


def summary_message(task: Task) -> str:
    summary = task.summary.removesuffix(".")
    if len(summary) <= SUBJECT_CHARACTERS:
        return summary
    subject = shorten(summary.partition(". ")[0], SUBJECT_CHARACTERS, placeholder="…")
    return f"{subject if len(subject) > 1 else summary[:SUBJECT_CHARACTERS]}\n\n{task.summary}"


def message_about(changes: Sequence[Change]) -> str:
    """For a change that nobody has described."""
    statuses = {change.status for change in changes}
    verb = VERBS.get(statuses.pop(), "Update") if len(statuses) == 1 else "Update"
    names = ", ".join(" ".join(PurePosixPath(change.path).name.split()) for change in changes[:NAMED_FILES])
    more = f" and {len(changes) - NAMED_FILES} more" if changes[NAMED_FILES:] else ""
    return f"{verb} {names}{more}"
