"""Closing a turn, and acting on how its run ended. It is one transaction, so it happens once or not at all."""

from django.db.models import F

from employees.models import Run, RunStatus
from employees.runs.markers import read_ending
from employees.runtimes.base import Trouble
from jaw_web import prepared
from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.shortages import is_disk_full, is_transient
from tasks_app.engine import check_results, failures, gate_results, shipping, steering, work_results
from tasks_app.engine.scheduler import wake_teams_without_room
from tasks_app.engine.turn_snapshot import Snapshot, take_snapshot
from tasks_app.git import GitError, Moved, Unreachable
from tasks_app.models import (
    AUTHORING,
    CHECKING,
    JUDGING,
    OWNER_INBOX,
    UNFINISHED,
    Member,
    Note,
    NoteKind,
    Purpose,
    Status,
    Task,
    Turn,
)
from tasks_app.state import escalation
from tasks_app.state.capacity import turns_changed
from tasks_app.state.events import card_changed, wake_scheduler
from tasks_app.state.messages import close_deliveries, post, unread, was_given_messages
from tasks_app.state.readiness import DISK_FULL
from tasks_app.state.steering import was_interrupted
from tasks_app.state.transitions import put_back, reload_task
from tasks_app.workspaces.task_commits import Work
from tasks_app.workspaces.team_branches import branches_of

MOST_CRASHES = 3


def finish_turn(turn: Turn, failure: Exception | None = None) -> None:
    """`failure` is what kept the turn's run from starting."""
    snapshot, tree, unsaved = None, "", False
    try:
        snapshot = take_snapshot(turn)
        if turn.run and turn.purpose in CHECKING:
            tree = branches_of(turn.team).repository.tree_of(turn.commit)
    except GitError as error:
        if (isinstance(error, Moved | Unreachable) or is_transient(error)) and not turn.halted:
            _say_why_it_waits(turn, error)
            return  # the turn stays open with its outcome, and the reconciler comes back to it
        failure, unsaved = error, turn.member is not None
    close(turn, failure=failure, snapshot=snapshot, tree=tree, unsaved=unsaved)


def _say_why_it_waits(turn: Turn, error: GitError) -> None:
    """Its run has ended well, and only waits to be saved. The next move clears the reason."""
    at_work = Task.objects.filter(pk=turn.task_id or 0, status=Status.IN_PROGRESS).exclude(reason=DISK_FULL.reason)
    if turn.task and is_disk_full(error):
        with writing():
            if at_work.update(reason=DISK_FULL.reason, detail=DISK_FULL.detail):
                card_changed(turn.task)


@writing()
def close(
    turn: Turn,
    *,
    failure: Exception | None = None,
    snapshot: Snapshot | None = None,
    tree: str = "",
    unsaved: bool = False,
) -> None:
    wake_teams_without_room()  # before this team, which has just had its go
    if not Turn.objects.filter(pk=turn.pk, open=True).update(open=False, unsaved=unsaved):
        return  # it was taken from this host meanwhile
    turn.refresh_from_db(fields=["halted", "stopped", "completed", "steered"])
    if snapshot:
        snapshot.store()
    if turn.run and turn.member:
        _close_deliveries(turn, turn.run)
    if turn.task_id is None:
        _release_claim(turn)
    if turn.shipment_id:
        shipping.check_ended(turn, failure, tree)
    elif not turn.halted:
        _act_on_outcome(turn, failure, snapshot, tree)
    elif turn.task:
        card_changed(reload_task(turn.task))
    elif turn.purpose == Purpose.MESSAGE and not turn.stopped:
        failures.brief_again(turn)
    if turn.member and turn.purpose not in JUDGING:
        _pass_on_unanswered(turn.member)
    turns_changed(turn.team)
    wake_scheduler(turn.team_id)


@writing()
def note_crash(turn: Turn, error: Exception) -> None:
    """A turn that keeps raising is closed with as little as possible. Its files stay in the worktree, unsaved."""
    turns = Turn.objects.filter(pk=turn.pk, open=True)
    turns.update(crashes=F("crashes") + 1)
    if not turns.filter(crashes__gte=MOST_CRASHES).update(open=False, unsaved=bool(turn.member and turn.run)):
        return
    close_deliveries(turn, heard=False)
    if turn.task_id is None:
        _release_claim(turn)
    if turn.shipment_id:
        shipping.check_ended(turn, error, "")
    elif turn.purpose in CHECKING and turn.task_id is None:
        check_results.handle_no_answer(turn)
    else:
        failures.kept_crashing(turn, error)
    turns_changed(turn.team)
    wake_scheduler(turn.team_id)


