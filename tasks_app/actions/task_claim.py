"""Claiming and completing: how someone whom the scheduler did not send takes a task and hands it in."""

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Refused
from jaw_web.wording import code_word, translated
from tasks_app.actions import worktrees
from tasks_app.actions.members import spawn
from tasks_app.models import Backend, Member, Role, Status, Task, Turn
from tasks_app.state import left_out, permissions
from tasks_app.state.events import tasks_changed
from tasks_app.state.gate_passes import needs_plan
from tasks_app.state.task_draft import clean_fields
from tasks_app.state.team_queries import find_member
from tasks_app.state.transitions import move, put_back, reload_task
from tasks_app.workspaces.host_calls import is_elsewhere
from tasks_app.workspaces.paths import has_worktree


def claim(caller: Caller, task: Task, agent: str | None = None) -> Task:
    """Exactly one claimant wins. Claiming one's own task succeeds, and the owner's new name is seated."""
    with writing():
        task = reload_task(task)
        member = _claimant(caller, task, agent)
        if _holds(member, task):
            return task
        _require_claimable(caller, task, member)
        move(task, Status.IN_PROGRESS, caller, member=member, started_at=task.started_at or timezone.now())
    if (has_worktree(member) or is_elsewhere(member)) and not _is_in_use(member, caller):
        try:
            worktrees.put_on_task(member, task)
        except Refused:
            with writing():
                if _holds(member, task := reload_task(task)):
                    put_back(task, caller)
            raise
        return reload_task(task)
    return task


def complete(
    caller: Caller, task: Task, *, agent: str | None = None, result: str = "", commit: str | None = None
) -> Task:
    """Hand the task to its gates. If a run is working on it, that happens when the run has ended."""
    fields = clean_fields(result=result)
    member = permissions.acting_member(caller, task.team, agent)
    if commit and not caller.is_owner:
        raise Forbidden(_("The panel takes your worktree's files as they are. Leave out the commit."))
    _require_holder(member, task)
    work = {} if Turn.objects.filter(task=task, open=True).exists() else worktrees.collect(member, task, commit)
    with writing():
        _require_holder(member, task := reload_task(task))
        if Turn.objects.filter(task=task, open=True).update(completed=True):
            Task.objects.filter(pk=task.pk).update(**fields)
            task.result = fields["result"]
            tasks_changed([task], caller, "completed")
            return task
        return left_out.hand_in(task, caller, held_back=(), lost=(), **fields, **work)


def _claimant(caller: Caller, task: Task, agent: str | None) -> Member:
    if caller.is_owner and agent:
        return find_member(task.team, agent) or spawn(
            caller, task.team, agent, role=Role.WORKER, backend=Backend.EXTERNAL
        )
    return permissions.acting_member(caller, task.team, agent)


def _require_claimable(caller: Caller, task: Task, member: Member) -> None:
    values = {
        "id": task.pk,
        "status": code_word(task.status),
        "name": member.name,
        "other": task.member,
        "why": translated(task.detail),
    }
    if task.status == Status.IN_PROGRESS:
        raise Refused(_("Task #%(id)s is already held by %(other)s. Take another.") % values)
    if task.status != Status.PENDING:
        raise Refused(
            (_("Task #%(id)s is %(status)s, and only a pending one can be claimed. %(why)s") % values).strip()
        )
    if held := member.tasks.filter(status=Status.IN_PROGRESS).values_list("pk", flat=True)[:1]:
        raise Refused(_("%(name)s holds #%(id)s. Complete that first.") % (values | {"id": held[0]}))
    for turn in Turn.objects.filter(open=True, team=task.team_id):
        if turn.task_id == task.pk:
            raise Refused(_("The last run on #%(id)s is still ending. Try again in a moment.") % values)
        if turn.member_id == member.pk and (turn.task_id or (caller.is_owner and task.commit)):
            raise Refused(_("%(name)s is in the middle of a run. Try again when it has ended.") % values)
    if not caller.is_owner and needs_plan(task):
        raise Forbidden(_("Task #%(id)s needs an approved plan. End your run, and the panel hands it out.") % values)


def _is_in_use(member: Member, caller: Caller) -> bool:
    """A worktree is never switched under a run that did not ask for it."""
    return caller.is_owner and member.turns.filter(open=True).exists()


def _holds(member: Member, task: Task) -> bool:
    return task.status == Status.IN_PROGRESS and task.member_id == member.pk


def _require_holder(member: Member, task: Task) -> None:
    if not _holds(member, task):
        raise Refused(
            _("%(name)s does not hold #%(id)s, which is %(status)s. Claim a task before completing it.")
            % {"name": member.name, "id": task.pk, "status": code_word(task.status)}
        )
