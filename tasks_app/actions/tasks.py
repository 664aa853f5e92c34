"""What people and leaders do to a task on the board."""

from django.utils.translation import gettext as _

from employees.models import Run
from employees.runs.actions import account_of, unpark_account
from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.names import clean_text
from jaw_web.phrase import Phrase
from jaw_web.wording import code_word, translated
from tasks_app.actions import approvals
from tasks_app.models import AUTHORING, Note, NoteKind, Reason, Stage, Status, Task, TaskKind, Team, Turn, Why
from tasks_app.state import gates, permissions
from tasks_app.state.events import needs_changed, tasks_changed, team_changed
from tasks_app.state.messages import count_wake
from tasks_app.state.task_draft import title_and_description
from tasks_app.state.task_insert import add_task
from tasks_app.state.transitions import add_note, move, put_back, reload_task
from tasks_app.state.turn_control import halt_turns

NOT_FOR_RETRY = (Reason.DEPENDENCY, Reason.DEPENDENCY_FAILED, Reason.APPROVAL, Reason.BUDGET)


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
    _require_may_restart(caller, task)
    if caller.is_owner and task.reason == Reason.QUOTA and task.member:
        unpark_account(account_of(task.member.profile))
    if task.team.members.exclude(trouble="").update(trouble="", trouble_reason=""):
        team_changed(task.team, caller, "members back on duty")
    if task.reason == Reason.SUBTASKS:
        Note.objects.create(task=task, kind=NoteKind.NOTICE, by=caller.name, text="Look at how your subtasks stand.")
    return gates.resume(task, caller, round_limit_from=task.rounds, **gates.FRESH_START)


@writing()
def cancel(caller: Caller, task: Task) -> Task:
    permissions.require_charge(caller, task := reload_task(task))
    if task.status == Status.DONE:
        raise Refused(_("Task #%(id)s is done. Revert it to take its change back.") % {"id": task.pk})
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
def reply(caller: Caller, task: Task, text: str, *, path: str = "", line: int | None = None) -> Task:
    """Answer a question or ask for more. For a finished task that makes a linked one, which is returned."""
    permissions.require_charge(caller, task := reload_task(task))
    _require_may_restart(caller, task)
    text = clean_text(text, what=_("reply"), required=True)
    path = clean_text(path, what=_("path"), limit=4 * limits.KB)
    kind = NoteKind.COMMENT if path else NoteKind.REPLY
    if task.is_finished:
        return _follow_up(caller, task, text, path, line)
    add_note(task.pk, kind, caller.name, text, path=path, line=line)
    task = reload_task(task)
    if task.stage or task.reason == Reason.QUESTION:  # whatever the gates have said, its author has more to do
        return move(task, Status.PENDING, caller, asked_for_marker=False)
    tasks_changed([task], caller, kind)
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
    if turn.task is None or turn.halted:
        halt_turns(turns)
        team_changed(turn.team, caller, "run stopped", run.agent)
        return turn.task
    why = Why(Reason.STOPPED, Phrase("%(name)s stopped the run. Its work is kept; Retry goes on.", name=caller.name))
    return move(reload_task(turn.task), Status.FAILED if turn.purpose in AUTHORING else Status.BLOCKED, caller, why)


@writing()
def drag(caller: Caller, task: Task, status: str) -> Task:
    """A move by hand between columns. Unlike an override, it skips no gate."""
    caller.require_owner(_("move a card"))
    task = reload_task(task)
    if status == task.status:
        return task
    match status:
        case Status.CANCELLED:
            return cancel(caller, task)
        case Status.DONE if task.reason == Reason.APPROVAL and task.stage == Stage.APPROVAL:
            return approvals.approve(caller, task)
        case _ if task.status == Status.DONE:
            raise Refused(_("A finished task stays done. Reply to it to ask for more, or revert it."))
        case Status.PENDING if task.status == Status.IN_PROGRESS:
            return put_back(task, caller)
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


def _require_may_restart(caller: Caller, task: Task) -> None:
    permissions.require_not_set_aside(caller, task)
    if caller.is_owner:
        Team.objects.filter(pk=task.team_id, wakes__gt=0).update(wakes=0)
    elif not count_wake(task.team):
        raise Refused(_("This has gone back and forth too often. End your run, and the owner will look."))


def _follow_up(caller: Caller, task: Task, text: str, path: str, line: int | None) -> Task:
    parent = task.parent if task.parent and task.parent.takes_subtasks else None
    if parent is None:
        permissions.creating_turn(caller, task.team)
    member = task.member if task.member and not task.member.removed else None
    # What was merged is in the base already. What was not is carried on.
    unmerged = task.status != Status.DONE or task.team.is_scratch
    linked = add_task(
        caller,
        task.team,
        member,
        TaskKind.GOAL if task.kind == TaskKind.GOAL else TaskKind.DISPATCH,
        parent=parent,
        follows=task,
        phase=task.phase,
        priority=task.priority,
        **({"base": task.base, "commit": task.commit} if unmerged else {}),
        **title_and_description(text),
    )
    if path:
        add_note(linked.pk, NoteKind.COMMENT, caller.name, text, path=path, line=line)
    if task.needs_owner and caller.is_owner:
        dismiss(caller, task)
    return linked
