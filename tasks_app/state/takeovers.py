"""A task in its owner's hands. While `taken_over` is set, `transitions` keeps it from every run and gate."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.models import (
    UNFINISHED,
    Gate,
    Interruption,
    Note,
    NoteKind,
    OpenFolder,
    Outcome,
    Reason,
    Stage,
    Status,
    Task,
    TaskKind,
    Team,
    Why,
)
from tasks_app.state import gates
from tasks_app.state.attempts import winner_of
from tasks_app.state.conversation import reopen
from tasks_app.state.events import needs_changed, tasks_changed
from tasks_app.state.gate_passes import PLAN_STAGES, judging_stages
from tasks_app.state.shipments import merge_automatically
from tasks_app.state.task_insert import add_task
from tasks_app.state.transitions import move, reload_task

NAMED_FILES = 50
STILL_FOR_A_PERSON = (Reason.QUESTION, Reason.LEFT_OUT, Reason.OVERRIDE)


def holder_of_files(task: Task) -> Task:
    """The task in which this one's work goes on: a contest's winner, a winner's contest, an ended subtask's goal."""
    if task.is_contest:
        return winner_of(task) or task
    if task.contest and task.reason == Reason.WON:
        return task.contest
    if (
        task.root
        and task.parent
        and task.is_finished
        and (task.status == Status.DONE or not task.parent.takes_subtasks)
    ):
        return task.root
    return task


def folders_of(task: Task) -> list[OpenFolder]:
    """Those whose edits are for this task. Its own comes first."""
    near = OpenFolder.objects.filter(Q(task=task) | Q(task__root=task)).select_related("task__team")
    own = [each for each in near if task.pk in (each.task_id, holder_of_files(each.task).pk)]
    return sorted(own, key=lambda each: each.task_id != task.pk)


def has_lost(task: Task) -> bool:
    return task.contest is not None and not task.picked and task.contest.attempts.filter(picked=True).exists()


def can_be_approved(task: Task) -> bool:
    """For one that is taken over. Its earlier gates need not have passed, since edits have to pass them anyway."""
    has_the_gate = Stage.APPROVAL in judging_stages(task)
    was_left_out = Interruption.objects.filter(task=task).exists()
    return task.stage == Stage.PLAN or (has_the_gate and task.stage not in ("", Stage.AUDIT) and not was_left_out)


def require_editable(task: Task) -> None:
    values = {"id": task.pk, "contest": task.contest_id, "name": task.member}
    if task.is_contest:
        raise Refused(_("Task #%(id)s has competing attempts. Pick one first, or act on a single attempt.") % values)
    if has_lost(task):
        raise Refused(_("Another attempt at #%(contest)s was picked, so edits to #%(id)s can go nowhere.") % values)
    if task.landing:
        raise Refused(_("Task #%(id)s is being merged this moment. Try again once it is done.") % values)
    if task.status == Status.IN_PROGRESS and not task.turns.filter(open=True).exists():
        raise Refused(_("%(name)s has claimed #%(id)s, and has its files. Let it complete the task first.") % values)


def take_over(task: Task, by: Caller) -> Task:
    """Stop whatever runs on it. One that has ended keeps its status."""
    if task.taken_over:
        return task
    if task.status == Status.BACKLOG or (task.status == Status.BLOCKED and task.reason in STILL_FOR_A_PERSON):
        stood = {"status": task.status, "reason": task.reason, "detail": task.detail}
        Interruption.objects.update_or_create(task=task, defaults=stood)
    else:
        Interruption.objects.filter(task=task).delete()
    _set(task, taken_over=True, needs_owner=True)
    if not task.is_finished:
        return move(task, Status.BLOCKED, by, deed="taken over")
    tasks_changed([task], by, "taken over")
    return task


def add_edits(task: Task, by: Caller, base: str, commit: str, paths: Sequence[str], conflicts: Sequence[str]) -> Task:
    """For a taken-over task. Finished work needs only its gates again, unless there are conflicts to resolve."""
    stage = task.stage
    if task.is_finished:
        task, stage = reopen(task, by), Stage.CHECKS
    if conflicts or (stage not in PLAN_STAGES and task.subtasks.filter(status__in=UNFINISHED).exists()):
        stage = ""
    text = f"Edited by hand, and to be kept: {', '.join(paths[:NAMED_FILES])}"
    if conflicts:
        text += f"\n\nThey conflict with later work. Resolve that in: {', '.join(conflicts[:NAMED_FILES])}"
    Note.objects.create(task=task, kind=NoteKind.NOTICE, by=by.name, text=text, urgent=bool(conflicts))
    Interruption.objects.filter(task=task, reason=Reason.QUESTION).delete()  # the edits may be the answer
    work: dict[str, Any] = {"base": task.base or base, "commit": commit, "hand_commit": commit, "forced": False}
    work["started_at"] = task.started_at or timezone.now()
    if stage and stage not in PLAN_STAGES:
        work |= {"submitted_at": timezone.now(), "round_limit_from": task.rounds}
    return move(task, Status.BLOCKED, by, deed="edited by hand", stage=stage, **work)


def follow_up(task: Task, by: Caller, tip: str, message: str) -> Task:
    """A task for the edits to one that is merged already. It gets that one's folders."""
    start: dict[str, Any] = {"base": tip, "commit": tip, "authors_message": message, "started_at": timezone.now()}
    title = f"Edits by hand to #{task.pk}"
    linked = add_task(by, task.team, task.seated_member, TaskKind.EDITS, title=title, follows=task, **start)
    OpenFolder.objects.filter(pk__in=[each.pk for each in folders_of(task)]).update(task=linked)
    hand_back(task, by)
    return move(take_over(reload_task(linked), by), Status.BLOCKED, by, stage=Stage.CHECKS)


def let_go(task: Task) -> None:
    """The caller moves it on, in the same transaction."""
    Interruption.objects.filter(task=task).delete()
    _set(task, taken_over=False)


def hand_back(task: Task, by: Caller, *, finished: bool = False, approved: bool = False) -> Task:
    """It goes on where it was: at its gates, or with its author. `finished` sends it to the gates in any case."""
    if not task.taken_over:
        return task
    stood = Interruption.objects.filter(task=task).first()
    let_go(task)
    if task.is_finished:
        _set(task, needs_owner=task.status == Status.FAILED and not task.contest_id)
        tasks_changed([task], by, "handed back")
        if task.team.auto_merge and task.status == Status.DONE and not task.shipped:
            merge_automatically(task.team)
        return task
    if finished and (not task.stage or task.stage in PLAN_STAGES):
        return gates.submit(task, by)
    if stood and not (finished or task.notes.filter(kind__in=Note.REPLIES, told=False).exists()):
        _set(task, needs_owner=stood.status == Status.BLOCKED)
        return move(task, Status(stood.status), by, Why(stood.reason, stood.detail), deed="handed back")
    if approved and task.stage and Stage.APPROVAL in judging_stages(task):
        gates.record(task, Gate.APPROVAL, Outcome.PASS, by.name, Phrase("Approved with the edits made by hand."))
    tasks_changed([task], by, "handed back")
    return gates.resume(task, by)


def at_the_gates_with_edits(team: Team) -> QuerySet[Task]:
    """Those that need nobody to be done: their last change is the owner's, and is being judged."""
    return team.tasks.filter(status=Status.REVIEW, root=None, commit=F("hand_commit")).exclude(hand_commit="")


def _set(task: Task, **values: Any) -> None:
    Task.objects.filter(pk=task.pk).update(**values, updated_at=timezone.now())
    task.refresh_from_db(fields=list(values))
    needs_changed()
