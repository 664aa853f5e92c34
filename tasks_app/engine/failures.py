"""What becomes of a task when a turn goes wrong: another try, a wait, or a clear reason for the owner."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from employees.models import INTERRUPTED, Run, RunStatus
from employees.runs.actions import park_account
from employees.runs.environment import denial_hint
from employees.runtimes.base import Trouble
from employees.runtimes.registry import get_runtime
from jaw_web import limits
from jaw_web.access.caller import PANEL
from jaw_web.phrase import Phrase, joined
from jaw_web.shortages import is_disk_full, is_shortage
from tasks_app.engine import gate_results
from tasks_app.git import GitError
from tasks_app.models import AUTHORING, Member, Purpose, Reason, Role, Status, Task, Turn, Why
from tasks_app.state import batches, gates
from tasks_app.state.alerts import queue_alert
from tasks_app.state.check_plan import failed_alone
from tasks_app.state.events import team_changed
from tasks_app.state.messages import post
from tasks_app.state.placement import Staffing
from tasks_app.state.readiness import DISK_FULL
from tasks_app.state.transitions import leave_notice, move, put_back, reload_task
from tasks_app.workspaces.target_sync import TargetConflict

TIMED_OUT = ("timeout", "silence")
TRIED_AGAIN_AT_ONCE = (INTERRUPTED, Trouble.SESSION)
FIRST_BACK_OFF = timedelta(seconds=2)
DISK_FULL_WAIT = SHORTAGE_WAIT = timedelta(seconds=10)
# These are the member's trouble, not the task's: its next task would end the same way.
MEMBERS_OWN = (Reason.LOGIN, Reason.RUNTIME_MISSING)
SHORTAGE = Why(Reason.RETRY, Phrase("The machine is out of processes or memory for now. It goes on by itself."))
CUT_SHORT = "Your last run was cut short. Its files are in your worktree: look at what is done, and go on."


def run_failed(turn: Turn, task: Task | None, run: Run) -> None:
    if run.trouble == Trouble.QUOTA:
        _wait_for_quota(turn, task, run)
    elif not _try_again(turn, task, run):
        _give_up(turn, task, _why(run), gate_results.output_of(run))


def setup_failed(turn: Turn, task: Task | None, run: Run) -> None:
    if turn.purpose == Purpose.SETUP or _try_again(turn, task, run):  # by hand, its caller is told
        return
    output = gate_results.output_of(run)
    text = Phrase(
        "The team's set-up failed. %(error)s %(output)s %(hint)s Fix it, then retry.",
        error=run.error,
        output=output[-600:],
        hint=denial_hint(output),
    )
    _give_up(turn, task, Why(Reason.SETUP_FAILED, text))


def could_not_proceed(turn: Turn, task: Task | None, error: Exception) -> None:
    """The worktree could not be prepared or saved, or the run could not be put together."""
    if task and isinstance(error, TargetConflict):
        put_back(task, PANEL)
    elif task and is_disk_full(error):
        _wait(task, DISK_FULL, DISK_FULL_WAIT)
    elif task and is_shortage(error):
        _wait(task, SHORTAGE, SHORTAGE_WAIT)
    elif isinstance(error, GitError):
        _take_off_duty(turn, why := _git_why(error))
        if task:
            move(task, Status.BLOCKED, why=why)
    else:
        why = Why(Reason.ERROR, Phrase("The run could not start: %(error)s", error=error))
        _take_off_duty(turn, why)
        _give_up(turn, task, why)


def could_not_queue(task: Task, error: Exception) -> None:
    """It could not be put on top of its branch, for a check or to land."""
    if is_disk_full(error):
        _wait(task, DISK_FULL, DISK_FULL_WAIT)
    elif is_shortage(error):
        _wait(task, SHORTAGE, SHORTAGE_WAIT)
    else:
        move(task, Status.BLOCKED, why=_git_why(error) if isinstance(error, GitError) else crash_why(error))


def _git_why(error: GitError) -> Why:
    return Why(Reason.WORKSPACE, Phrase("%(error)s Nothing is lost. Put that right, then retry.", error=error))


def crash_why(error: Exception) -> Why:
    cause = f"{type(error).__name__}: {error}"[:1000].removesuffix(".")
    text = Phrase(
        "The panel met an unexpected error: %(error)s. Its log has the details. The work is kept.",
        error=cause,
    )
    return Why(Reason.ERROR, text)


def kept_crashing(turn: Turn, error: Exception) -> None:
    """After its turn is closed. A member without a task is taken off duty, or its messages would start another."""
    task = reload_task(turn.task) if turn.task else None
    if task is None:
        _take_off_duty(turn, crash_why(error))
    elif task.status in (Status.IN_PROGRESS, Status.REVIEW):
        move(task, Status.BLOCKED, why=crash_why(error))


def host_lost(turn: Turn) -> None:
    """After its turn is closed. The worktree is out of reach, so whoever could have taken the task at first may."""
    task = reload_task(turn.task) if turn.task else None
    if task is None and turn.purpose == Purpose.MESSAGE:
        brief_again(turn)
    elif task and turn.purpose in AUTHORING and task.status in (Status.IN_PROGRESS, Status.PENDING):
        put_back(task, PANEL)


def _try_again(turn: Turn, task: Task | None, run: Run) -> bool:
    if run.trouble == "disk_full" or (run.trouble == "launch_failed" and is_disk_full(OSError(run.error))):
        if task is None:
            return _wake_again(turn)
        _wait(task, DISK_FULL, DISK_FULL_WAIT)
        return True
    if task and run.trouble == "launch_failed" and is_shortage(run.error):
        _wait(task, SHORTAGE, SHORTAGE_WAIT)
        return True
    if run.trouble not in (*TRIED_AGAIN_AT_ONCE, Trouble.TRANSIENT):
        return False
    if task is None:
        return _wake_again(turn)
    if task.retries >= limits.RETRIES:
        return False
    if turn.purpose in AUTHORING and turn.run:
        leave_notice(task, CUT_SHORT)
    if run.trouble in TRIED_AGAIN_AT_ONCE:
        _again(task, retries=task.retries + 1)
    else:
        text = Phrase(
            "%(error)s Trying again (%(count)s of %(most)s).",
            error=run.error,
            count=task.retries + 1,
            most=limits.RETRIES,
        )
        why = Why(Reason.RETRY, text)
        _wait(task, why, FIRST_BACK_OFF * 3**task.retries, retries=task.retries + 1)
    return True


def _wake_again(turn: Turn) -> bool:
    """A run without a task: its messages are unread again, and wake the member unless that keeps failing."""
    assert turn.member
    troubles = turn.member.turns.order_by("-id").values_list("run__trouble", flat=True)[: limits.RETRIES + 1]
    if len(troubles) > limits.RETRIES and "" not in troubles:
        return False
    brief_again(turn)
    return True


def brief_again(turn: Turn) -> None:
    assert turn.member
    member = turn.member
    if member.brief and member.role == Role.WORKER and not member.turns.filter(run__status=RunStatus.FINISHED).exists():
        Member.objects.filter(pk=member.pk, removed=False).update(brief_due=True)


def _wait_for_quota(turn: Turn, task: Task | None, run: Run) -> None:
    park_account(turn.account, run)
    assert turn.member
    staffing = Staffing(turn.team)
    placed = staffing.place(turn.member)
    if task is None:
        brief_again(turn)
    elif isinstance(placed, Why) and placed.reason == Reason.QUOTA and turn.purpose in AUTHORING:
        move(task, Status.BLOCKED, why=placed, not_before=staffing.back_at(turn.member))
    else:  # its fallback goes on from the same files; a verifier's task just stays in its queue
        _again(task)


def _again(task: Task, **changes: Any) -> None:
    move(task, Status.REVIEW if task.stage else Status.PENDING, **changes)


def _wait(task: Task, why: Why, how_long: timedelta, **changes: Any) -> None:
    move(task, Status.BLOCKED, PANEL, why, not_before=timezone.now() + how_long, **changes)


def _give_up(turn: Turn, task: Task | None, why: Why, output: str = "") -> None:
    member = turn.member
    if task and turn.purpose == Purpose.BASE_CHECK and (failed := failed_alone(task)):  # only that run has answered
        batches.send_back_for_failing(task, failed)
    elif task and turn.purpose not in AUTHORING:
        gates.could_not_verify(task, member.name if member else "checks", why.detail, turn, output)
    elif task is None:
        _stop_waking(turn, why)
    else:
        if why.reason in (*MEMBERS_OWN, Reason.SETUP_FAILED):
            _take_off_duty(turn, why)
        if why.reason in MEMBERS_OWN and _another_can_take(task):
            put_back(task, PANEL)
        else:
            move(task, Status.FAILED, why=why, result=output)


def _another_can_take(task: Task) -> bool:
    return not task.addressed and any(not each.trouble for each in Staffing(task.team).takers(None, task.parent_id))


def _stop_waking(turn: Turn, why: Why) -> None:
    assert turn.member
    if turn.run and turn.run.trouble in (Trouble.OTHER, *TIMED_OUT):  # it has had its messages, so it will not loop
        text = Phrase("A run of %(name)s failed. %(why)s", name=turn.member.name, why=why.detail)
        post(turn.team, PANEL.name, None, text)
    else:
        brief_again(turn)
        _take_off_duty(turn, why)


def _take_off_duty(turn: Turn, why: Why) -> None:
    if turn.member:
        sentence = joined(": ", turn.member.name, why.detail)
        Member.objects.filter(pk=turn.member.pk).update(trouble=sentence, trouble_reason=why.reason)
        team_changed(turn.team, PANEL, "member in trouble", sentence)
        if turn.task is None:
            queue_alert(Phrase("%(team)s: %(name)s cannot work", team=turn.team, name=turn.member), sentence)


def _why(run: Run) -> Why:
    runtime = get_runtime(run.runtime)
    values = {
        "runtime": runtime.name,
        "error": run.error if run.error.endswith(tuple(".!?")) else joined("", run.error, "."),
    }
    if run.trouble == Trouble.LOGIN:
        text = Phrase(
            "%(runtime)s is not logged in. %(hint)s Then retry. It said: %(error)s", hint=runtime.login_hint, **values
        )
        return Why(Reason.LOGIN, text)
    if run.trouble == Trouble.MODEL:
        text = Phrase(
            "%(runtime)s does not know the model %(model)s. Replace the member, to give it another. It said: %(error)s",
            model=run.model,
            **values,
        )
        return Why(Reason.UNKNOWN_MODEL, text)
    if run.trouble == "missing_binary" and runtime.binary:
        text = Phrase(
            "%(runtime)s is not installed. %(hint)s Then retry, or replace the member.",
            hint=runtime.install_hint,
            **values,
        )
        return Why(Reason.RUNTIME_MISSING, text)
    if run.trouble == "missing_binary":
        text = Phrase("%(error)s Install it or correct the employee's command, then retry.", **values)
        return Why(Reason.RUNTIME_MISSING, text)
    if not run.is_agent:
        text = Phrase(
            "The command gave no answer. %(error)s Correct it or raise its time limit, then retry.", error=run.error
        )
        return Why(Reason.ERROR, text)
    if run.trouble in TIMED_OUT:
        text = Phrase("%(error)s Its work is kept: retry to go on, with a higher limit if it needs one.", **values)
        return Why(Reason.TIMEOUT, text)
    hint = denial_hint(run.error)
    text = Phrase(
        "The run failed. %(error)s%(hint)s Read its transcript, then retry.",
        hint=hint and joined("", " ", hint),
        **values,
    )
    return Why(Reason.ERROR, text)
