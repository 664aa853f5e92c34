"""Telling leaders of subtasks that can never start, so that no goal sleeps for ever."""

from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from tasks_app.models import ON_ITS_WAY, NoteKind, Reason, Status, Task
from tasks_app.state.transitions import add_note
from tasks_app.state.wait_reasons import WaitReasons

FOR_THE_OWNER = (Reason.PAUSED, Reason.BUDGET)


def report_stuck_subtasks(parent: Task) -> None:
    """Once for each subtask and cause."""
    reasons = WaitReasons(parent.team)
    for subtask in parent.subtasks.filter(status=Status.PENDING):
        reason, detail = reasons.why(subtask)
        text = f"{subtask} cannot start. {detail}"
        if reason not in (*ON_ITS_WAY, *FOR_THE_OWNER) and not parent.notes.filter(text=text).exists():
            with writing():
                add_note(parent.pk, NoteKind.SUBTASK, PANEL.name, text, about=subtask)


def wake_leaders_of_stuck_subtasks() -> None:
    sleeping = Task.objects.filter(status=Status.BLOCKED, reason=Reason.SUBTASKS, member__isnull=False)
    for parent in sleeping.filter(subtasks__status=Status.PENDING).distinct().select_related("team"):
        report_stuck_subtasks(parent)
