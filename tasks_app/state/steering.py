"""Replies on their way to a run that is under way.

A reply stays untold until the run's CLI has acknowledged it, or the next run's prompt holds it. So whatever fails in
between, it is offered again.
"""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from employees.models import RunStatus
from employees.runs.actions import request_stop
from tasks_app.models import AUTHORING, Note, Task, Turn
from tasks_app.state.events import card_changed
from tasks_app.state.messages import hand_over, untold
from tasks_app.state.turn_control import wake_turn

_WAITING = Q(kind__in=Note.REPLIES, told=False)


def waiting_replies(turn: Turn) -> QuerySet[Note]:
    return Note.objects.filter(_WAITING, task=turn.task_id)


def turns_to_steer() -> QuerySet[Turn]:
    """Those whose author is at work, and has yet to hear a reply."""
    at_work = Turn.objects.filter(open=True, halted=False, purpose__in=AUTHORING, run__status=RunStatus.RUNNING)
    return at_work.filter(Exists(Note.objects.filter(_WAITING, task=OuterRef("task")))).order_by()


def steer(task: Task) -> None:
    """A turn that has no run yet needs no word: the reply will be in its prompt, or be noticed at its first step."""
    for turn in turns_to_steer().filter(task=task):
        wake_turn(turn)


def interrupt(turn: Turn) -> None:
    """Stop the run, so that its session can be resumed with the replies."""
    if turn.run and turns_to_steer().filter(pk=turn.pk, steered=False).update(steered=True):
        request_stop(turn.run)


def acknowledge(turn: Turn, note_ids: Sequence[int]) -> None:
    if turn.task and (notes := list(waiting_replies(turn).filter(pk__in=note_ids))):
        hand_over(turn, [], notes)
        card_changed(turn.task)


def was_interrupted(turn: Turn) -> bool:
    """False if its run came to its own end first."""
    return turn.steered and turn.run is not None and turn.run.status == RunStatus.STOPPED


def notes_for_a_tool(turn: Turn) -> QuerySet[Note]:
    """Those that may ride along on a tool's answer: not the replies that reach the run in another way."""
    has_its_own_way = Q(steered=True) | Q(run__progress__listening=True)
    notes = untold(turn.task_id)
    return notes.exclude(kind__in=Note.REPLIES) if Turn.objects.filter(has_its_own_way, pk=turn.pk).exists() else notes
