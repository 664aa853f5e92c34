"""Letting a leader and its reports see each other's files while the leader's run goes on."""

from employees.models import Access
from jaw_web.db import writing
from tasks_app.models import Member, Purpose, Task, Turn
from tasks_app.workspaces import task_commits
from tasks_app.workspaces.host_calls import on_its_host
from tasks_app.workspaces.locks import git_lock, worktree_lock
from tasks_app.workspaces.paths import member_folder, worktree_in
from tasks_app.workspaces.team_branches import branches_of


def share_work(turn: Turn) -> None:
    """Put the task's edits so far on its branch, and bring what its subtasks have landed into its worktree."""
    if turn.task and turn.member and turn.purpose == Purpose.WORK:
        _share(turn.member, turn.task, turn)


@on_its_host
def _share(member: Member, task: Task, turn: Turn) -> None:
    branches = branches_of(turn.team, turn)
    worktree = worktree_in(branches.repository, member_folder(member))
    with worktree_lock(member):
        if not Turn.objects.filter(pk=turn.pk, open=True).exists():
            return
        if turn.run and turn.run.access == Access.READ_ONLY:
            with git_lock(turn.team):
                tip = branches.tip(task.bound_for if task.root_id else task.branch)
            if tip and tip != worktree.head:
                worktree.switch(tip, discard=True)
            return
        saved = task_commits.save(branches, worktree, task, member, started_from=turn.commit)
        _store(task, saved)
        if task.root_id:  # its subtasks land on the root's branch, not on its own
            _store(task, saved := task_commits.starting_point(branches, task, member))
        if saved.commit != worktree.head and (rescued := worktree.switch(saved.commit)):
            branches.rescue(member, rescued)


@writing()
def _store(task: Task, saved: task_commits.Work) -> None:
    Task.objects.filter(pk=task.pk).update(**saved.columns)
