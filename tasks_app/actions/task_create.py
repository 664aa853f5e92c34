"""Asking for work: tasks, a dispatch or a goal, and who may ask whom."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web import limits, prepared
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Refused, TooLarge
from jaw_web.names import one_of
from tasks_app.actions.attachments import readable_attachments
from tasks_app.actions.contests import start_contest
from tasks_app.actions.members import member_for_dispatch
from tasks_app.engine.scheduler import schedule
from tasks_app.models import FINISHED, Member, Phase, Role, Status, Task, TaskKind, Team, Turn
from tasks_app.state import permissions
from tasks_app.state.task_draft import TaskDraft, title_and_description
from tasks_app.state.task_files import attach_to_task
from tasks_app.state.task_insert import add_task, insert_tasks
from tasks_app.state.team_queries import get_member, top_leader
from tasks_app.state.transitions import leave_notice, reload_task
from tasks_app.workspaces.leader_sync import share_work
from tasks_app.workspaces.repositories import folder_within


def create_tasks(caller: Caller, team: Team, drafts: Sequence[TaskDraft]) -> list[Task]:
    """All or nothing. What a leader's run creates becomes subtasks of the task that it works on."""
    if len(drafts) > limits.IMPORT_TASKS:
        raise TooLarge(_("At most %(limit)s tasks can be created at once.") % {"limit": limits.IMPORT_TASKS})
    turn = _delegating(caller, team)
    if turn and any(draft.parent or draft.status or draft.backlog for draft in drafts):
        raise Forbidden(_("Only the owner may set a task's parent or status, or put it in the backlog."))
    tasks = [_from_draft(caller, team, draft) for draft in drafts]
    with writing():
        members = {name: _addressee(turn, get_member(team, name)) for name in {d.agent for d in drafts if d.agent}}
        for task, draft in zip(tasks, drafts, strict=True):
            task.member, task.addressed = members.get(draft.agent), bool(draft.agent)
        files = [readable_attachments(caller, draft.attachments) for draft in drafts]
        created = insert_tasks(caller, team, tasks, drafts, turn.task if turn else None) if tasks else []
        for task, its_files in zip(created, files, strict=True):
            attach_to_task(task, its_files)
        return created


def dispatch(
    caller: Caller,
    team: Team,
    *,
    agent: str,
    text: str,
    phase: str = Phase.BUILD,
    request_id: str = "",
    cwd: str | None = None,
    attachments: Sequence[int] = (),
    also: Sequence[str] = (),
) -> Task:
    """With `also`, each of those employees makes a competing attempt."""
    turn, folder = _delegating(caller, team), folder_within(team, cwd)
    fields: dict[str, Any] = {
        "phase": one_of(phase, Phase.values, what=_("phase")),
        "request_id": request_id[:64],
        **title_and_description(text),
    }
    with writing():
        if request_id and (repeated := _made_by_request(team, fields["request_id"])):
            return repeated
        if also:
            task = start_contest(caller, team, [agent, *also], **fields)
        else:
            member = _addressee(turn, member_for_dispatch(caller, team, agent))
            kind = TaskKind.GOAL if member.role == Role.LEADER and member.reports_to_id is None else TaskKind.DISPATCH
            task = add_task(caller, team, member, kind, parent=turn.task if turn else None, **fields)
        attach_to_task(task, readable_attachments(caller, attachments))
        if folder and folder != team.workdir:
            notice = f"This was asked from the folder {folder} of the repository. Paths may be relative to it."
            for each in task.attempts.all() if also else [task]:
                leave_notice(each, notice)
        schedule(team.pk)  # here and now, since someone is waiting for it
        return reload_task(task)


@writing()
def set_goal(caller: Caller, team: Team, text: str, attachments: Sequence[int] = ()) -> Task:
    caller.require_owner(_("set a goal"))
    leader = top_leader(team)
    if leader is None:
        raise Refused(_("%(team)s has no leader. Spawn one, or address an employee with @Name.") % {"team": team})
    goal = add_task(caller, team, leader, TaskKind.GOAL, **title_and_description(text))
    attach_to_task(goal, readable_attachments(caller, attachments))
    return goal


def _made_by_request(team: Team, request_id: str) -> Task | None:
    return prepared.first(lambda team, key: Task.objects.filter(request_id=key, team=team).order_by(), team, request_id)


def _delegating(caller: Caller, team: Team) -> Turn | None:
    turn = permissions.creating_turn(caller, team)
    if turn:
        share_work(turn)  # so that its reports start from what it has written so far
    return turn


def _addressee(turn: Turn | None, member: Member) -> Member:
    if turn and turn.member:
        permissions.require_report(turn.member, member)
    return member


def _from_draft(caller: Caller, team: Team, draft: TaskDraft) -> Task:
    status = Status.BACKLOG if draft.backlog else Status.PENDING
    task = Task(team=team, created_by=caller.name, status=status, **draft.columns)
    if draft.status in FINISHED:
        task.status, task.finished_at, task.shipped, task.forced = draft.status, timezone.now(), True, True
    return task
