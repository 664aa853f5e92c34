"""Giving disk space back. Work that exists nowhere else is never deleted."""

import logging
import shutil
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from jaw_web.db import writing
from tasks_app.board.models import Status, Task
from tasks_app.teams.models import Member, Team
from tasks_app.workspaces.branches import Branches, branches_of
from tasks_app.workspaces.git import GitError
from tasks_app.workspaces.locks import git_lock, worktree_lock
from tasks_app.workspaces.places import (
    checkout_of,
    has_worktree,
    own_repository_folder,
    seat_folder,
    team_folder,
    worktree_in,
)

PRUNED_AT_ONCE = 500

logger = logging.getLogger(__name__)


def clear_team(team: Team) -> tuple[list[str], str]:
    """Remove a stopped team's files. Returns the branches that stay, and where a private repository went."""
    kept: list[str] = []
    own = own_repository_folder(team)
    if (checkout_of(team) or own).exists():
        branches = branches_of(team)
        for member in team.members.all():
            _remove_worktree(branches, member)
        if not team.private:
            kept = _delete_merged(branches)
    shutil.rmtree(team_folder(team), ignore_errors=True)
    if not (team.private and own.exists()):
        shutil.rmtree(own, ignore_errors=True)
        return kept, ""
    trash = Path(settings.JAW_HOME) / "trash" / f"{team.slug}-{timezone.now():%Y%m%d-%H%M%S}-{team.pk}"
    trash.parent.mkdir(exist_ok=True)
    return kept, str(own.rename(trash))


def tidy() -> None:
    """Delete the worktrees of removed members, and the branches of tasks that were merged long ago."""
    for team in Team.objects.all():
        try:
            _tidy(team)
        except GitError as error:
            logger.warning("Could not tidy the team %s: %s", team, error)


def _tidy(team: Team) -> None:
    gone = [each for each in team.members.filter(removed=True).exclude(turns__open=True) if seat_folder(each).exists()]
    cutoff = timezone.now() - timedelta(days=settings.JAW_KEEP_BRANCHES_DAYS)
    old = team.tasks.filter(status=Status.DONE, branch_pruned=False, finished_at__lt=cutoff).exclude(candidate="")
    merged = list(old.filter(Q(root=None) | Q(root__status=Status.DONE))[:PRUNED_AT_ONCE])
    if not (gone or merged):
        return
    branches = branches_of(team)
    for member in gone:
        _remove_worktree(branches, member)
    for task in merged:
        with git_lock(team):
            if branches.tip(task.branch) == task.commit:  # else the user has built on it
                branches.delete(task.branch)
    with writing():
        Task.objects.filter(pk__in=[task.pk for task in merged]).update(branch_pruned=True)
    if not checkout_of(team):
        branches.repository.tidy()


def _remove_worktree(branches: Branches, member: Member) -> None:
    with worktree_lock(member):
        worktree = worktree_in(branches.repository, seat_folder(member))
        if has_worktree(member):
            before = worktree.head
            if (saved := worktree.snapshot(f"Unsaved edits of {member.name}", author=member.name)) != before:
                branches.keep(member, saved)
            worktree.remove()
        shutil.rmtree(seat_folder(member), ignore_errors=True)


def _delete_merged(branches: Branches) -> list[str]:
    team, repository = branches.team, branches.repository
    with git_lock(team):
        target = branches.tip(team.target)
        landed = team.tasks.filter(Q(root=None) | Q(root__status=Status.DONE), status=Status.DONE)
        squashed = {team.task_branch(pk): commit for pk, commit in landed.values_list("pk", "commit")}
        for branch, tip in repository.branches(team.branch_prefix).items():
            if squashed.get(branch) == tip or (target and repository.is_ancestor(tip, target)):
                branches.delete(branch)
        return sorted(repository.branches(team.branch_prefix))
