"""Keeping the rows of batches true as their tasks come and go."""

from collections.abc import Collection

from jaw_web import prepared
from tasks_app.models import CHECKING, Batch, Purpose, ShipmentState, Team, Turn
from tasks_app.state.shipments import set_state
from tasks_app.state.turn_control import halt_turns


def clear_of_suspicion(team_id: int, task_ids: Collection[int]) -> None:
    """These are not why their batches failed."""
    for batch in prepared.rows(lambda team: Batch.objects.filter(team=team).exclude(failure=""), team_id):
        _remove(batch, task_ids)


def withdraw(team_id: int, task_ids: Collection[int]) -> None:
    """These have left their gate, or were handed in anew. Any of them may be why its batch failed."""
    for batch in prepared.rows(lambda team: Batch.objects.filter(team=team), team_id):
        if set(batch.suspects).isdisjoint(task_ids):
            continue
        if batch.failure:
            batch.delete()
        elif not _remove(batch, task_ids) or batch.turn.purpose == Purpose.MERGE_CHECK:  # that tree will never land
            halt_turns(Turn.objects.filter(pk=batch.turn_id))


def forget_checks(team: Team) -> None:
    """The check has changed. What the old one has said counts for nothing, nor does what it is about to say."""
    team.checked_trees.all().delete()
    team.batches.all().delete()
    halt_turns(team.turns.filter(purpose__in=CHECKING))
    for shipment in team.shipments.filter(state=ShipmentState.CHECKING):
        set_state(shipment, ShipmentState.READY)


def _remove(batch: Batch, task_ids: Collection[int]) -> bool:
    """False if that leaves the batch without a task, and so deletes it."""
    left = [each for each in batch.suspects if each not in task_ids]
    if not left:
        batch.delete()
    elif left != batch.suspects:
        Batch.objects.filter(pk=batch.pk).update(suspects=left)
    return bool(left)
