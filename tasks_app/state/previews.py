"""Which tasks can be previewed, and when a preview is over."""

from datetime import datetime

from django.conf import settings

from jaw_web.phrase import Phrase
from tasks_app.models import Reason, Status, Task, TeamState
from tasks_app.state.landings import has_left


def why_no_preview(task: Task) -> str:
    """Empty if it can have one."""
    if settings.JAW_CLUSTER:
        return Phrase(
            "Previews do not work in a cluster, since the panel has no way to a worker's ports. "
            "Fetch the branch %(branch)s, and run it on your machine.",
            branch=task.branch,
        )
    if not task.team.preview:
        return Phrase("The team %(team)s has no preview command.", team=task.team)
    if task.team.state == TeamState.SHUT_DOWN:
        return Phrase("The team %(team)s is shut down.", team=task.team)
    if task.is_contest:
        return Phrase("Each attempt at #%(id)s has a preview of its own. Choose one of them.", id=task.pk)
    if task.reason == Reason.WON:
        return Phrase("It was picked, and goes on as #%(id)s.", id=task.contest_id)
    if task.status == Status.CANCELLED:
        return Phrase("Task #%(id)s was cancelled.", id=task.pk)
    if has_left(task):
        return Phrase("Task #%(id)s is merged into %(target)s.", id=task.pk, target=task.team.target)
    if not task.commit:
        return Phrase("Task #%(id)s has no commit to preview yet.", id=task.pk)
    return ""


def why_preview_ends(task: Task, asked_at: datetime) -> str:
    """A preview ends with its task, unless it was asked for after that end."""
    if objection := why_no_preview(task):
        return objection
    if task.is_finished and task.finished_at and task.finished_at > asked_at:
        return Phrase("Task #%(id)s has ended. You can preview it again until it is merged.", id=task.pk)
    return ""
