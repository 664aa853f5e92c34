"""Merging and delivering, which move the user's own branches only on their word and in their name."""

from collections.abc import Sequence
from dataclasses import dataclass

from asgiref.sync import sync_to_async
from django.db.models import Max
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid, Refused
from jaw_web.live.waiting import wait_until
from jaw_web.names import clean_text
from jaw_web.phrase import Phrase, joined, loads
from jaw_web.wording import code_word
from tasks_app.engine.shipping import advance
from tasks_app.git import PANEL_BRANCHES, require_branch_name
from tasks_app.models import Delivery, Shipment, ShipmentState, Status, Task, Team
from tasks_app.state import shipments
from tasks_app.state.events import tasks_changed
from tasks_app.state.landings import has_left, is_unmerged, tasks_to_merge, unmerged_landings
from tasks_app.state.takeovers import at_the_gates_with_edits
from tasks_app.state.task_insert import existing_tasks
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces import delivery, hand_edits, pull_requests
from tasks_app.workspaces.integration import finish_interrupted_merge
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.merging import require_branch
from tasks_app.workspaces.outgoing import Built
from tasks_app.workspaces.team_branches import branches_of

QUICK_CHECK_SECONDS = 3


@dataclass(frozen=True)
class Shipped:
    branch: str
    commit: str
    task_ids: list[int]
    needed: list[int]  # those among them that nobody named
    left_out: list[int]  # unmerged tasks that a merge of everything could not take
    note: str
    url: str = ""


def request_merge(
    caller: Caller,
    team: Team,
    task_ids: Sequence[int] = (),
    *,
    target: str | None = None,
    message: str | None = None,
    last_landing: int | None = None,
) -> Shipment:
    """With no ids, all that is finished. It replaces a merge that is waiting, and goes as far as it can at once."""
    caller.require_owner(_("merge into the target branch"))
    if target and target != team.target and require_branch_name(target).startswith(PANEL_BRANCHES):
        raise Invalid(_("%(branch)s is one of the panel's own branches. Name another.") % {"branch": target})
    hand_edits.take_in_before_leaving(caller, team, task_ids)
    with git_lock(team):
        finish_interrupted_merge(branches := branches_of(team))
        if target:  # a mistyped one must not replace the merge that is waiting
            require_branch(branches, target)
        with writing():
            tasks = [_require_mergeable(task) for task in existing_tasks(team, set(task_ids)).values()]
            if message is not None:
                set_message(caller, _only_task(tasks or list(tasks_to_merge(team)[:2])), message)
            if waiting := shipments.open_merge(team):
                shipments.call_off(waiting, caller, Phrase("A newer merge has replaced it."))
            shipment = shipments.add_shipment(
                team,
                caller,
                task_ids=sorted(task.pk for task in tasks),
                last_landing=newest_landing(team) if last_landing is None else last_landing,
                branch="" if target in (None, team.target) else target,
            )
    return _started(shipment)


def request_delivery(
    caller: Caller,
    task: Task,
    *,
    branch: str | None = None,
    push: bool = False,
    pr: bool = False,
    message: str | None = None,
) -> Shipment:
    """A task that was pushed before is pushed again, to the same branch and pull request."""
    caller.require_owner(_("deliver a task"))
    hand_edits.take_in_before_leaving(caller, task.team, [task.pk])
    with writing():
        if not _is_nearly_done(task := reload_task(task)):
            delivery.require_deliverable(task)
        if message is not None:
            task = set_message(caller, task, message)
        branch = require_branch_name(branch or delivery.branch_for(task))
        if branch == task.team.target or branch.startswith(PANEL_BRANCHES):
            raise Invalid(_("A delivery needs a branch of its own. Name another."))
        earlier = Delivery.objects.filter(task=task, branch=branch).first()
        if pr or (earlier and earlier.url):
            pull_requests.require_gh()
        shipment = shipments.add_delivery(
            task,
            caller,
            last_landing=newest_landing(task.team),
            branch=branch,
            push=push or pr or bool(earlier and earlier.pushed),
            pull_request=pr,
        )
    return _started(shipment)


