"""The gates that a person or a superior decides, and taking a finished task back."""

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Refused
from jaw_web.names import clean_text
from jaw_web.wording import code_word
from tasks_app.models import FINISHED, Gate, Outcome, Reason, Stage, Status, Task, TaskKind
from tasks_app.state import gates, permissions
from tasks_app.state.task_insert import add_task
from tasks_app.state.transitions import move, reload_task
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.team_branches import branches_of

REVERT_PRIORITY = 1000


@writing()
def approve(caller: Caller, task: Task, commit: str | None = None) -> Task:
    """`commit` is the one that the caller was shown, so that a stale button approves nothing unseen."""
    task = _awaiting(caller, task)
    if commit and task.stage == Stage.APPROVAL and not task.commit.startswith(commit):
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
        task, gates.record(task, gates.GATE_OF_STAGE[task.stage], Outcome.FAIL, caller.name, reason), caller
    )


def revert(caller: Caller, task: Task) -> Task:
    """A task of its own, so that what remains is checked before it lands, and a conflict gets an author."""
    caller.require_owner(_("revert a task"))
    task = reload_task(task)
    _require_revertible(task)
    branches = branches_of(task.team)
    with git_lock(task.team):
        repository, base = branches.repository, branches.require(task.team.integration)
    undone = repository.merge(base, task.candidate_onto, base=task.candidate)
    title = f"Revert #{task.pk}: {task.title}"[:500]
    commit = repository.commit_tree(undone.tree, [base], title)
    branches.pin_commit(commit)
    with writing():
        _require_revertible(reload_task(task))
        reverting = add_task(
            caller,
            task.team,
            task.member if task.member and not task.member.removed else None,
            TaskKind.REVERT,
            title=title,
            description=f"Take back the change of #{task.pk} (commit {task.candidate}), and keep all later work.",
            follows=task,
            priority=REVERT_PRIORITY,
            base=base,
            commit=commit,
            started_at=timezone.now(),
        )
        if not undone.conflicts:
            gates.submit(reverting, caller, result=f"Reverted #{task.pk}.")
    return reverting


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


def _require_revertible(task: Task) -> None:
    values = {"id": task.pk, "root": task.root_id}
    if task.root_id:
        raise Refused(_("#%(id)s landed as part of #%(root)s. Revert that.") % values)
    if task.status != Status.DONE or not task.candidate or task.kind == TaskKind.SYNC:
        raise Refused(_("Task #%(id)s has merged nothing that could be taken back.") % values)
    reverts = task.follow_ups.filter(kind=TaskKind.REVERT)
    if reverts.filter(status=Status.DONE).exists() or reverts.exclude(status__in=FINISHED).exists():
        raise Refused(_("Task #%(id)s is already being reverted, or has been.") % values)
