"""Putting a turn's worktree on the commit that it is about."""

from contextlib import suppress
from pathlib import Path

from django.db.models import QuerySet

from jaw_web import prepared
from jaw_web.db import writing
from tasks_app.engine.turn_snapshot import take_snapshot
from tasks_app.git import Repository
from tasks_app.models import AUTHORING, Batch, Member, Purpose, Role, Status, Task, Turn
from tasks_app.state.transitions import leave_notice
from tasks_app.workspaces import hand_edits, task_commits, worktree_setup
from tasks_app.workspaces.locks import git_lock, worktree_lock
from tasks_app.workspaces.paths import check_folder, member_folder, worktree_in
from tasks_app.workspaces.rebuilding import rebuild_if_lost
from tasks_app.workspaces.target_sync import TargetConflict, sync_target
from tasks_app.workspaces.team_branches import TeamBranches
from tasks_app.workspaces.trash import trash_orphaned_worktree

NAMED_CONFLICTS = 50


def folder_of(turn: Turn) -> Path:
    return member_folder(turn.member) if turn.member else check_folder(turn.team, turn.check_slot or 0)


def prepare(turn: Turn, branches: TeamBranches) -> None:
    worktree = worktree_in(branches.repository, folder_of(turn))
    start = rescued = None
    rebuild_if_lost(branches)
    if turn.task and turn.purpose not in AUTHORING:
        branches.obtain(turn.task.base, turn.task.commit, turn.task.candidate)
    if turn.member is None:
        turn.commit = turn.commit or _integration(branches, turn)
        branches.obtain(turn.commit)
        worktree.switch(turn.commit, discard=True, shown_as=_as_one_commit(branches.repository, turn))
        worktree_setup.copy_files(turn.team, worktree)
    elif _is_by_hand(turn):
        turn.commit = worktree.head or ""
    else:
        with worktree_lock(turn.member):
            trash_orphaned_worktree(branches.repository, turn.member)
            _save_what_failed_to_save(turn.member)
            if turn.task and turn.purpose in AUTHORING:
                start = task_commits.starting_point(branches, turn.task, turn.member)
            turn.commit = start.commit if start else turn.task.commit if turn.task else _integration(branches, turn)
            last_task = prepared.first(lambda member: _past_turns(member).values_list("task", flat=True), turn.member)
            rescued = worktree_setup.switch(
                branches, turn.member, turn.commit, same_task=bool(start) and last_task == turn.task_id
            )
    with writing():
        still_ours = Turn.objects.filter(pk=turn.pk, open=True).update(commit=turn.commit)
        if still_ours and start and turn.task:
            _note_start(turn.task, start)
    if rescued and turn.member:
        hand_edits.take_in_rescued(turn.member, rescued)


def finish_setup(turn: Turn, repository: Repository) -> None:
    """Files that a set-up leaves unignored are nobody's edits. The next switch removes them, so it is due again."""
    folder = folder_of(turn)
    (worktree := worktree_in(repository, folder)).after_setup()
    if turn.purpose != Purpose.WORK and not _is_by_hand(turn):
        after_setup = worktree.snapshot("Set up", author=None)
        if after_setup != turn.commit or worktree.held_back:
            with writing():
                Turn.objects.filter(pk=turn.pk, purpose=Purpose.MESSAGE).update(commit=after_setup)
            return
    worktree_setup.note_setup(turn, repository, folder)


def conflict_notice(paths: tuple[str, ...]) -> str:
    listed = "\n".join(f"- {path}" for path in paths[:NAMED_CONFLICTS])
    return (
        "Your work conflicts with work that has landed since. Both sides are laid out in your worktree, between "
        f"conflict markers where the file is text. Resolve them, keeping the intent of both:\n{listed}"
    )


def _as_one_commit(repository: Repository, turn: Turn) -> str | None:
    """A check that tests only what differs from `HEAD^` must see every task of a batch, and every round of a task."""
    onto = prepared.first(lambda turn: Batch.objects.filter(turn=turn).values_list("onto", flat=True), turn)
    if not onto or onto == turn.commit or onto in repository.parents_of(turn.commit)[:1]:
        return None
    if not repository.is_ancestor(onto, turn.commit):  # it moves the team's work onto a rewritten target
        return None
    return repository.commit_tree(repository.tree_of(turn.commit), [onto], repository.message_of(turn.commit))


def _is_by_hand(turn: Turn) -> bool:
    """Whether it only sets up a worktree that someone works in, whose files must stay as they are."""
    if turn.purpose != Purpose.SETUP or (member := turn.member) is None:
        return False
    return member.role != Role.REVIEWER or member.is_external or member.tasks.filter(status=Status.IN_PROGRESS).exists()


def _note_start(task: Task, start: task_commits.Work) -> None:
    task.base, task.commit = start.base, start.commit
    Task.objects.filter(pk=task.pk).update(**start.columns)
    if start.conflicts:
        leave_notice(task, conflict_notice(start.conflicts))


def _integration(branches: TeamBranches, turn: Turn) -> str:
    with git_lock(turn.team), suppress(TargetConflict):  # answering a message need not wait for that
        sync_target(branches, turn.member)
    return branches.require(turn.team.integration)


def _past_turns(member: Member) -> QuerySet[Turn]:
    return Turn.objects.filter(member=member, open=False).order_by("-id")


def _save_what_failed_to_save(member: Member) -> None:
    """A failed snapshot forbids switching: until this succeeds, the files stay where they are."""
    last = prepared.first(lambda member: _past_turns(member).exclude(run=None), member)
    if last and last.unsaved and last.host == member.host:
        snapshot = take_snapshot(last)
        with writing():
            Turn.objects.filter(pk=last.pk).update(unsaved=False)
            if snapshot:
                snapshot.store()