def _act_on_outcome(turn: Turn, failure: Exception | None, snapshot: Snapshot | None, tree: str) -> None:
    task, run = reload_task(turn.task) if turn.task else None, turn.run
    if turn.purpose in CHECKING and run and not failure and check_results.is_an_answer(run):
        check_results.handle_answer(turn, run, tree)
    elif turn.purpose in CHECKING and task is None:
        check_results.handle_no_answer(turn)
    elif failure:
        failures.could_not_proceed(turn, task, failure)
    elif run is None:
        if turn.setup and turn.setup.status != RunStatus.FINISHED:
            failures.setup_failed(turn, task, turn.setup)
    elif task and turn.purpose in AUTHORING and (run.status == RunStatus.FINISHED or work_results.had_ended(turn, run)):
        work_results.work_ended(turn, task, run, snapshot.work if snapshot else Work("", ""))
        _answer_the_owner(turn, run)
    elif task and was_interrupted(turn):
        steering.resume(turn, task)
    elif run.status != RunStatus.FINISHED:
        failures.run_failed(turn, task, run)
    elif task:
        gate_results.handle_verdict(turn, task, run)
    elif turn.member and (ending := read_ending(run.answer)) and not ending.done:
        if snapshot is None or snapshot.task:  # else the task that its edits became has asked
            escalation.ask_without_task(turn.member, ending.text)
    else:
        _answer_the_owner(turn, run)
    if run and run.status == RunStatus.FINISHED and turn.member and turn.member.trouble and not failure:
        Member.objects.filter(pk=turn.member.pk).update(trouble="", trouble_reason="")


def _close_deliveries(turn: Turn, run: Run) -> None:
    if turn.stopped and turn.task:
        # Unread again, its messages would wake the member and undo the Stop. They wait with the task for Retry.
        for message in turn.messages.all():
            Note.objects.create(task=turn.task, kind=NoteKind.REPLY, by=message.sender, text=message.body)
        turn.notes.update(told=False, turn=None, heard_at=None)
    close_deliveries(turn, heard=turn.stopped or _was_heard(turn, run))


def _was_heard(turn: Turn, run: Run) -> bool:
    """Whether the run had its chance to act on what it was told. If not, the next run is told again."""
    if turn.purpose == Purpose.MESSAGE and run.trouble in (Trouble.OTHER, *failures.TIMED_OUT):
        return True
    return run.status == RunStatus.FINISHED or was_interrupted(turn) or work_results.had_ended(turn, run)


def _release_claim(turn: Turn) -> None:
    """A task that a run claimed by itself, and still holds, goes back to the board with its files."""
    if turn.member and turn.purpose == Purpose.MESSAGE:
        for task in turn.member.tasks.filter(status=Status.IN_PROGRESS):
            put_back(reload_task(task), PANEL)


def _answer_the_owner(turn: Turn, run: Run) -> None:
    """A run that was given the owner's message answers with its final message, unless it has sent one itself."""
    if not was_given_messages(turn):
        return
    seats = turn.team.members.values("name")
    asked = turn.messages.filter(broadcast=False, from_agent=False).exclude(sender__in=seats)
    wrote = turn.team.messages.filter(sender=run.agent, recipient=OWNER_INBOX, sent_at__gte=run.started_at)
    if run.answer and asked.exists() and not wrote.exists():
        ending = read_ending(run.answer)
        post(turn.team, run.agent, None, (ending and ending.text) or run.answer)


def _pass_on_unanswered(member: Member) -> None:
    if not prepared.exists(lambda member: Task.objects.filter(asks=member), member):
        return
    yet_to_hear = Note.objects.filter(task__member=member, task__status__in=UNFINISHED, told=False, urgent=True)
    member.refresh_from_db(fields=["trouble"])
    if member.trouble or not (yet_to_hear.exists() or unread(member.team, member).filter(broadcast=False).exists()):
        escalation.pass_to_owner(member)
