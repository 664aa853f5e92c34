"""Keeping the integration branch abreast of the user's target branch."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.live.publish import publish
from tasks_app.git import Repository
from tasks_app.models import Member, Status, Task, TaskKind, Team
from tasks_app.state import gates
from tasks_app.state.task_insert import add_task
from tasks_app.state.task_queries import open_sync_task
from tasks_app.state.transitions import move, reload_task
from tasks_app.workspaces.team_branches import TeamBranches

SYNC_PRIORITY = 1_000_000


class TargetConflict(Refused):
    def __init__(self, task: Task) -> None:
        values = {"target": task.team.target, "id": task.pk}
        conflict = _("%(target)s conflicts with the team's finished work. Task #%(id)s resolves that.")
        unchecked = _("%(target)s has new commits. Task #%(id)s checks them together with the team's work.")
        super().__init__((conflict if task.resolves else unchecked) % values)
        self.task = task


def sync_target(branches: TeamBranches, resolver: Member | None) -> None:
    """Call with the team's git lock. `resolver` gets the conflict if the team has no worker to take it."""
    team, repository = branches.team, branches.repository
    target, ours = branches.require(team.target), branches.tip(team.integration)
    synced = Team.objects.values_list("synced_target", flat=True).get(pk=team.pk)
    if ours and target == synced:
        return None
    if ours is None or ours in (target, synced) or repository.is_ancestor(ours, target):
        return level_with_target(branches, target)
    if waiting := open_sync_task(team):  # it was made for the integration branch as that now stands
        raise TargetConflict(waiting)
    # After an amend, a rebase or a reset, what the user dropped must not come back through the integration branch.
    rewritten = is_rewritten(repository, synced, target)
    if rewritten or not repository.is_ancestor(target, ours):
        merged = repository.merge(ours, target, base=synced if rewritten else None)
        if merged.conflicts:
            raise TargetConflict(_conflict_task(branches, resolver, merged.tree, ours, target))
        if merged.tree == repository.tree_of(target):  # it got there by a squash or a pull request
            return level_with_target(branches, target)
        if rewritten:
            message = f"Carry the finished tasks over to the rewritten {team.target}"
            branches.place(team.integration, repository.commit_tree(merged.tree, [target], message))
        else:
            merge = repository.commit_tree(merged.tree, [ours, target], f"Merge {team.target}")
            branches.advance(team.integration, merge, ours)
    with writing():
        Team.objects.filter(pk=team.pk).update(synced_target=target)
    return None


def is_rewritten(repository: Repository, synced: str, target: str) -> bool:
    return bool(synced) and repository.has_commit(synced) and not repository.is_ancestor(synced, target)


def require_checked(branches: TeamBranches, resolver: Member | None) -> None:
    """Two sides that pass alone can fail together, and their merge must not reach the user's branch unchecked."""
    team, tip = branches.team, branches.require(branches.team.integration)
    done = team.tasks.filter(status=Status.DONE)
    if not team.check_command or tip == branches.tip(team.target) or done.filter(shipped=False, candidate=tip).exists():
        return
    if done.filter(kind=TaskKind.SYNC, commit=tip).exists():
        return
    if waiting := open_sync_task(team):
        raise TargetConflict(waiting)
    title = f"Check the team's work together with the new commits on {team.target}"
    with writing():
        task = _sync_task(
            team, resolver, title, "If the checks fail, make them pass.", base=tip, commit=tip, generated_commit=tip
        )
        gates.submit(task, result="They pass the checks together.")
    raise TargetConflict(task)


def level_with_target(branches: TeamBranches, target: str) -> None:
    """The target holds all of the team's finished work."""
    team = branches.team
    branches.place(team.integration, target)
    with writing():
        Team.objects.filter(pk=team.pk).update(synced_target=target, merge_wanted=False, merge_detail="")
        if team.tasks.filter(status=Status.DONE, shipped=False).update(shipped=True):
            publish(team.topic, {"kind": "team"})
            if needless := open_sync_task(team):  # the user has merged by hand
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