def call_off(caller: Caller, team: Team, shipment_id: int | None = None) -> None:
    """Without an id, the merge that is waiting. One that was refused is taken off the owner's list."""
    caller.require_owner(_("call off a merge"))
    with git_lock(team):
        finish_interrupted_merge(branches_of(team))
        with writing():
            found = shipments.open_merge(team) if shipment_id is None else team.shipments.filter(pk=shipment_id).first()
            if found is None or found.state == ShipmentState.DONE:
                raise Refused(_("No merge is waiting, so there is nothing to call off."))
            shipments.call_off(found, caller, Phrase("%(name)s called it off.", name=caller.name))


@writing()
def set_message(caller: Caller, task: Task, message: str) -> Task:
    """The message of the commit as which the task leaves. An empty one gives the author's back."""
    caller.require_owner(_("edit a commit message"))
    message = clean_text(message, what=_("commit message"), limit=limits.MESSAGE_BYTES)
    if message != (task := reload_task(task)).owners_message:
        if has_left(task):
            raise Refused(_("Task #%(id)s is merged already.") % {"id": task.pk})
        Task.objects.filter(pk=task.pk).update(owners_message=message)
        tasks_changed([task := reload_task(task)], caller, "edited", "message")
    return task


def newest_landing(team: Team) -> int:
    return unmerged_landings(team).aggregate(newest=Max("pk"))["newest"] or 0


async def outcome_of(shipment: Shipment, seconds: float) -> Shipped | None:
    """None if it is still being checked after so long. Raises if it was refused, or has to wait."""
    if shipment.state in (ShipmentState.READY, ShipmentState.CHECKING):
        at_rest = Shipment.objects.filter(pk=shipment.pk).exclude(
            state__in=(ShipmentState.READY, ShipmentState.CHECKING)
        )
        if (found := await wait_until(Team(pk=shipment.team_id).topic, at_rest.first, seconds)) is None:
            return None
        shipment = found
    return await sync_to_async(_outcome)(shipment)


def _outcome(shipment: Shipment) -> Shipped:
    if shipment.state == ShipmentState.WAITING:
        raise Refused(Phrase("%(obstacle)s The merge goes ahead by itself after that.", obstacle=shipment.detail))
    if shipment.state == ShipmentState.REFUSED:
        with writing():
            shipments.dismiss(shipment)  # the owner is about to read it
        raise Refused(joined("", shipment.detail))
    assert shipment.built
    built: Built = shipment.built
    note = loads(built["note"])
    if shipment.task_id:
        made = Delivery.objects.get(task=shipment.task_id)
        return Shipped(made.branch, made.commit, [*made.carried, made.task_id], made.carried, [], note, made.url)
    needed = sorted(set(built["task_ids"]) - set(shipment.task_ids)) if shipment.task_ids else []
    left_out = [] if shipment.task_ids else built["left_out"]
    return Shipped(shipment.target, built["commit"], built["task_ids"], needed, left_out, note)


def _started(shipment: Shipment) -> Shipment:
    advance(shipment.pk)
    shipment.refresh_from_db()
    return shipment


def _is_nearly_done(task: Task) -> bool:
    """Only the owner's edits have yet to pass the gates, and a shipment waits for those."""
    return at_the_gates_with_edits(task.team).filter(pk=task.pk).exists()


def _require_mergeable(task: Task) -> Task:
    if _is_nearly_done(task):
        return task
    values = {"id": task.pk, "root": task.root_id, "status": code_word(task.status)}
    if task.root_id:
        raise Refused(_("#%(id)s is part of #%(root)s. Merge that.") % values)
    if task.status != Status.DONE:
        raise Refused(_("Task #%(id)s is %(status)s. Only a task that is done can be merged.") % values)
    if not is_unmerged(task):
        raise Refused(_("Task #%(id)s has no change that is left to merge.") % values)
    return task


def _only_task(tasks: Sequence[Task]) -> Task:
    if len(tasks) != 1:
        raise Invalid(_("A message is for one task's commit. Name that one task."))
    return tasks[0]
