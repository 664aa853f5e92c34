"""The one place where a task's status changes, with all that follows from it in the same transaction."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web import prepared
from jaw_web.access.caller import PANEL, Caller
from jaw_web.address import public_url
from jaw_web.errors import NotFound, Refused
from jaw_web.phrase import Phrase, joined
from tasks_app.models import (
    FINISHED,
    NO_REASON,
    PASSING_REASONS,
    UNFINISHED,
    AccessRequest,
    Dependency,
    Member,
    Note,
    NoteKind,
    Reason,
    Status,
    Task,
    TaskKind,
    Team,
    Why,
)
from tasks_app.state import attempts, dependencies
from tasks_app.state.alerts import queue_alert
from tasks_app.state.batch_rows import withdraw
from tasks_app.state.check_plan import waiting_for_green
from tasks_app.state.events import card_changed, needs_changed, tasks_changed
from tasks_app.state.shipments import call_off, open_merge
from tasks_app.state.transition_rules import require_allowed
from tasks_app.state.turn_control import halt_turns_on

BATCH = 500
RESULT_IN_NOTE = 8000
_TASK_REASONS = (Reason.DEPENDENCY, Reason.DEPENDENCY_FAILED, Reason.SUBTASKS)
TAKEN_OVER = Why(Reason.TAKEN_OVER, Phrase("You have taken it over. Nothing runs on it until you hand it back."))
WAITS_ON_TASKS = Q(status=Status.PENDING) | Q(status=Status.BLOCKED, reason__in=_TASK_REASONS)


def reload_task(task: Task) -> Task:
    """The task as it is now. Inside `writing()`, it stays so."""
    if found := prepared.first(lambda pk: Task.objects.filter(pk=pk).select_related("team", "member"), task.pk):
        return found
    raise NotFound(_("Task #%(id)s is gone, with its team.") % {"id": task.pk})


def move(task: Task, to: Status, by: Caller = PANEL, why: Why = NO_REASON, *, deed: str = "", **changes: Any) -> Task:
    """Move a task, if the rules allow it. One that is sent to `pending` but cannot start is blocked instead.

    So is one that is taken over, wherever it is sent, unless it ends.
    `deed` is what the audit trail calls the move, where the new status would not say what was done.
    """
    if to == Status.PENDING:
        changes = {"stage": ""} | changes
        if (member := changes.get("member", task.member)) and member.removed and not task.contest_id:
            changes |= {"member": None, "addressed": False}
        if obstacle := dependencies.obstacles([task]).get(task.pk):
            to, why = Status.BLOCKED, obstacle
    if task.taken_over and to in FINISHED:
        changes["taken_over"] = False
    elif task.taken_over and to != Status.IN_PROGRESS:  # which the rules refuse
        to, why, changes = Status.BLOCKED, TAKEN_OVER, changes | {"asks": None}
    if to == Status.IN_PROGRESS:
        changes["author"] = with_values(task, changes).member
    elif to == Status.DONE and task.author_id not in (None, task.member_id):
        changes["member"] = task.author
    _move_all([task], to, by, why, changes, deed)
    return task


def reassign(task: Task, member: Member | None, by: Caller) -> None:
    """Address a task to a member, or to anyone. A run on it is stopped, and its files go with the task."""
    deed = "reassigned" if member else "unassigned"
    if task.status == Status.IN_PROGRESS and member != task.member:
        move(task, Status.PENDING, by, deed=deed, member=member, addressed=bool(member))
    elif (member, bool(member)) != (task.member, task.addressed):
        change_state(task, member=member, addressed=bool(member))
        tasks_changed([task], by, deed, member.name if member else "")
        needs_changed()


def move_together(tasks: Sequence[Task], to: Status, by: Caller) -> None:
    """`move`, in few queries, for tasks of one team that never ran and whose members are still in it."""
    obstacles = dependencies.obstacles(tasks) if to == Status.PENDING else {}
    alike: dict[tuple[str, Why], list[Task]] = defaultdict(list)
    for task in tasks:
        alike[task.status, obstacles.get(task.pk, NO_REASON)].append(task)
    for (_status, why), group in alike.items():
        _move_all(group, Status.BLOCKED if why.reason else to, by, why, {})


def reassign_together(tasks: Sequence[Task], member: Member | None, by: Caller) -> None:
    """`reassign`, in few queries, for tasks of one team that nobody is working on."""
    for status in {task.status for task in tasks}:
        _write([task for task in tasks if task.status == status], {"member": member, "addressed": bool(member)})
    if tasks:
        tasks_changed(tasks, by, "reassigned" if member else "unassigned", member.name if member else "")
        needs_changed()


def change_state(task: Task, **values: Any) -> None:
    """A change that is no move, under the same rules."""
    _write([task], values)


def with_values(task: Task, values: Mapping[str, Any]) -> Task:
    """A copy of the task as it would be."""
    changed = copy.copy(task)
    for name, value in values.items():
        setattr(changed, name, value)
    return changed


def update_blocking(tasks: Iterable[Task], by: Caller = PANEL) -> None:
    """Block or release tasks that wait on other tasks, as those now stand."""
    waiting = list(tasks)
    for start in range(0, len(waiting), BATCH):
        batch = waiting[start : start + BATCH]
        found = dependencies.obstacles(batch)
        alike: dict[tuple[str, Why], list[Task]] = defaultdict(list)
        for task in batch:
            why = found.get(task.pk, NO_REASON)
            if task.why != why:
                alike[task.status, why].append(task)
        for (_status, why), group in alike.items():
            _move_all(group, Status.BLOCKED if why.reason else Status.PENDING, by, why, {})


def follow_attempts(contest: Task, by: Caller = PANEL, **changes: Any) -> Task:
    """Put a contest where its attempts now leave it. A reviewer that is picking starts again, as they have changed."""
    status, why, stage = attempts.standing(contest)
    if status == Status.REVIEW:
        changes["submitted_at"] = timezone.now()
    elif status == contest.status and (status == Status.IN_PROGRESS or why == contest.why):
        card_changed(contest)
        return contest
    return move(contest, status, by, why, **changes | {"stage": stage})


def add_note(task_id: int, kind: NoteKind, by: str, text: str, **fields: Any) -> None:
    """Leave a note for the task's next run. An urgent one resumes a task that waits for its subtasks."""
    Note.objects.create(task_id=task_id, kind=kind, by=by, text=text, **fields)
    update_blocking(Task.objects.filter(pk=task_id, reason=Reason.SUBTASKS).select_related("team"))


