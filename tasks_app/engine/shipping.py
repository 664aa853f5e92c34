"""Taking a merge or a delivery one step further. The step follows from the rows and git, so it can be repeated."""

import logging
from collections.abc import Collection

from employees.models import INTERRUPTED, RunStatus
from jaw_web import limits
from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase, joined
from jaw_web.shortages import is_transient
from tasks_app.engine import check_results, gate_results
from tasks_app.engine.failures import crash_why
from tasks_app.engine.pull_request_watch import look_before
from tasks_app.git import InTheWay, Moved, Unreachable
from tasks_app.models import Shipment, ShipmentState, Status, Turn
from tasks_app.state.dependencies import listed
from tasks_app.state.shipments import set_state
from tasks_app.state.takeovers import at_the_gates_with_edits
from tasks_app.workspaces import delivery, hand_edits, merging
from tasks_app.workspaces.locks import git_lock, shipment_lock
from tasks_app.workspaces.outgoing import LookWanted
from tasks_app.workspaces.selection import CheckWanted
from tasks_app.workspaces.target_sync import TargetConflict
from tasks_app.workspaces.team_branches import branches_of

logger = logging.getLogger(__name__)


def advance(shipment_id: int) -> None:
    with shipment_lock(shipment_id):
        due = Shipment.objects.filter(pk=shipment_id, state__in=(ShipmentState.READY, ShipmentState.WAITING))
        if (shipment := due.select_related("team", "task").first()) is None:
            return
        try:
            _ship(shipment, looking_at=_named(shipment))
        except (InTheWay, Moved, TargetConflict, Unreachable) as obstacle:
            waits = shipment.task is None and shipment.target == shipment.team.target
            _set_state(shipment, ShipmentState.WAITING if waits else ShipmentState.REFUSED, str(obstacle))
        except Refused as refusal:
            if is_transient(refusal):
                raise  # the reconciler comes back to it
            _set_state(shipment, ShipmentState.REFUSED, str(refusal))
        except Exception as error:
            if is_transient(error):
                raise
            logger.exception("Could not advance shipment %s", shipment_id)
            _set_state(shipment, ShipmentState.REFUSED, crash_why(error).detail)


def check_ended(turn: Turn, failure: Exception | None, tree: str) -> None:
    """Call as the turn closes. Like every gate it fails closed: with no answer from the check, nothing leaves."""
    assert turn.shipment
    shipment, run = turn.shipment, turn.run or turn.setup
    if turn.halted:
        if shipment.commit_to_check == turn.commit and shipment.state == ShipmentState.CHECKING:
            set_state(shipment, ShipmentState.REFUSED, Phrase("The check was stopped, so nothing has left."))
    elif turn.run and not failure and check_results.is_an_answer(turn.run):
        check_results.record_checked_tree(turn, tree, turn.run)
        set_state(shipment, ShipmentState.READY)
    elif not failure and (run is None or run.trouble == INTERRUPTED or run.status == RunStatus.FINISHED):
        if shipment.turns.filter(commit=turn.commit).count() > limits.RETRIES:
            _could_not_check(shipment, run.error if run else "", "")
    elif failure:
        _could_not_check(shipment, str(failure), "")
    elif run:
        _could_not_check(shipment, run.error, gate_results.output_of(run))


def _could_not_check(shipment: Shipment, problem: str, output: str) -> None:
    text = Phrase("Could not verify, so nothing was merged. %(problem)s", problem=problem)
    set_state(shipment, ShipmentState.REFUSED, joined("\n\n", text, output[-600:]))


def _ship(shipment: Shipment, *, looking_at: Collection[int]) -> None:
    """A look for edits by hand costs a snapshot of a worktree. So it is for the named tasks, until others must go."""
    branches = branches_of(shipment.team)
    unlooked = hand_edits.hold_back_edited(shipment.team, looking_at)
    if shipment.by != PANEL.name and _waits_for_edits(shipment):
        return  # the reconciler comes back to it
    look_before(shipment)
    try:
        if shipment.task:
            delivery.deliver(branches, shipment, unlooked)
        else:
            with git_lock(shipment.team):
                merging.merge(branches, shipment, unlooked)
    except LookWanted:
        _ship(shipment, looking_at=())
    except CheckWanted as wanted:
        parent = branches.require(shipment.team.target)  # so that the check sees a history, as it does for a task
        commit = branches.repository.commit_tree(wanted.tree, [parent], "The files that are about to leave")
        branches.pin_commit(commit)
        detail = Phrase("These exact files have not been checked yet, so the check runs first.")
        _set_state(shipment, ShipmentState.CHECKING, detail, commit_to_check=commit)


def _named(shipment: Shipment) -> list[int]:
    """Empty for a merge of all that is finished."""
    return [shipment.task_id] if shipment.task_id else shipment.task_ids


def _waits_for_edits(shipment: Shipment) -> bool:
    """The owner's edits pass the gates first. If those of a task that they named do not, nothing leaves."""
    named = _named(shipment)
    judged = at_the_gates_with_edits(shipment.team)
    if ids := list((judged.filter(pk__in=named) if named else judged).values_list("pk", flat=True)):
        text = Phrase("Your edits to %(tasks)s go through the gates first.", tasks=listed(ids))
        _set_state(shipment, ShipmentState.READY, text)
        return True
    edited = shipment.team.tasks.filter(pk__in=named).exclude(hand_commit="")
    if undone := edited.exclude(status=Status.DONE).first():
        raise Refused(Phrase("#%(id)s has not passed its gates with your edits, so nothing has left.", id=undone.pk))
    return False


_set_state = writing()(set_state)
