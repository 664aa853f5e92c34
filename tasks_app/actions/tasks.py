"""What people and leaders do to a task on the board."""

from django.utils.translation import gettext as _

from employees.models import Run
from employees.runs.actions import account_of, unpark_account
from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from jaw_web.wording import code_word, translated
from tasks_app.actions import approvals, task_revert
from tasks_app.models import AUTHORING, Note, NoteKind, Reason, Stage, Status, Task, Team, Turn, Why
from tasks_app.state import batches, gates, permissions
from tasks_app.state.attempts import still_wanted
from tasks_app.state.check_plan import waiting_for_green
from tasks_app.state.events import needs_changed, tasks_changed, team_changed
from tasks_app.state.landings import is_unmerged
from tasks_app.state.messages import count_wake
from tasks_app.state.transitions import move, put_back, reload_task
from tasks_app.state.turn_control import halt_turns

NOT_FOR_RETRY = (
    *(Reason.DEPENDENCY, Reason.DEPENDENCY_FAILED, Reason.APPROVAL, Reason.BUDGET, Reason.TAKEN_OVER),
    *(Reason.ATTEMPTS, Reason.PICK, Reason.PASSED, Reason.WON, Reason.LOST),
)


@writing()
def retry(caller: Caller, task: Task) -> Task:
    """Go on from the task's branch; where a gate could not judge, run that gate again."""
    permissions.require_charge(caller, task := reload_task(task))
    if task.reason in NOT_FOR_RETRY:
        raise Refused(_("Retrying would not move #%(id)s. %(why)s") % {"id": task.pk, "why": translated(task.detail)})
    if task.status in (Status.IN_PROGRESS, Status.REVIEW, Status.DONE):
        raise Refused(
            _("Task #%(id)s is %(status)s, so there is nothing to retry. Reply to it to ask for more.")
            % {"id": task.pk, "status": code_word(task.status)}
        )
    require_may_restart(caller, task)
    if task.is_contest and task.is_finished:
        for attempt in still_wanted(task):
            retry(caller, attempt)
        return reload_task(task)
    if task.reason == Reason.LEFT_OUT:
        caller.require_owner(_("leave out part of a task's work"))
    if caller.is_owner and task.reason == Reason.QUOTA and task.member:
        unpark_account(account_of(task.member.profile))
    if task.team.members.exclude(trouble="").update(trouble="", trouble_reason=""):
        team_changed(task.team, caller, "members back on duty")
    if task.reason == Reason.SUBTASKS:
        Note.objects.create(task=task, kind=NoteKind.NOTICE, by=caller.name, text="Look at how your subtasks stand.")
    if task.reason == Reason.CHECK_RED:  # they all wait for the same thing
        batches.stop_waiting_for_green(list(waiting_for_green(task.team).exclude(pk=task.pk)), caller)
    return gates.resume(task, caller, deed="retried", round_limit_from=task.rounds, **gates.FRESH_START)


def cancel(caller: Caller, task: Task) -> Task:
    """A task that was reopened has an earlier round on the integration branch, which is discarded with it."""
    permissions.require_charge(caller, task := reload_task(task))
    if task.status == Status.DONE:
        raise Refused(_("Task #%(id)s is done. Revert it to take its change back.") % {"id": task.pk})
    if task.status != Status.CANCELLED and is_unmerged(task):
        return task_revert.revert(caller, task)
    with writing():
        task = reload_task(task)
        return task if task.status == Status.CANCELLED else move(task, Status.CANCELLED, caller)


@writing()
def dismiss(caller: Caller, task: Task) -> Task:
    """Take a task off the list of what needs the owner, and leave it as it is."""
    caller.require_owner(_("dismiss a task"))
    Task.objects.filter(pk=task.pk).update(needs_owner=False)
    tasks_changed([task := reload_task(task)], caller, "dismissed")
    needs_changed()
    return task


@writing()
def stop_run(caller: Caller, run: Run) -> Task | None:
    """End a run now. Its files are kept, and Retry goes on from them."""
    caller.require_owner(_("stop a run"))
    turns = Turn.objects.filter(run=run) | Turn.objects.filter(setup=run)
    turn = turns.filter(open=True).first()
    if turn is None:
        raise Refused(_("Run %(id)s has already ended.") % {"id": run.pk})
    turns.update(stopped=True)
    why = Why(Reason.STOPPED, Phrase("%(name)s stopped the run. Its work is kept; Retry goes on.", name=caller.name))
    if turn.task is None or turn.halted:
        for task in [] if turn.halted else batches.tasks_waiting_on(turn):  # else the check would start again at once
            move(task, Status.BLOCKED, caller, why)
        halt_turns(turns)
        team_changed(turn.team, caller, "run stopped", run.agent)
        return turn.task
    return move(reload_task(turn.task), Status.FAILED if turn.purpose in AUTHORING else Status.BLOCKED, caller, why)


def drag(caller: Caller, task: Task, status: str, commit: str | None = None) -> Task:
    """A move by hand between columns. Unlike an override, it skips no gate. A move to Done approves `commit`."""
    caller.require_owner(_("move a card"))
    if status == Status.DONE and (task := reload_task(task)).stage == Stage.APPROVAL:
        return approvals.approve(caller, task, commit)
    return cancel(caller, task) if status == Status.CANCELLED else _drag(caller, task, status)


@writing()
def _drag(caller: Caller, task: Task, status: str) -> Task:
    task = reload_task(task)
    if status == task.status:
        return task
    match status:
        case _ if task.taken_over:
            raise Refused(_("You have taken it over. Hand it back first."))
        case _ if task.status == Status.DONE:
            raise Refused(_("A finished task stays done. Reply to it to ask for more, or revert it."))
        case Status.PENDING if task.status == Status.IN_PROGRESS:
            return put_back(task, caller, deed="released")
        case Status.PENDING if task.status == Status.REVIEW:
            raise Refused(_("It is with its gates. Reply to it to send it back to its author."))
        case Status.PENDING:
            return retry(caller, task)
        case Status.BACKLOG:
            return move(task, Status.BACKLOG, caller)
        case Status.FAILED:
            why = Why(Reason.OVERRIDE, Phrase("%(name)s marked it as failed.", name=caller.name))
            return move(task, Status.FAILED, caller, why)
        case Status.IN_PROGRESS:
            raise Refused(_("A task starts when a member is free. Put it in Pending, with a higher priority."))
        case Status.BLOCKED:
            raise Refused(_("A task is blocked only by what it waits for. Add a dependency, or use Backlog."))
    raise Refused(_("A task gets there by finishing its work and passing its gates."))


def require_may_restart(caller: Caller, task: Task) -> None:
    permissions.require_not_set_aside(caller, task)
    if caller.is_owner:
        Team.objects.filter(pk=task.team_id, wakes__gt=0).update(wakes=0)
    elif Team.objects.filter(pk=task.team_id, wakes__gt=limits.WAKES_IN_A_ROW).exists():
        raise Refused(_("This has gone back and forth too often. End your run, and the owner will look."))
    else:
        count_wake(task.team)  # the one that reaches the cap goes through, since a refusal would undo the alert
