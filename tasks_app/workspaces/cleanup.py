"""Giving disk space back. Work that exists nowhere else is never deleted."""

import logging
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from employees.models import Host
from jaw_web.celery import nudge
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.folders import delete
from tasks_app.git import GitError, Repository, Unreachable
from tasks_app.models import Member, Status, Task, Team
from tasks_app.state.events import TASKS
from tasks_app.workspaces.host_calls import on_its_host
from tasks_app.workspaces.install_store import trim
from tasks_app.workspaces.locks import git_lock, worktree_lock
from tasks_app.workspaces.paths import (
    checkout_of,
    has_worktree,
    install_store_folder,
    install_store_limit,
    member_folder,
    mirror_folder,
    mirrors_folder,
    team_folder,
    worktree_in,
)
from tasks_app.workspaces.team_branches import TeamBranches, branches_of
from tasks_app.workspaces.trash import to_trash, trash_orphaned_worktree

PRUNED_AT_ONCE = 500

logger = logging.getLogger(__name__)


def clear_team(team: Team) -> tuple[list[str], str]:
    """Remove a stopped team's files. Returns the branches that stay, and where in the trash the rest went."""
    if team.is_shared:
        return _clear_shared(team)
    kept: list[str] = []
    folder, own = team_folder(team), team.private_folder
    if (checkout_of(team) or own).exists():
        branches = branches_of(team)
        for member in team.members.all():
            with suppress(GitError):  # then the worktree is still there, and goes to the trash
                _remove_worktree(branches, member)
        if not team.private:
            with suppress(GitError):  # the folder is no longer a repository
                kept = _delete_merged(branches)
    for checks in list(folder.glob("checks-*")):
        _delete(checks)
    if not any(folder.glob("member-*/tree")):
        _delete(folder)
    elif own.exists():
        folder.rename(own / "unsaved-worktrees")
    else:
        return kept, to_trash(folder, team.slug)
    return kept, to_trash(own, team.slug) if own.exists() else ""


def request_cleanup() -> None:
    for host in Host.objects.values_list("name", flat=True):
        nudge(f"{TASKS}.clean_up", host=host)


def drop_mirrors() -> None:
    """Those of destroyed teams. A worktree that is still here was never saved, so its mirror goes to the trash."""
    for mirror in mirrors_folder().glob("[0-9]*"):
        team = Team(pk=int(mirror.name))
        if Team.objects.filter(pk=team.pk).exists():
            continue
        repository = Repository(mirror)
        worktrees = {seat.name: worktree_in(repository, seat) for seat in team_folder(team).glob("member-*")}
        saved = {name: each.snapshot("Unsaved edits", author=None) for name, each in worktrees.items() if each.exists}
        if saved:
            repository.set_branches({f"jaw/rescued/{name}": commit for name, commit in saved.items()})
            logger.warning("The last files of a destroyed team are in %s.", to_trash(mirror, "mirror"))
        for folder in (team_folder(team), mirror):
            _delete(folder)


def tidy() -> None:
    """Delete the worktrees that their members have left, and the branches of tasks that were merged long ago."""
    for team in Team.objects.filter(host__in=("", settings.JAW_HOST_NAME)):
        try:
            _tidy(team)
        except GitError as error:
            logger.warning("Could not tidy the team %s: %s", team, error)
    drop_mirrors()
    trim(install_store_folder(), install_store_limit())


def _clear_shared(team: Team) -> tuple[list[str], str]:
    """Each host drops its mirror once the team is gone, and saves what could not be pushed now."""
    for member in team.members.all():
        with suppress(Refused):
            _clear_member_folder(member)
    try:
        branches = branches_of(team)
        with git_lock(team):
            if team.private:
                return [], to_trash(mirror_folder(team), team.slug)
            branches.delete(team.pins_branch)
            return _delete_merged(branches), ""
    except Unreachable:  # a remote that is gone for good must not make its team immortal
        mirror = mirror_folder(team)
        if not mirror.exists():
            return [], ""
        return sorted(Repository(mirror).branches(team.branch_prefix)), to_trash(mirror, team.slug)


@on_its_host
def _clear_member_folder(member: Member) -> None:
    if member_folder(member).exists():
        _remove_worktree(branches_of(member.team), member)


def _delete(folder: Path) -> None:
    try:
        delete(folder)
    except OSError as error:
        logger.warning("Could not delete %s: %s", folder, error)


def _tidy(team: Team) -> None:
    left = team.members.filter(Q(removed=True) | ~Q(host__in=("", settings.JAW_HOST_NAME)))
    idle = left.exclude(pk__in=team.turns.filter(open=True, member__isnull=False).values("member"))
    gone = [each for each in idle if member_folder(each).exists()]
    cutoff = timezone.now() - timedelta(days=settings.JAW_KEEP_BRANCHES_DAYS)
    old = team.tasks.filter(status=Status.DONE, branch_pruned=False, finished_at__lt=cutoff).exclude(candidate="")
    left_for_good = Q(root=None, shipped=True) | Q(root__status=Status.DONE, root__shipped=True)
    merged = list(old.filter(left_for_good)[:PRUNED_AT_ONCE])
    if not (gone or merged):
        return
    branches = branches_of(team)
    for member in gone:
        with worktree_lock(member):
            if idle.filter(pk=member.pk).exists():  # else it has just moved back
                trash_orphaned_worktree(branches.repository, member)
                _remove_worktree(branches, member)
    for task in merged:
        with git_lock(team):
            if branches.tip(task.branch) == task.commit:  # else the user has built on it
                branches.pin_commit(task.commit)
                branches.delete(task.branch)
    with writing():
        Task.objects.filter(pk__in=[task.pk for task in merged]).update(branch_pruned=True)
    if not checkout_of(team):
        branches.repository.tidy()


def _remove_worktree(branches: TeamBranches, member: Member) -> None:
    with worktree_lock(member):
        worktree = worktree_in(branches.repository, member_folder(member))
        if has_worktree(member):
            before = worktree.head
            saved = worktree.snapshot(f"Unsaved edits of {member.name}", author=member.name)
            if saved != before or _is_on_no_branch(member):
                branches.rescue(member, saved)
            worktree.remove()
        _delete(member_folder(member))


def _is_on_no_branch(member: Member) -> bool:
    """Whether its last run here ended while the task's branch could not be moved, or its origin reached."""
    last = member.turns.filter(host=settings.JAW_HOST_NAME).exclude(run=None).last()
    return bool(last and last.unsaved)


def _delete_merged(branches: TeamBranches) -> list[str]:
    team, repository = branches.team, branches.repository
    with git_lock(team):
        target = branches.tip(team.target)
        landed = team.tasks.filter(Q(root=None) | Q(root__status=Status.DONE), status=Status.DONE)
        squashed = {team.task_branch(pk): commit for pk, commit in landed.values_list("pk", "commit")}
        for branch, tip in repository.branches(team.branch_prefix).items():
            if squashed.get(branch) == tip or (target and repository.is_ancestor(tip, target)):
                branches.delete(branch)
        repository.delete_refs(team.kept_refs)
        return sorted(repository.branches(team.branch_prefix))
