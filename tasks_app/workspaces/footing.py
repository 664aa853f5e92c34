"""The commit that waiting tasks are put on, to be checked or to land."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tasks_app.git import EMPTY_TREES, Repository
from tasks_app.models import Stage, Status, Task, TaskKind
from tasks_app.state.check_plan import is_red
from tasks_app.workspaces.target_sync import TargetConflict, take_in_target
from tasks_app.workspaces.task_commits import catch_goal_up
from tasks_app.workspaces.team_branches import TeamBranches


class Footing(NamedTuple):
    commit: str
    tree: str = (
        ""  # empty if a failure is the task's in any case: it is there to repair this, or to write the first files
    )


def footing_of(branches: TeamBranches, task: Task) -> Footing:
    """Call with the team's git lock, as everything here."""
    has_own_base = task.stage == Stage.CHECKS and bool(task.base)
    if task.kind == TaskKind.SYNC or task.yields_artifacts:
        return Footing(task.base if has_own_base else tip_for(branches, task))
    if task.contest_id and has_own_base:
        return _of_an_attempt(branches, task)
    return _on(branches, tip_for(branches, task))


def tip_for(branches: TeamBranches, task: Task) -> str:
    """Of the branch that the task is bound for. The integration branch first takes in the user's new commits."""
    if task.root_id is None and task.kind != TaskKind.SYNC:
        try:
            take_in_target(branches, task.member)
        except TargetConflict:
            if task.status == Status.REVIEW and task.stage != Stage.CHECKS:  # only landing has to wait for that
                raise
    return branches.base_of(task)


def bring_fixes_to_goal(branches: TeamBranches, subtask: Task) -> bool:
    """A goal's branch does not follow the team's, so a fix there would never reach its subtasks. True if it moved."""
    with suppress(TargetConflict):
        take_in_target(branches, subtask.member)
    tip, landed = branches.base_of(subtask), branches.require(branches.team.integration)
    base = Task.objects.values_list("base", flat=True).get(pk=subtask.root_id or 0)
    return _adds_cleanly(branches.repository.path, tip, landed, base) and not catch_goal_up(branches, subtask)


def _of_an_attempt(branches: TeamBranches, attempt: Task) -> Footing:
    """Rivals are judged on the commit from which they all started, unless the check fails there anyway."""
    if not is_red(branches.team, (own := _on(branches, attempt.base)).tree):
        return own
    tip = tip_for(branches, attempt)
    # Its author stays on that commit, and so could never resolve a conflict with the tip.
    conflicts = branches.repository.merge(tip, attempt.commit, base=attempt.base).conflicts
    return Footing(attempt.base) if conflicts else _on(branches, tip)


def _on(branches: TeamBranches, commit: str) -> Footing:
    tree = branches.repository.tree_of(commit)
    return Footing(commit, "" if tree in EMPTY_TREES else tree)


@lru_cache(maxsize=256)
def _adds_cleanly(folder: Path, ours: str, theirs: str, base: str) -> bool:
    """Remembered, since it is asked every few seconds while tasks wait, and each merge leaves objects in git."""
    repository = Repository(folder)
    return not (repository.is_ancestor(theirs, ours) or repository.merge(ours, theirs, base=base).conflicts)
