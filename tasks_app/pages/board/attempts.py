"""What the task pane shows of competing attempts."""

from typing import Any

from tasks_app.models import Gate, Outcome, Reason, Status, Task
from tasks_app.serializers.attempts import attempts_of


def shown_for(task: Task) -> Task:
    """An attempt that has won goes on as its contest, which has all its history."""
    return task.contest if task.contest and task.reason == Reason.WON else task


def awaits_a_pick(task: Task) -> bool:
    return task.is_contest and task.status != Status.CANCELLED and not task.attempts.filter(picked=True).exists()


def can_go_on(task: Task) -> bool:
    """False for an attempt whose rival was picked."""
    contest = task.contest
    return contest is None or task.picked or not contest.attempts.filter(picked=True).exists()


def comparison(task: Task) -> dict[str, Any]:
    choice = task.gates.filter(gate=Gate.PICK, outcome=Outcome.PASS).last()
    return {"attempts": attempts_of(task), "choice": choice, "is_open": awaits_a_pick(task)}
