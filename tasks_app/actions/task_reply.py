"""Replying to a task: an answer, a correction, or comments on its lines."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused, TooLarge
from jaw_web.names import clean_text
from tasks_app.actions.attachments import readable_attachments
from tasks_app.actions.tasks import dismiss, require_may_restart
from tasks_app.models import Attachment, NoteKind, Reason, Status, Task, TaskKind
from tasks_app.state import permissions
from tasks_app.state.attempts import still_wanted
from tasks_app.state.conversation import reopen
from tasks_app.state.events import tasks_changed
from tasks_app.state.landings import has_left, is_unmerged
from tasks_app.state.steering import steer
from tasks_app.state.task_draft import title_and_description
from tasks_app.state.task_files import attach_to_task
from tasks_app.state.task_insert import add_task
from tasks_app.state.transitions import add_note, move, reload_task
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.target_sync import sync_target
from tasks_app.workspaces.team_branches import branches_of

ONLY_FILES = "See the attached files."


@dataclass(frozen=True)
class Remark:
    """With a path, it is a comment on that file."""

    text: str
    path: str = ""
    line: int | None = None


def reply(
    caller: Caller, task: Task, text: str, *, path: str = "", line: int | None = None, attachments: Sequence[int] = ()
) -> Task:
    return send_remarks(caller, task, [Remark(text, path, line)], attachments)


def send_remarks(caller: Caller, task: Task, remarks: Sequence[Remark], attachments: Sequence[int] = ()) -> Task:
    """All reach the author together. Returns the task that goes on: this one or, once it is merged, a linked one."""
    if len(remarks) > limits.REMARKS:
        raise TooLarge(_("A review may have %(limit)s comments. Send it in parts.") % {"limit": limits.REMARKS})
    remarks = [_cleaned(remark) for remark in remarks or [Remark(ONLY_FILES if attachments else "")]]
    permissions.require_charge(caller, task)
    notice_a_merge_by_hand(task.root or task)
    return record_remarks(caller, task, remarks, attachments)


@writing()
def record_remarks(caller: Caller, task: Task, remarks: Sequence[Remark], attachments: Sequence[int] = ()) -> Task:
    """`send_remarks`, once the caller's rights and the remarks have been checked."""
    task = reload_task(task)
    if task.reason == Reason.WON and task.contest:
        task = reload_task(task.contest)
    require_may_restart(caller, task)
    files = readable_attachments(caller, attachments)
    if task.is_contest:
        return _tell_every_attempt(caller, task, remarks, files)
    if has_left(task):
        attach_to_task(linked := _follow_up(caller, task, remarks), files)
        return linked
    _leave(caller, task, remarks, files)
    task = reload_task(task)
    if task.is_finished:
        _require_may_reopen_parents(caller, task)
        return reopen(task, caller)
    if task.stage or task.reason in (
        Reason.QUESTION,
        Reason.ACCESS,
    ):  # whatever the gates have said, its author has more to do
        return move(task, Status.PENDING, caller, asked_for_marker=False)
    steer(task)
    tasks_changed([task], caller, NoteKind.COMMENT if remarks[-1].path else NoteKind.REPLY)
    return task


def _tell_every_attempt(caller: Caller, contest: Task, remarks: Sequence[Remark], files: Sequence[Attachment]) -> Task:
    sent = _leave(caller, contest, remarks, files)  # for the page, and for the reviewer that picks
    contest.notes.update(told=True)
    for attempt in still_wanted(contest):
        send_remarks(caller, attempt, remarks, [each.pk for each in sent])
    return reload_task(contest)


def _cleaned(remark: Remark) -> Remark:
    text = clean_text(remark.text, what=_("reply"), required=True)
    return Remark(text, clean_text(remark.path, what=_("path"), limit=4 * limits.KB), remark.line)


def notice_a_merge_by_hand(root: Task) -> None:
    """The user may have merged it themselves, or through a pull request, since the panel last looked."""
    if root.status == Status.DONE and is_unmerged(root):
        with suppress(Refused), git_lock(root.team):  # the task's next run meets the same trouble, and reports it
            sync_target(branches_of(root.team), root.member)


def _require_may_reopen_parents(caller: Caller, task: Task) -> None:
    if task.parent and not task.parent.takes_subtasks:
        permissions.require_charge(caller, task.parent)
        permissions.require_not_set_aside(caller, task.parent)
        _require_may_reopen_parents(caller, task.parent)


def _leave(caller: Caller, task: Task, remarks: Sequence[Remark], files: Sequence[Attachment] = ()) -> list[Attachment]:
    """The files go with the last remark."""
    for remark in remarks:
        kind = NoteKind.COMMENT if remark.path else NoteKind.REPLY
        add_note(task.pk, kind, caller.name, remark.text, path=remark.path, line=remark.line)
    return attach_to_task(task, files, task.notes.filter(by=caller.name).last()) if files else []


def _follow_up(caller: Caller, task: Task, remarks: Sequence[Remark]) -> Task:
    """The first remark is the new task's text, so it needs no note unless it has a place in the diff."""
    permissions.creating_turn(caller, task.team)
    linked = add_task(
        caller,
        task.team,
        task.seated_member,
        TaskKind.GOAL if task.kind == TaskKind.GOAL else TaskKind.DISPATCH,
        follows=task,
        phase=task.phase,
        priority=task.priority,
        **title_and_description(remarks[0].text),
    )
    _leave(caller, linked, remarks if remarks[0].path else remarks[1:])
    if task.needs_owner and caller.is_owner:
        dismiss(caller, task)
    return linked
