"""Whom the pages offer as a task's author."""

from collections import Counter
from collections.abc import Sequence

from tasks_app.models import Member


def possible_authors(members: Sequence[Member]) -> list[Member]:
    """Nobody judges their own work, so the task of a gate's only reviewer would be stuck there."""
    reviewers = Counter(member.gate for member in members if not member.is_external)
    return [member for member in members if not member.gate or member.is_external or reviewers[member.gate] > 1]
