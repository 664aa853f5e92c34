"""The gates that a person or a superior decides."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, Refused
from jaw_web.names import clean_text
from jaw_web.wording import code_word
from tasks_app.actions.attachments import readable_attachments
from tasks_app.models import Gate, NoteKind, Outcome, Reason, Stage, Status, Task
from tasks_app.state import gates, permissions, takeovers
from tasks_app.state.gate_passes import GATE_OF_STAGE
from tasks_app.state.task_files import attach_to_task
from tasks_app.state.transitions import add_note, move, reload_task
from tasks_app.workspaces import hand_edits

SHORTEST_ID = 7


def approve(caller: Caller, task: Task, commit: str | None = None) -> Task:
    """`commit` is the task's `version` as the caller was shown it, so that nothing unseen is approved.

    The owner's own edits are taken in and approved with it, and the other gates then judge the whole again.
    """
    if not caller.is_owner:
        return _approve(caller, task, commit)
    with hand_edits.edits_lock(task.team):
        seen = _as_seen(caller, task, commit)
        task = hand_edits.take_in(seen, caller)
        with writing():
            if not (task := reload_task(task)).taken_over:
                return _approve(caller, task, commit)
            if task.stage != Stage.PLAN:
                return takeovers.hand_back(task, caller, approved=True)
            takeovers.let_go(task)
            return _approve_plan(caller, task)


@writing()
def _approve(caller: Caller, task: Task, commit: str | None) -> Task:
    if (task := _as_seen(caller, task, commit)).stage == Stage.PLAN:
        return _approve_plan(caller, task)
    gates.record(task, Gate.APPROVAL, Outcome.PASS, caller.name)
    return gates.advance(task, caller)


def _approve_plan(caller: Caller, task: Task) -> Task:
    gates.record(task, Gate.PLAN, Outcome.PASS, caller.name, task.plan)
    return move(task, Status.PENDING, caller, plan_approved=True, round_limit_from=task.rounds)


def _as_seen(caller: Caller, task: Task, commit: str | None) -> Task:
    task = _awaiting(caller, task)
    if commit and len(commit := commit.strip().lower()) < SHORTEST_ID:
        raise Invalid(_("Give at least %(count)s characters of the commit.") % {"count": SHORTEST_ID})
    if commit and not task.version.startswith(commit):
        raise Refused(_("Task #%(id)s has changed since you looked. Read the new change first.") % {"id": task.pk})
    return task


@writing()
def reject(caller: Caller, task: Task, reason: str, attachments: Sequence[int] = ()) -> Task:
    if (task := _awaiting(caller, task)).taken_over:
        raise Refused(_("You have taken it over. Hand it back first."))
    reason = clean_text(reason, what=_("reason"), required=True)
    files = readable_attachments(caller, attachments)
    task = gates.send_back(
        task, gates.record(task, GATE_OF_STAGE[task.stage], Outcome.FAIL, caller.name, reason), caller
    )
    if files:
        add_note(task.pk, NoteKind.REPLY, caller.name, "See the attached files.")
        attach_to_task(task, files, task.notes.last())
    return task


def _awaiting(caller: Caller, task: Task) -> Task:
    task = reload_task(task)
    if task.stage != Stage.PLAN:
        caller.require_owner(_("give or refuse the final approval"))
    permissions.require_charge(caller, task)
    if task.taken_over and caller.is_owner and takeovers.can_be_approved(task):
        return task
    if task.status != Status.BLOCKED or task.reason != Reason.APPROVAL:
        raise Refused(
            _("Task #%(id)s is %(status)s, and waits for no approval.")
            % {"id": task.pk, "status": code_word(task.status)}
        )
    if (turn := permissions.acting_turn(caller, task.team)) and turn.member_id == task.member_id:
        raise Forbidden(_("Nobody approves their own plan."))
    return task
