"""What a merge or a delivery of some tasks would take with it, told before the user decides. It runs no check."""

from collections.abc import Collection
from dataclasses import dataclass, field

from tasks_app.models import Task, TaskKind, Team
from tasks_app.workspaces.arrivals import merged_into
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.selection import CheckWanted, FailsTheCheck, Selector
from tasks_app.workspaces.team_branches import branches_of
from tasks_app.workspaces.unmerged import UnmergedWork


@dataclass(frozen=True)
class Forecast:
    needed: list[Task] = field(default_factory=list)  # they come along
    held_back: list[Task] = field(default_factory=list)  # they need one that is not ready
    check_first: bool = False  # which may show that more are needed
    advice: str = ""


def forecast(team: Team, task_ids: Collection[int], last_landing: int | None = None) -> Forecast:
    with git_lock(team):
        branches = branches_of(team)
        pulled = merged_into(branches.repository, team, branches.require(team.target))
        work = UnmergedWork(branches, skipping=[each.pk for each in pulled])
        asked = work.tasks.keys() & task_ids
        if (asked == work.tasks.keys() and not work.to_be_pulled) or not asked:
            return Forecast()
        selector = Selector(work, work.target, last_landing)
        held_back = set() if selector.possible(asked) else {each for each in asked if not selector.possible([each])}
        taken, check_first = _taken(selector, asked - held_back)
    tasks = [task for task in work.tasks.values() if task.kind != TaskKind.SYNC]
    needed = [task for task in tasks if task.pk in taken and task.pk not in asked]
    return Forecast(needed, [task for task in tasks if task.pk in held_back], check_first, work.advice_to_pull)


def _taken(selector: Selector, task_ids: Collection[int]) -> tuple[Collection[int], bool]:
    try:
        return selector.these(task_ids).task_ids, False
    except (CheckWanted, FailsTheCheck):  # a tree that failed is checked again when the user asks again
        return selector.with_needs(task_ids).task_ids, True
