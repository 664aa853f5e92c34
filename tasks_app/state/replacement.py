"""Which tasks a member's runtime or model holds up, and how they go on once the member is replaced."""

from employees.runtimes.base import Trouble
from jaw_web.access.caller import Caller
from tasks_app.models import Member, Reason, Status, Task
from tasks_app.state import gates
from tasks_app.state.attempts import contenders
from tasks_app.state.transitions import move, reload_task
from tasks_app.state.turn_control import halt_turns

CURED_BY_REPLACING = (Reason.LOGIN, Reason.RUNTIME_MISSING, Reason.UNKNOWN_MODEL, Reason.QUOTA)
VERIFIERS_OWN = (Trouble.LOGIN, Trouble.MODEL, "missing_binary")


def member_at_fault(task: Task) -> Member | None:
    """The author or the verifier that could not run, if that is why the task has stopped."""
    member = None
    if task.reason in CURED_BY_REPLACING and not task.stage:
        member = task.member
    elif task.reason == Reason.COULD_NOT_VERIFY:
        turn = task.turns.select_related("run", "member").last()
        member = turn.member if turn and turn.run and turn.run.trouble in VERIFIERS_OWN else None
    return member if member and not member.removed else None


def hand_over(member: Member, by: Caller) -> None:
    """What it was doing starts again from its files, and what it had held up goes on."""
    halt_turns(member.turns.all())
    for task in map(reload_task, member.tasks.filter(status=Status.IN_PROGRESS)):
        move(task, Status.PENDING, by)
    stopped = member.team.tasks.filter(reason__in=(*CURED_BY_REPLACING, Reason.COULD_NOT_VERIFY)).order_by("id")
    for task in map(reload_task, stopped):
        if member_at_fault(task) == member and _is_still_wanted(task):
            gates.resume(task, by, **gates.FRESH_START)


def _is_still_wanted(task: Task) -> bool:
    """A failure that the owner has dismissed stays one, and so does a subtask whose goal has ended."""
    if task.contest:
        return task.contest.status != Status.CANCELLED and task.contest.is_contest and task in contenders(task.contest)
    if task.parent:
        return not task.parent.is_finished
    return task.needs_owner or not task.is_finished
