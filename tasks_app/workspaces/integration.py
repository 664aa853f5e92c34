"""Moving the integration branch when work leaves it.

The rows change first, and name the branch's next commit in the same transaction. So after a crash the branch follows.
"""

from contextlib import suppress

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.phrase import Phrase
from tasks_app.git import InTheWay
from tasks_app.models import Shipment, ShipmentState, Task, Team
from tasks_app.state.events import team_changed
from tasks_app.state.landings import mark_merged, unmerged_landings
from tasks_app.state.shipments import open_merge, set_state
from tasks_app.workspaces.outgoing import Built
from tasks_app.workspaces.team_branches import TeamBranches


def move_integration(branches: TeamBranches, commit: str) -> None:
    """If the user has the branch checked out it can only go forward, so it gets a merge with the same files."""
    repository, branch = branches.repository, branches.team.integration
    left, synced = Team.objects.values_list("last_integration", "synced_target").get(pk=branches.team.pk)
    if left not in ("", commit, synced):
        branches.keep_earlier_tip(left)
    try:
        branches.place(branch, commit)
    except InTheWay:
        tip = branches.require(branch)
        if repository.is_ancestor(tip, commit):
            raise
        if not repository.is_ancestor(commit, tip) or repository.tree_of(tip) != repository.tree_of(commit):
            joining = repository.commit_tree(
                repository.tree_of(commit), [tip, commit], f"Follow {branches.team.target}"
            )
            branches.advance(branch, joining, tip)
        else:
            branches.note_tip(branch, tip)


def follow_the_rows(branches: TeamBranches) -> None:
    team = Team.objects.filter(pk=branches.team.pk)
    if commit := team.values_list("next_integration", flat=True).get():
        move_integration(branches, commit)
        with writing():
            team.update(next_integration="")


def finish_interrupted_merge(branches: TeamBranches) -> None:
    merge = open_merge(branches.team)
    if merge and merge.built and (tip := branches.tip(merge.target)):
        repository, commit = branches.repository, merge.built["commit"]
        if repository.has_commit(commit) and repository.is_ancestor(commit, tip):
            finish_merge(branches, merge)


def finish_merge(branches: TeamBranches, shipment: Shipment) -> None:
    """The user's branch holds the shipment's commits. Into another branch than the target, they were only copied."""
    team = branches.team
    assert shipment.built
    built: Built = shipment.built
    into_target = shipment.target == team.target
    following = _integration_after(branches, built) if into_target else ""
    with writing():
        if into_target:
            mark_merged(team, built["landing_ids"])
            for task_id, commit in built["commits"].items():
                Task.objects.filter(pk=task_id).update(merged_commit=commit)
            Team.objects.filter(pk=team.pk).update(synced_target=built["commit"], next_integration=following)
        set_state(shipment, ShipmentState.DONE)
        detail = Phrase("%(count)s tasks into %(target)s", count=len(built["task_ids"]), target=shipment.target)
        team_changed(team, Caller(shipment.by), "merged", detail)
    with suppress(InTheWay):  # the merge has happened; the next task reports what holds the integration branch
        follow_the_rows(branches)


def _integration_after(branches: TeamBranches, built: Built) -> str:
    """Its files stay as they are. Having the target as a parent keeps the merged tasks from conflicting later."""
    repository, team = branches.repository, branches.team
    tip = branches.require(team.integration)
    tree, rest = repository.tree_of(tip), unmerged_landings(team).exclude(task__in=built["task_ids"])
    if tree == repository.tree_of(built["commit"]) and not rest.exists():
        return built["commit"]
    joining = repository.commit_tree(tree, [tip, built["commit"]], f"Merge {team.target}")
    branches.pin_commit(joining)
    return joining
