"""What the panel's own commits say about tasks. After a restore, that is all there is to tell what happened."""

import re
from collections.abc import Sequence

from tasks_app.models import Task, TaskKind

LANDED = re.compile(r"\n(?:Jaw-Reverts: (?P<reverts>\d+)\n)?Jaw-Task: (?P<task>\d+)\Z")
REVERT_BEGUN = re.compile(r"\nJaw-Reverts: (?P<reverts>\d+)\Z")
DISCARDED = re.compile(r"Discard #(?P<task>\d+)(?:\n\nJaw-Reworks: (?P<reworks>[\d ]+))?")


def for_landing(task: Task, message: str) -> str:
    reverts = f"Jaw-Reverts: {task.follows_id}\n" if task.kind == TaskKind.REVERT and task.follows_id else ""
    return f"{message}\n\n{reverts}Jaw-Task: {task.pk}"


def for_revert_of(task: Task, message: str) -> str:
    return f"{message}\n\nJaw-Reverts: {task.pk}"


def for_discard(task: Task, entangled: Sequence[int]) -> str:
    return f"Discard #{task.pk}" + (f"\n\nJaw-Reworks: {' '.join(map(str, entangled))}" if entangled else "")


def for_all_rounds(task: Task) -> str:
    """Of the commit whose second parent is the base of the task's whole change."""
    return f"All of #{task.pk}"
