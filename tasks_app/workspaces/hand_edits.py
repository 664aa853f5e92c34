"""Bringing edits that were made by hand into their task: from an open folder, or from its author's idle worktree."""

import logging
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from itertools import chain

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from employees.models import INTERRUPTED, Access
from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase, joined
from tasks_app.git import GitError, Worktree
from tasks_app.models import Member, OpenFolder, Purpose, Status, Task, Team, Turn
from tasks_app.state import takeovers
from tasks_app.state.contests import common_base
from tasks_app.state.landings import has_left, is_unmerged, tasks_to_merge
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces import open_folders
from tasks_app.workspaces.contest_branches import take_winners_branch
from tasks_app.workspaces.left_out import held_back_lines, report_left_out
from tasks_app.workspaces.locks import exclusive, git_lock, worktree_lock
from tasks_app.workspaces.paths import member_folder, worktree_in
from tasks_app.workspaces.target_sync import TargetConflict, sync_target
from tasks_app.workspaces.team_branches import TeamBranches, branches_of

MESSAGE = "Edits made by hand"
WATCHED_CLOSELY = timedelta(days=1)

logger = logging.getLogger(__name__)


def edits_lock(team: Team) -> AbstractContextManager[None]:
    """Take it after a shipment's lock, and before a worktree's."""
    return exclusive(("hand edits", team.pk))


def present_commit(branches: TeamBranches, task: Task) -> str:
    """The task's files as they now are. One that has not started, or is merged, has those of its branch."""
    with git_lock(task.team):
        if task.commit and not has_left(task):
            take_winners_branch(branches, task)
            return branches.tip(task.branch) or task.commit
        if task.root_id is None:
            with suppress(TargetConflict):
                sync_target(branches, task.member)
        tip = branches.base_of(task)
        with writing():
            return common_base(task, tip) if task.contest_id else tip


def has_edits(branches: TeamBranches, folder: OpenFolder) -> bool:
    worktree = open_folders.worktree_of(branches, folder)
    return bool(_edited(branches, worktree, folder.commit) or worktree.held_back)


def take_in(task: Task, by: Caller) -> Task:
    """Returns the task that has the edits, which is then taken over: the caller hands it back."""
    if not open_folders.are_possible():
        return task
    with edits_lock(task.team):
        task = _take_from_worktrees(reload_task(task), by)
        for folder in takeovers.folders_of(task):
            task = _take_from_folder(task, by, folder)
        return task


def take_in_rescued(member: Member, commit: str) -> None:
    """For edits that were found as the member's worktree was put on other work. They have a branch in any case."""
    task = _task_saved_by(member.turns.filter(open=False).last())
    if not (task and open_folders.are_possible()) or task.status == Status.FAILED:
        return
    branches = branches_of(task.team)
    with edits_lock(task.team), suppress(Refused):
        [before], task = branches.repository.parents_of(commit), reload_task(task)
        if _is_of(branches, task, before):
            task = takeovers.holder_of_files(task)
            was_held, task = task.taken_over, _apply(branches, task, OWNER, before, commit)
            if not was_held:
                with writing():
                    takeovers.hand_back(reload_task(task), OWNER)


def take_in_before_leaving(by: Caller, team: Team, task_ids: Collection[int]) -> None:
    """The owner's word to merge or deliver these tasks, or all, hands them back and approves the edits."""
    for task in _that_may_have_edits(team):
        with edits_lock(team):
            if (not task_ids or task.pk in task_ids) and (task := take_in(task, by)).taken_over:
                with writing():
                    takeovers.hand_back(reload_task(task), by, approved=True)


def _that_may_have_edits(team: Team) -> list[Task]:
    """Of the tasks that wait to be merged, which may be thousands."""
    if not open_folders.are_possible():
        return []
    opened = OpenFolder.objects.filter(task__team=team).values_list("task", "task__root")
    last_worked_on = (member.turns.values_list("task", "task__root").last() or () for member in team.members.all())
    ids = set(filter(None, chain(*opened, *last_worked_on)))
    ready = tasks_to_merge(team)
    return list((ready.filter(pk__in=ids) | ready.filter(taken_over=True)).select_related("team", "member"))


def hold_back_edited(team: Team, task_ids: Collection[int]) -> set[int]:
    """The last look at these tasks, or all, before they leave. That may be automatic or may have waited for long.

    Returns the other tasks that may have edits, which must not leave without such a look.
    """
    suspects = _that_may_have_edits(team)
    others = {task.pk for task in suspects}.difference(task_ids) if task_ids else set()
    for task in (each for each in suspects if each.pk not in others):
        with edits_lock(team):
            if (task := reload_task(task)).taken_over:
                continue
            if (task := _take_from_worktrees(task, OWNER)).taken_over:
                with writing():
                    takeovers.hand_back(reload_task(task), OWNER)
            for folder in takeovers.folders_of(task):
                try:
                    _hold_if_edited(folder)
                except GitError:  # nobody can say that it holds none, and handing it back gives the reason
                    _hold(task)
    return others


def in_recent_use() -> QuerySet[OpenFolder]:
    return OpenFolder.objects.filter(task__taken_over=False, task__updated_at__gt=timezone.now() - WATCHED_CLOSELY)


def tidy() -> None:
    notice_late_edits(OpenFolder.objects.all(), removing_old=True)


def notice_late_edits(folders: QuerySet[OpenFolder], *, removing_old: bool = False) -> None:
    """An edit after the hand-back takes the task over again."""
    for found in folders.select_related("task__team"):
        try:
            with edits_lock(found.task.team):
                folder = folders.filter(pk=found.pk).first()
                if folder and not _hold_if_edited(folder) and removing_old:
                    _remove_if_over(folder)
        except GitError as error:
            logger.warning("Could not look at the open folder %s: %s", found, error)


