"""A task whose work is partly left out of its change goes on only when the owner agrees."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from jaw_web import prepared
from jaw_web.access.caller import PANEL, Caller
from jaw_web.phrase import Phrase, joined
from tasks_app.models import Note, NoteKind, Reason, Task, Why
from tasks_app.state import gates
from tasks_app.state.transitions import add_note

HELD_BACK = (
    "These are in your worktree, but were kept out of your change. Delete them or have git ignore them. "
    "If the task needs them, leave them and say why: the owner will be asked."
)


def tell_the_author(task: Task, held_back: Sequence[str]) -> None:
    add_note(task.pk, NoteKind.NOTICE, PANEL.name, "\n- ".join([HELD_BACK, *held_back]), reason=Reason.LEFT_OUT)


def author_was_told(task: Task) -> bool:
    return task.notes.filter(reason=Reason.LEFT_OUT, urgent=True, told=True).exists()


def note_losses(task: Task, lines: Iterable[str]) -> None:
    """They are remembered, since the task may be handed in by a later run, whose worktree shows no trace of them."""
    for text in lines:
        Note.objects.get_or_create(
            task=task, kind=NoteKind.NOTICE, by=PANEL.name, text=text, reason=Reason.LEFT_OUT, urgent=False, told=True
        )


def hand_in(
    task: Task, by: Caller = PANEL, *, held_back: Sequence[str] = (), lost: Sequence[str] = (), **changes: Any
) -> Task:
    """Submit an author's work, or block it if this run or an earlier one left something out unknown to the owner."""
    earlier = prepared.rows(_losses, task)
    unseen = [note.text for note in earlier if not task.submitted_at or note.created_at > task.submitted_at]
    if not (lines := dict.fromkeys([*held_back, *lost, *unseen])):
        return gates.submit(task, by, **changes)
    text = Phrase("Part of the work is left out of the change. Retry goes on without it.")
    how = Phrase("To include it, allow links and bulk in the team's settings, and then reply.") if held_back else ""
    why = Why(Reason.LEFT_OUT, joined("\n\n", joined(" ", text, how), *lines))
    return gates.submit_if_the_owner_agrees(task, why, **changes)


def _losses(task: Task) -> QuerySet[Note]:
    return Note.objects.filter(task=task, reason=Reason.LEFT_OUT, urgent=False)
