"""A task's work between its branch and a worktree."""

from dataclasses import dataclass
from typing import Any

from jaw_web import prepared
from jaw_web.db import writing
from tasks_app.git import Worktree
from tasks_app.models import FINISHED, Member, Task, TaskKind
from tasks_app.state.contests import common_base
from tasks_app.workspaces.contest_branches import take_winners_branch
from tasks_app.workspaces.left_out import held_back_lines, report_left_out, unmergeable_lines
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.target_sync import sync_target
from tasks_app.workspaces.team_branches import TeamBranches


@dataclass(frozen=True)
class Work:
    base: str
    commit: str
    conflicts: tuple[str, ...] = ()
    message: str = ""  # of a commit that the author made
    held_back: tuple[str, ...] = ()  # sentences about what the author can still put right
    unmergeable: tuple[str, ...] = ()  # and about edits that no commit can hold

    @property
    def columns(self) -> dict[str, Any]:
        return {"base": self.base, "commit": self.commit} | ({"authors_message": self.message} if self.message else {})


def starting_point(branches: TeamBranches, task: Task, member: Member) -> Work:
    """The task's work so far with all that has landed since. A conflict is laid out in the files."""
    repository = branches.repository
    with git_lock(task.team):
        if task.root_id is None and task.kind != TaskKind.SYNC:
            sync_target(branches, member)
        elif task.root_id and not task.commit and (conflicted := _bring_in_landed_work(branches, task)):
            branches.place(task.branch, conflicted.commit)
            return conflicted
        if task.commit and not branches.tip(task.branch):
            take_winners_branch(branches, task)
        base, tip = branches.base_of(task), branches.tip(task.branch)
        if task.contest_id:  # it stays on the commit from which its rivals start, whatever lands meanwhile
            with writing():
                base = common_base(task, base)
        if prepared.exists(lambda pk: Task.objects.filter(pk=pk, commit=""), task.pk):
            if tip:  # of an earlier life, before it was reopened
                branches.place(task.branch, base)
            return Work(base, base)
        task.refresh_from_db(fields=["base", "commit"])
        work = Work(task.base, tip or task.commit)
        # Conflict markers on a root's branch would reach the subtasks that start from it.
        in_use = task.root_id is None and task.subtasks.exclude(status__in=FINISHED).exists()
        if base != work.base and not in_use and not task.contest_id:
            work = _caught_up(branches, task, work, base)
        if tip or work.commit != work.base:
            branches.place(task.branch, work.commit)
        unresolved = repository.conflict_markers(work.base, work.commit) if work.commit != work.base else []
        return Work(work.base, work.commit, tuple(dict.fromkeys([*work.conflicts, *unresolved])))


def save(branches: TeamBranches, worktree: Worktree, task: Task, member: Member, *, started_from: str) -> Work:
    """Commit the worktree's files to the task's branch, which its subtasks or the user may have moved meanwhile."""
    repository = branches.repository
    # A scratch folder is emptied for the next task, so a build that git ignores must be kept as an artifact too.
    message = f"{task.title}\n\nJaw-Task: {task.pk}"
    team = task.team
    commit = worktree.snapshot(message, author=member.name, with_ignored=team.is_scratch, with_bulk=team.takes_bulk)
    report_left_out(worktree, member, task)
    conflicts: list[str] = []
    with git_lock(task.team):
        tip = branches.tip(task.branch)
        moved = tip not in (None, commit, started_from)
        if tip and moved and not repository.is_ancestor(tip, commit):
            if repository.is_ancestor(commit, tip):
                commit = tip
            else:
                merged = repository.merge(commit, tip)
                commit = repository.commit_tree(merged.tree, [commit, tip], "Merge the subtasks", author=member.name)
                conflicts = merged.conflicts
        if tip or commit != task.base:
            branches.advance(task.branch, commit, tip)
        base = fork_point(branches, task, commit) if moved else task.base
    left_out = held_back_lines(worktree), unmergeable_lines(worktree, member)
    return Work(base, commit, tuple(conflicts), worktree.commit_message(), *left_out)


def fork_point(branches: TeamBranches, task: Task, commit: str) -> str:
    """Where the task's own change begins, for a commit that others have had a hand in."""
    repository, landed = branches.repository, branches.base_of(task)
    common = landed if landed == task.base == commit else repository.merge_base(commit, landed)
    # If the target was rewritten, the common commit is older, and what the user dropped would count as the task's.
    older = common != task.base and repository.is_ancestor(common, task.base)
    return task.base if older and repository.is_ancestor(task.base, commit) else common


def _caught_up(branches: TeamBranches, task: Task, work: Work, base: str) -> Work:
    repository = branches.repository
    if work.commit == work.base and not task.landings.exists():  # else its branch goes on from what has landed
        return Work(base, base)
    if repository.is_ancestor(base, work.commit) and repository.is_ancestor(work.base, base):
        return Work(base, work.commit)
    # Named, because a rewritten target leaves git to find an older base, and to bring back what the user dropped.
    merged = repository.merge(work.commit, base, base=work.base)
    commit = repository.commit_tree(merged.tree, [work.commit, base], f"Merge {task.bound_for}")
    return Work(base, commit, tuple(merged.conflicts))


def _bring_in_landed_work(branches: TeamBranches, task: Task) -> Work | None:
    """A subtask that depends on a task outside its goal must see that task's work. A conflict is its to resolve."""
    if not task.depends_on.filter(root=None).exists():
        return None
    return catch_goal_up(branches, task)


def catch_goal_up(branches: TeamBranches, task: Task) -> Work | None:
    """Merge the integration branch into that of a subtask's goal. A merge with conflicts is only returned."""
    repository, tip = branches.repository, branches.base_of(task)
    landed = branches.require(task.team.integration)
    if repository.is_ancestor(landed, tip):
        return None
    root = Task.objects.filter(pk=task.root_id or 0)
    merged = repository.merge(tip, landed, base=root.get().base)
    commit = repository.commit_tree(merged.tree, [tip, landed], f"Merge {task.team.integration}")
    if merged.conflicts:
        return Work(tip, commit, tuple(merged.conflicts))
    branches.advance(task.bound_for, commit, tip)
    with writing():
        root.update(base=landed, commit=commit)
    return None
