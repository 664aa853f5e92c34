"""What an import needs to know of the board, and what it comes to."""

from dataclasses import dataclass, field

from tasks_app.backlogs.items import Findings
from tasks_app.backlogs.recognising import OnBoard
from tasks_app.models import FINISHED, Dependency, Status, Task, Team
from tasks_app.state.task_draft import TaskDraft


@dataclass(frozen=True)
class Imported:
    format: str
    drafts: list[TaskDraft]
    notes: Findings
    dry_run: bool
    tasks: list[Task] = field(default_factory=list)


def board_of(team: Team) -> tuple[dict[int, OnBoard], list[tuple[int, int]]]:
    """The tasks by id, and their dependencies. A board without an imported task has nothing to recognise."""
    if not team.tasks.exclude(source="").exists():
        return {}, []
    rows = team.tasks.cards().order_by("id").values_list("id", "source", "title", "parent", "status")
    board = {
        pk: OnBoard(pk, source, title, parent, status in FINISHED, adopts=status == Status.BACKLOG)
        for pk, source, title, parent, status in rows
    }
    return board, list(Dependency.objects.filter(task__team=team).values_list("task", "needs"))
