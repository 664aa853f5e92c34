"""Keeping the integration branch abreast of the user's target branch."""

from typing import Any

from django.utils import timezone

from jaw_web import prepared
from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.git import Repository
from tasks_app.models import Member, Status, Task, TaskKind, Team
from tasks_app.state.landings import mark_merged
from tasks_app.state.task_insert import add_task
from tasks_app.state.task_queries import open_sync_task
from tasks_app.state.transitions import move, reload_task
from tasks_app.workspaces.arrivals import arrived_landings, replayed
from tasks_app.workspaces.integration import finish_interrupted_merge, follow_the_rows, move_integration
from tasks_app.workspaces.rebuilding import rebuild_if_lost
from tasks_app.workspaces.team_branches import TeamBranches

SYNC_PRIORITY = 1_000_000


class TargetConflict(Refused):
    def __init__(self, task: Task) -> None:
        values = {"target": task.team.target, "id": task.pk}
        if task.resolves:
            text = Phrase("%(target)s conflicts with the team's finished work. Task #%(id)s resolves that.", **values)
        else:
            text = Phrase(
                "The team's work fails the check together with %(target)s. Task #%(id)s repairs that.", **values
            )
        super().__init__(text)


def sync_target(branches: TeamBranches, resolver: Member | None) -> None:
    """Call with the team's git lock. `resolver` gets the conflict if the team has no worker to take it."""
    rebuild_if_lost(branches)
    take_in_target(branches, resolver)


def take_in_target(branches: TeamBranches, resolver: Member | None) -> None:
    """`sync_target`, for a caller that has made sure of the integration branch under the same lock."""
    team, repository = branches.team, branches.repository
    target, (synced, next_integration) = branches.require(team.target), _how_far_synced(team)
    if target != synced or next_integration:
        finish_interrupted_merge(branches)
        follow_the_rows(branches)
        synced = _how_far_synced(team)[0]
    ours = branches.require(team.integration)
    if target == synced:
        return None
    if ours in (target, synced) or repository.is_ancestor(ours, target):
        return level_with_target(branches, target)
    if waiting := open_sync_task(team):  # it was made for the integration branch as that now stands
        raise TargetConflict(waiting)
    arrived = arrived_landings(repository, team, target)
    # After an amend, a rebase or a reset, what the user dropped must not come back through the integration branch.
    rewritten = is_rewritten(repository, synced, target)
    if rewritten or not repository.is_ancestor(target, ours):
        # Git cannot tell that both sides have the delivered work, and would undo a correction that takes some back.
        shared = replayed(repository, synced, arrived) if arrived and _is_there(repository, synced) else None
        merged = repository.merge(ours, target, base=shared or (synced if rewritten else None))
        if merged.conflicts:
            task = _conflict_task(branches, resolver, merged.tree, ours, target)
            with writing():
                mark_merged(team, [each.pk for each in arrived])
            raise TargetConflict(task)
        if merged.tree == repository.tree_of(target):  # it got there by a squash or a pull request
            return level_with_target(branches, target)
        if rewritten:
            message = f"Carry the finished tasks over to the rewritten {team.target}"
            branches.keep_reachable(ours)
            move_integration(branches, repository.commit_tree(merged.tree, [target], message))
        else:
            merge = repository.commit_tree(merged.tree, [ours, target], f"Merge {team.target}")
            branches.advance(team.integration, merge, ours)
    with writing():
        Team.objects.filter(pk=team.pk).update(synced_target=target)
        mark_merged(team, [each.pk for each in arrived])
    return None


def _how_far_synced(team: Team) -> tuple[str, str]:
    found = prepared.first(
        lambda pk: Team.objects.filter(pk=pk).values_list("synced_target", "next_integration"), team.pk
    )
    if found is None:
        raise Team.DoesNotExist
    return found


def _is_there(repository: Repository, commit: str) -> bool:
    return bool(commit) and repository.has_commit(commit)


def is_rewritten(repository: Repository, synced: str, target: str) -> bool:
    return _is_there(repository, synced) and not repository.is_ancestor(synced, target)


def repair_task(branches: TeamBranches, resolver: Member | None, output: str) -> Task:
    """Two sides that pass alone can fail together. The task that makes them pass leaves as a commit of its own."""
    team, tip = branches.team, branches.require(branches.team.integration)
    title = f"Make the team's work pass the check together with {team.target}"
    description = f"The finished tasks, on top of {team.target} as it is now, fail the check:\n\n{output}"
    return open_sync_task(team) or _sync_task(team, resolver, title, description, base=tip, commit=tip)


def level_with_target(branches: TeamBranches, target: str) -> None:
    """The target holds all of the team's finished work."""
    team = branches.team
    move_integration(branches, target)
    with writing():
        Team.objects.filter(pk=team.pk).update(synced_target=target)
        if mark_merged(team) and (needless := open_sync_task(team)):  # the user has merged by hand
            move(reload_task(needless), Status.CANCELLED)


def _conflict_task(branches: TeamBranches, resolver: Member | None, tree: str, ours: str, target: str) -> Task:
    team = branches.team
    commit = branches.repository.commit_tree(tree, [ours, target], f"Merge {team.target}, with its conflicts")
    branches.pin_commit(commit)
    title = f"Resolve the conflict between {team.target} and the team's work"
    description = f"New commits on {team.target} conflict with finished tasks. Keep the intent of both sides."
    return _sync_task(team, resolver, title, description, base=ours, commit=commit, resolves=target)


@writing()
def _sync_task(team: Team, resolver: Member | None, title: str, description: str, **commits: Any) -> Task:
    has_workers = any(member.takes_open_tasks for member in team.members.filter(removed=False))
    return add_task(
        PANEL,
        team,
        None if has_workers else resolver,
        TaskKind.SYNC,
        title=title,
        description=description,
        priority=SYNC_PRIORITY,
        started_at=timezone.now(),
        **commits,
    )