def leave_notice(task: Task, text: str) -> None:
    """The panel's word to the task's next run, once however often the cause repeats before then."""
    Note.objects.get_or_create(task=task, kind=NoteKind.NOTICE, by=PANEL.name, text=text, told=False)


def _move_all(tasks: Sequence[Task], to: Status, by: Caller, why: Why, changes: dict[str, Any], deed: str = "") -> None:
    """The tasks are of one team, and have one status."""
    was, ids = tasks[0].status, [task.pk for task in tasks]
    values = _values(tasks[0], to, why, by, changes)
    needed = {task.pk for task in tasks if task.needs_owner}
    asked_for_access = [task.pk for task in tasks if task.reason == Reason.ACCESS]
    waited_for_green = {task.pk for task in tasks if task.reason == Reason.CHECK_RED}
    _write(tasks, values)
    if waited_for_green & needed:
        _keep_one_before_the_owner(tasks[0].team)
    if asked_for_access and values.get("reason") != Reason.ACCESS:  # whatever moves it on has answered it
        AccessRequest.objects.filter(task__in=asked_for_access).delete()
    if was in (Status.IN_PROGRESS, Status.REVIEW):
        halt_turns_on(ids)
    if was == Status.REVIEW and (to != was or "submitted_at" in values):
        withdraw(tasks[0].team_id, ids)
    detail = str(values["member"] or "") if deed == "reassigned" else why.detail or values.get("stage", "")
    tasks_changed(tasks, by, deed or to, detail)
    many_end_or_reopen = len(ids) > 1 and (to in FINISHED or was in FINISHED)
    unlinked = set(ids) - _linked(ids) if many_end_or_reopen else set()
    for task in tasks:
        newly_stuck = task.needs_owner and task.pk not in needed
        _apply_consequences(task, was, newly_stuck=newly_stuck, linked=task.pk not in unlinked)
    if needed or values["needs_owner"] or waited_for_green or why.reason == Reason.CHECK_RED:  # those are counted
        needs_changed()


def _keep_one_before_the_owner(team: Team) -> None:
    """Of the tasks that wait for a red check, only one asks for the owner. When it leaves, the next takes its place."""
    if first := waiting_for_green(team).order_by("-needs_owner", "id").first():
        Task.objects.filter(pk=first.pk).update(needs_owner=True)
        card_changed(first)


def _linked(ids: list[int]) -> set[int]:
    """Those with a subtask, or with a task waiting for them. Asked once, it spares each of the others two queries."""
    parents = Task.objects.filter(parent__in=ids).values_list("parent", flat=True)
    needed = Dependency.objects.filter(needs__in=ids).values_list("needs", "task__status")
    return {*parents, *(task_id for task_id, status in needed if status in (Status.PENDING, Status.BLOCKED))}


def _write(tasks: Sequence[Task], values: dict[str, Any]) -> None:
    for task in tasks:
        require_allowed(task, with_values(task, values))
    first = tasks[0]
    as_read = Task.objects.filter(pk__in=[task.pk for task in tasks], status=first.status, landing=first.landing)
    if as_read.update_state(**values) != len(tasks):
        raise Refused(_("Task #%(id)s has just changed. Look at it again.") % {"id": first.pk})
    for task in tasks:
        for name, value in values.items():
            setattr(task, name, value)


