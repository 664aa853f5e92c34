"""The gates that a person or a superior decides."""

from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, Refused
from jaw_web.names import clean_text
from jaw_web.wording import code_word
from tasks_app.models import Gate, Outcome, Reason, Stage, Status, Task
from tasks_app.state import gates, permissions
from tasks_app.state.gate_passes import GATE_OF_STAGE
from tasks_app.state.transitions import move, reload_task

SHORTEST_ID = 7


@writing()
def approve(caller: Caller, task: Task, commit: str | None = None) -> Task:
    """`commit` is the task's `version` as the caller was shown it, so that nothing unseen is approved."""
    task = _awaiting(caller, task)
    if commit and len(commit := commit.strip().lower()) < SHORTEST_ID:
        raise Invalid(_("Give at least %(count)s characters of the commit.") % {"count": SHORTEST_ID})
    if commit and not task.version.startswith(commit):
        raise Refused(_("Task #%(id)s has changed since you looked. Read the new change first.") % {"id": task.pk})
    if task.stage == Stage.PLAN:
        gates.record(task, Gate.PLAN, Outcome.PASS, caller.name, task.plan)
        return move(task, Status.PENDING, caller, plan_approved=True, round_limit_from=task.rounds)
    gates.record(task, Gate.APPROVAL, Outcome.PASS, caller.name)
    return gates.advance(task, caller)


@writing()
def reject(caller: Caller, task: Task, reason: str) -> Task:
    task = _awaiting(caller, task)
    reason = clean_text(reason, what=_("reason"), required=True)
    return gates.send_back(
        task, gates.record(task, GATE_OF_STAGE[task.stage], Outcome.FAIL, caller.name, reason), caller
    )


def _awaiting(caller: Caller, task: Task) -> Task:
    task = reload_task(task)
    if task.stage != Stage.PLAN:
        caller.require_owner(_("give or refuse the final approval"))
    permissions.require_charge(caller, task)
    if task.status != Status.BLOCKED or task.reason != Reason.APPROVAL:
        raise Refused(
            _("Task #%(id)s is %(status)s, and waits for no approval.")
            % {"id": task.pk, "status": code_word(task.status)}
        )
    if (turn := permissions.acting_turn(caller, task.team)) and turn.member_id == task.member_id:
        raise Forbidden(_("Nobody approves their own plan."))
    return task
