"""The branch of a task that has taken over its winning attempt."""

from contextlib import suppress

from tasks_app.git import GitError
from tasks_app.models import Reason, Task
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.team_branches import TeamBranches, branches_of


def take_winners_branch(branches: TeamBranches, task: Task) -> None:
    """Rename the winner's branch to the task's, unless that is done. Call with the team's git lock."""
    winner = task.attempts.filter(reason=Reason.WON).values_list("pk", flat=True).first()
    if winner is None or not (tip := branches.tip(old := branches.team.task_branch(winner))):
        return
    if not branches.tip(task.branch):
        branches.advance(task.branch, tip, None)
    if branches.tip(task.branch) == tip:
        branches.delete(old)


def rename_branch(task_id: int) -> None:
    """So that the user finds the branch at once. If this fails, the task's next run or its landing does it."""
    if task := Task.objects.filter(pk=task_id).select_related("team").first():
        with suppress(GitError), git_lock(task.team):
            take_winners_branch(branches_of(task.team), task)
