"""Going on with a task when its owner or leader has more to say."""

from typing import Any

from jaw_web.access.caller import Caller
from tasks_app.models import Status, Task
from tasks_app.state.gates import FRESH_START
from tasks_app.state.transitions import move, reload_task


def reopen(task: Task, by: Caller) -> Task:
    """Give a task back to its author, with a fresh set of rounds. A parent that has moved on comes back first."""
    if task.parent and not task.parent.takes_subtasks:
        reopen(reload_task(task.parent), by)
        task = reload_task(task)  # it may have come back with its parent
    changes: dict[str, Any] = {"round_limit_from": task.rounds, "branch_pruned": False, **FRESH_START}
    if task.status == Status.DONE and task.landings.exists():
        changes["base"] = task.commit  # what has landed stays, and only what follows is to land
    return move(task, Status.PENDING, by, **changes)
