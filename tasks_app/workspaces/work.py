"""A task's work between its branch and a worktree."""

from dataclasses import dataclass
from typing import Any

from tasks_app.board.models import FINISHED, Task, TaskKind
from tasks_app.teams.models import Member
from tasks_app.workspaces.branches import Branches
from tasks_app.workspaces.git import Worktree
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.syncing import sync_target


@dataclass(frozen=True)
class Work:
    base: str
    commit: str
    conflicts: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[str, Any]:
        return {"base": self.base, "commit": self.commit}


def starting_point(branches: Branches, task: Task, member: Member) -> Work:
    """The task's work so far with all that has landed since. A conflict is laid out in the files."""
    repository = branches.repository
    with git_lock(task.team):
        if task.root_id is None and task.kind != TaskKind.SYNC:
            sync_target(branches, member)
        elif task.root_id and task.depends_on.filter(root=None).exists():
            _bring_in_landed_work(branches, task)
        base, tip = branches.base_of(task), branches.tip(task.branch)
        if not Task.objects.values_list("commit", flat=True).get(pk=task.pk):
            if tip:  # of an earlier life, before it was reopened
                branches.place(task.branch, base)
            return Work(base, base)
        task.refresh_from_db(fields=["base", "commit"])
        work = Work(task.base, tip or task.commit)
        # Conflict markers on a root's branch would reach the subtasks that start from it.
        in_use = task.root_id is None and task.subtasks.exclude(status__in=FINISHED).exists()
        if base != work.base and not in_use:
            work = _caught_up(branches, task, work, base)
        if tip or work.commit != work.base:
            branches.advance(task.branch, work.commit, tip)
        unresolved = repository.conflict_markers(work.base, work.commit) if work.commit != work.base else []
        return Work(work.base, work.commit, tuple(dict.fromkeys([*work.conflicts, *unresolved])))


def save(branches: Branches, worktree: Worktree, task: Task, member: Member, *, started_from: str) -> Work:
    """Commit the worktree's files to the task's branch, which its subtasks or the user may have moved meanwhile."""
    repository = branches.repository
    commit = worktree.snapshot(f"{task.title}\n\nJaw-Task: {task.pk}", author=member.name)
    conflicts: list[str] = []
    with git_lock(task.team):
        tip = branches.tip(task.branch)
        if tip and tip not in (commit, started_from) and not repository.is_ancestor(tip, commit):
            if repository.is_ancestor(commit, tip):
                commit = tip
            else:
                merged = repository.merge(commit, tip)
                commit = repository.commit_tree(merged.tree, [commit, tip], "Merge the subtasks", author=member.name)
                conflicts = merged.conflicts
        if tip or commit != task.base:
            branches.advance(task.branch, commit, tip)
        return Work(fork_point(branches, task, commit), commit, tuple(conflicts))


def fork_point(branches: Branches, task: Task, commit: str) -> str:
    base = branches.base_of(task)
    return base if base in (task.base, commit) else branches.repository.merge_base(commit, base)


def _caught_up(branches: Branches, task: Task, work: Work, base: str) -> Work:
    repository = branches.repository
    if work.commit == work.base and repository.is_ancestor(work.commit, base):
        return Work(base, base)
    if repository.is_ancestor(base, work.commit):
        return Work(base, work.commit)
    # Named, because a rewritten target leaves git to find an older base, and to bring back what the user dropped.
    merged = repository.merge(work.commit, base, base=work.base)
    commit = repository.commit_tree(merged.tree, [work.commit, base], f"Merge {task.bound_for}")
    return Work(base, commit, tuple(merged.conflicts))


def _bring_in_landed_work(branches: Branches, task: Task) -> None:
    """A subtask that depends on a task outside its goal must see that task's work."""
    repository, tip = branches.repository, branches.base_of(task)
    landed = branches.require(task.team.integration)
    if not repository.is_ancestor(landed, tip) and not (merged := repository.merge(tip, landed)).conflicts:
        commit = repository.commit_tree(merged.tree, [tip, landed], f"Merge {task.team.integration}")
        branches.advance(task.bound_for, commit, tip)
        Task.objects.filter(pk=task.root_id or 0).update(base=landed, commit=commit)
