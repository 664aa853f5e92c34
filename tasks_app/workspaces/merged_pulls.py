"""Bringing the integration branch in line with a pull request that was merged on the remote."""

from contextlib import suppress

from jaw_web.db import writing
from tasks_app.models import Landing, Status, Team
from tasks_app.state.landings import mark_merged, unmerged_landings
from tasks_app.state.task_queries import open_sync_task
from tasks_app.state.transitions import move, reload_task
from tasks_app.workspaces.arrivals import merged_into
from tasks_app.workspaces.integration import follow_the_rows
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.target_sync import TargetConflict, sync_target
from tasks_app.workspaces.team_branches import TeamBranches, branches_of


def take_in_merged_pulls(team: Team) -> None:
    """If the user's target has yet to be pulled, there is nothing to do: a later sync meets the merge."""
    with git_lock(team):
        branches = branches_of(team)
        if not merged_into(branches.repository, team, branches.require(team.target)):
            return
        with writing():
            if (conflict := open_sync_task(team)) and conflict.resolves and not conflict.landing:
                move(reload_task(conflict), Status.CANCELLED)  # the sync makes another if a conflict remains
        with suppress(TargetConflict):
            sync_target(branches, team.members.filter(removed=False).first())
        synced = Team.objects.values_list("synced_target", flat=True).get(pk=team.pk)
        if synced and (unnoticed := merged_into(branches.repository, team, synced)):
            _drop_leftovers(branches, unnoticed, synced)


def _drop_leftovers(branches: TeamBranches, merged: list[Landing], synced: str) -> None:
    """An earlier sync did not recognise work that others had changed, so it kept what they had taken out of it."""
    repository, team = branches.repository, branches.team
    ids, tip = [each.pk for each in merged], branches.require(team.integration)

    def paths(landings: list[Landing]) -> set[str]:
        changes = (change for each in landings for change in repository.changes(each.onto, each.commit))
        return {path for change in changes for path in (change.path, change.old_path) if path}

    own = paths(merged) - paths(list(unmerged_landings(team).exclude(pk__in=ids)))
    tree, following = repository.take_files(repository.tree_of(tip), synced, own), ""
    if tree != repository.tree_of(tip):
        branches.pin_commit(following := repository.commit_tree(tree, [tip], "Follow the merged pull request"))
    with writing():
        Team.objects.filter(pk=team.pk).update(next_integration=following)
        mark_merged(team, ids)
    follow_the_rows(branches)
