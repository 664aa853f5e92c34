"""The states of a request to merge or deliver."""

from typing import Any

from django.db.models import QuerySet

from jaw_web.access.caller import PANEL, Caller
from jaw_web.celery import nudge
from jaw_web.live.publish import publish
from jaw_web.phrase import Phrase
from tasks_app.models import OPEN_SHIPMENT_STATES, Shipment, ShipmentState, Task, Team
from tasks_app.state.events import TASKS, needs_changed, team_changed, wake_scheduler
from tasks_app.state.turn_control import halt_turns


def open_shipments(team: Team) -> QuerySet[Shipment]:
    return Shipment.objects.filter(team=team, state__in=OPEN_SHIPMENT_STATES)


def open_merge(team: Team) -> Shipment | None:
    """A team has at most one."""
    return open_shipments(team).filter(task=None).first()


def merge_detail(team: Team) -> str:
    """Why the team's last merge waits, or was refused while nobody watched."""
    last = team.shipments.filter(task=None).last()
    return last.detail if last and (last.is_open or last.needs_owner) else ""


def add_shipment(team: Team, by: Caller, **request: Any) -> Shipment:
    """The owner may have put right what made a check fail, so failed trees are checked again."""
    team.checked_trees.filter(passed=False).delete()
    earlier = team.shipments.filter(task=request.get("task"), needs_owner=True)
    if earlier.update(needs_owner=False):
        needs_changed()
    return Shipment.objects.create(team=team, by=by.name, **request)


def add_delivery(task: Task, by: Caller, **request: Any) -> Shipment:
    for waiting in open_shipments(task.team).filter(task=task):
        call_off(waiting, by, Phrase("A newer delivery has replaced it."))
    return add_shipment(task.team, by, task=task, **request)


def merge_automatically(team: Team) -> None:
    """Everything that is ready, in addition to whatever a waiting merge was asked to take."""
    if merge := open_merge(team):
        Shipment.objects.filter(pk=merge.pk, branch="").update(task_ids=[], last_landing=None)
    wake_shipment(merge or add_shipment(team, PANEL))


def set_state(shipment: Shipment, state: ShipmentState, detail: str = "", **values: Any) -> None:
    """Nothing happens to a shipment that has ended."""
    values |= {"state": state, "detail": detail, "needs_owner": state in (ShipmentState.WAITING, ShipmentState.REFUSED)}
    if not open_shipments(shipment.team).filter(pk=shipment.pk).exclude(**values).update(**values):
        return
    publish(shipment.team.topic, {"kind": "team"})
    needs_changed()
    if state == ShipmentState.CHECKING:
        wake_scheduler(shipment.team_id)
    else:
        halt_turns(shipment.turns.all())
    if state == ShipmentState.READY:
        wake_shipment(shipment)
    elif values["needs_owner"]:
        team_changed(shipment.team, PANEL, "merge waits" if state == ShipmentState.WAITING else "refused", detail)


def call_off(shipment: Shipment, by: Caller, detail: str) -> None:
    if open_shipments(shipment.team).filter(pk=shipment.pk).update(state=ShipmentState.REFUSED, detail=detail):
        halt_turns(shipment.turns.all())
        team_changed(shipment.team, by, "called off", detail)
    dismiss(shipment)


def dismiss(shipment: Shipment) -> None:
    if Shipment.objects.filter(pk=shipment.pk, needs_owner=True).update(needs_owner=False):
        needs_changed()


def wake_shipment(shipment: Shipment) -> None:
    nudge(f"{TASKS}.ship", shipment.pk, host=shipment.team.host)