def _values(task: Task, to: Status, why: Why, by: Caller, changes: dict[str, Any]) -> dict[str, Any]:
    now = timezone.now()
    stuck = to == Status.BLOCKED and why.reason not in PASSING_REASONS and not changes.get("asks")
    # What a failed attempt means is for its contest to say.
    failed = to == Status.FAILED and why.reason not in (Reason.OVERRIDE, Reason.STOPPED) and not task.contest_id
    values: dict[str, Any] = {
        "status": to,
        "reason": why.reason,
        "detail": why.detail,
        "needs_owner": stuck or failed,
        "asks": None,
        "not_before": None,
        "updated_at": now,
        "finished_at": now if to in FINISHED else None,
    }
    if to not in (Status.REVIEW, Status.BLOCKED):
        values["stage"] = ""
    if to == Status.DONE:
        values["landing"] = False
    elif not (task.landing or why.reason == Reason.REVERTED):
        if to != Status.REVIEW:
            values |= {"candidate": "", "candidate_onto": ""}
        if not (values | changes).get("stage", task.stage):  # an override covers only the work that it was given for
            values["forced"] = False
    return values | changes


def _apply_consequences(task: Task, was: str, *, newly_stuck: bool, linked: bool) -> None:
    """What a move means for the task's subtasks, dependants and parent, and for the owner."""
    if task.is_finished and linked:
        _cancel_subtasks(task)
    elif was in FINISHED and task.takes_subtasks and linked:
        _reopen_subtasks(task)
    if task.contest_id:
        _tell_contest(task)
    if task.kind == TaskKind.SYNC and task.status == Status.CANCELLED and (merge := open_merge(task.team)):
        # Else the merge would make another such task.
        call_off(merge, PANEL, Phrase("#%(id)s, which it waited for, was cancelled.", id=task.pk))
    if was in FINISHED and not task.is_finished and task.parent_id:
        update_blocking(Task.objects.filter(WAITS_ON_TASKS, pk=task.parent_id).select_related("team"))
    if linked and (task.is_finished or was in FINISHED):
        dependants = prepared.rows(lambda task: Task.objects.filter(depends_on=task).select_related("team"), task)
        update_blocking(each for each in dependants if each.status == Status.PENDING or each.reason in _TASK_REASONS)
    if task.status == Status.DONE and task.team.wakes and task.kind != TaskKind.EDITS:
        Team.objects.filter(pk=task.team_id).update(wakes=0)
    parent_hears = task.parent_id and (task.is_finished or (task.reason == Reason.DEPENDENCY_FAILED and newly_stuck))
    if parent_hears and Task.objects.filter(pk=task.parent_id or 0, status__in=UNFINISHED).exists():
        _report_to_parent(task)
    elif newly_stuck or (task.status == Status.DONE and task.kind == TaskKind.GOAL):
        link = f"{public_url()}/teams/{quote(task.team.name)}/"
        title = Phrase("%(team)s: %(task)s is %(status)s", team=task.team, task=task, status=task.status)
        queue_alert(title, joined("\n", task.why.detail or task.result[:1000], link))


def _tell_contest(attempt: Task) -> None:
    contest = reload_task(Task(pk=attempt.contest_id))
    is_picks_doing = attempt.reason in (Reason.WON, Reason.LOST)  # which moves the contest itself
    if contest.is_contest and not is_picks_doing and not (contest.is_finished and attempt.is_finished):
        follow_attempts(contest)


def cancel_for_parent(subtask: Task) -> None:
    parent_id = subtask.parent_id or subtask.contest_id
    why = Why(Reason.PARENT_ENDED, Phrase("Its parent #%(id)s has ended.", id=parent_id))
    move(subtask, Status.CANCELLED, why=why)


def _cancel_subtasks(task: Task) -> None:
    below = (
        task.attempts.all() if task.is_contest else prepared.rows(lambda task: Task.objects.filter(parent=task), task)
    )
    for subtask in below:
        if not subtask.is_finished and not subtask.landing:
            cancel_for_parent(reload_task(subtask))  # reloaded, since cancelling one can block the next


def _reopen_subtasks(task: Task) -> None:
    """Those that ended only because their parent did."""
    for subtask in list(task.subtasks.filter(reason=Reason.PARENT_ENDED).order_by("id")):
        move(reload_task(subtask), Status.PENDING)
        task.refresh_from_db()  # it now waits for that one
    if task.status == Status.PENDING:
        update_blocking([task])


def _report_to_parent(task: Task) -> None:
    assert task.parent_id
    outcome = task.result[:RESULT_IN_NOTE] if task.status == Status.DONE else task.why.detail
    text = f"#{task.pk} “{task.title}” is {task.status}.\n\n{outcome}".strip()
    urgent = task.status in (Status.FAILED, Status.BLOCKED)
    if task.status == Status.FAILED:  # what to do about it is for its leader to say
        task.needs_owner = False
        Task.objects.filter(pk=task.pk).update(needs_owner=False)
    author = task.member.name if task.member else PANEL.name
    add_note(task.parent_id, NoteKind.SUBTASK, author, text, about=task, urgent=urgent)


def put_back(task: Task, by: Caller, **changes: Any) -> Task:
    """Back to `pending`, for whomever it was open to at first."""
    return move(task, Status.PENDING, by, member=task.member if task.addressed else None, **changes)