def _hold_if_edited(folder: OpenFolder) -> bool:
    task = takeovers.holder_of_files(folder.task)
    if in_use := task.taken_over or has_edits(branches_of(task.team), folder):
        _hold(task)
    return in_use


@writing()
def _hold(task: Task) -> None:
    if not (task := reload_task(task)).landing:  # else the next look does it
        takeovers.take_over(task, OWNER)


def _remove_if_over(folder: OpenFolder) -> None:
    task = takeovers.holder_of_files(folder.task)
    cutoff = timezone.now() - timedelta(days=settings.JAW_KEEP_BRANCHES_DAYS)
    if task.status in (Status.DONE, Status.CANCELLED) and task.updated_at < cutoff and not is_unmerged(task):
        worktree = open_folders.worktree_of(branches := branches_of(task.team), folder)
        if not (_edited(branches, worktree, folder.commit) or worktree.edited_copies or worktree.left_out):
            open_folders.remove(branches, folder)


def _edited(branches: TeamBranches, worktree: Worktree, since: str) -> str | None:
    """A commit of the files, if they differ from those of `since`."""
    if not worktree.exists:
        return None
    team, tree_of = branches.team, branches.repository.tree_of
    worktree.overlook_installs()
    commit = worktree.snapshot(MESSAGE, author=OWNER.name, with_ignored=team.is_scratch, with_bulk=team.takes_bulk)
    return commit if tree_of(commit) != tree_of(since) else None


def _take_from_folder(task: Task, by: Caller, folder: OpenFolder) -> Task:
    worktree = open_folders.worktree_of(branches := branches_of(task.team), folder)
    commit = _edited(branches, worktree, folder.commit)
    if worktree.held_back:
        text = Phrase(
            "Some edits in %(folder)s cannot become part of the task. Delete them, have git ignore them, "
            "or allow links and bulk in the team's settings.",
            folder=worktree.folder,
        )
        raise Refused(joined(" ", text, *held_back_lines(worktree)))
    report_left_out(worktree, Member(team=task.team, name=by.name), task)
    if commit:
        task = _apply(branches, task, by, folder.commit, commit, worktree.commit_message())
        with writing():
            OpenFolder.objects.filter(pk=folder.pk).update(commit=commit)
    return task


def _take_from_worktrees(task: Task, by: Caller) -> Task:
    """Its author's and, for a goal, those of its subtasks' authors."""
    for member in task.team.members.filter(Q(authored=task) | Q(authored__root=task)).distinct():
        if (part := _resting_on(member)) and takeovers.holder_of_files(part) == task:
            task = _take_from_worktree(task, by, member, part)
    return task


def _take_from_worktree(task: Task, by: Caller, member: Member, part: Task) -> Task:
    worktree = worktree_in((branches := branches_of(task.team)).repository, member_folder(member))
    with worktree_lock(member):
        before = worktree.head
        if not before or _resting_on(member) != part or worktree.is_orphaned or not _is_of(branches, part, before):
            return task
        if not (commit := _edited(branches, worktree, before)):
            return task
        rescued = branches.rescue(member, commit)  # the worktree counts them as saved now, whatever happens below
        task = _apply(branches, task, by, before, commit)
        branches.delete(rescued)
    return task


def _resting_on(member: Member) -> Task | None:
    """The task whose files are in the member's idle worktree, so that any change there is a person's."""
    is_claiming = member.is_external or member.tasks.filter(status=Status.IN_PROGRESS).exists()
    return None if is_claiming else _task_saved_by(member.turns.last())


def _task_saved_by(turn: Turn | None) -> Task | None:
    """An interrupted run's files may be those of a time that a restore has undone."""
    if not (turn and turn.run) or turn.open or turn.unsaved or turn.purpose != Purpose.WORK:
        return None
    return None if turn.run.access == Access.READ_ONLY or turn.run.trouble == INTERRUPTED else turn.task


def _is_of(branches: TeamBranches, task: Task, commit: str) -> bool:
    """Whether edits on top of this commit are to the task's own files, and can still leave with it."""
    if not task.commit or has_left(task) or takeovers.has_lost(task) or task.status == Status.CANCELLED:
        return False
    repository, tip = branches.repository, branches.tip(task.branch) or task.commit
    return repository.has_commit(tip) and repository.is_ancestor(commit, tip)


def _apply(branches: TeamBranches, task: Task, by: Caller, old: str, new: str, message: str = "") -> Task:
    """Put the change from `old` to `new` on the task's branch. To repeat it, as after a crash, adds nothing."""
    repository = branches.repository
    with git_lock(task.team):
        with writing():
            takeovers.require_editable(task := reload_task(task))
            task = takeovers.take_over(task, by)
        tip = present_commit(branches, task)
        if has_left(task):
            with writing():
                task = takeovers.follow_up(reload_task(task), by, tip, message)
        merged = repository.apply(new, old, tip)  # where git cannot lay both sides out, the owner's stands
        parents = [tip, new] if repository.is_ancestor(old, tip) else [tip]  # never a history that the task has left
        commit = new if old == tip else repository.commit_tree(merged.tree, parents, MESSAGE, author=by.name)
        paths = [change.path for change in repository.changes(old, new)]
        branches.place(task.branch, commit)
        with writing():
            return takeovers.add_edits(reload_task(task), by, tip, commit, paths, merged.conflicts)
