"""What has landed on a team's integration branch, and has yet to reach the target."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from jaw_web import prepared
from jaw_web.live.publish import publish
from tasks_app.models import Landing, Status, Task, TaskKind, Team

# Not those whose pull request is merged. They count as merged, though the target lacks them until the user pulls.
YET_TO_LEAVE = Q(unmerged=True, merged_as="")


def unmerged_landings(team: Team) -> QuerySet[Landing]:
    return team.landings.filter(unmerged=True)


def tasks_to_merge(team: Team) -> QuerySet[Task]:
    return team.tasks.filter(status=Status.DONE, shipped=False)


def is_unmerged(task: Task) -> bool:
    return prepared.exists(lambda task: Landing.objects.filter(YET_TO_LEAVE, task=task), task)


def has_left(task: Task) -> bool:
    """Whether its change, or its goal's, has reached the user's branch. Until then a reply continues it."""
    root = task.root or task
    return root.is_finished and (root.kind == TaskKind.SYNC or (root.landings.exists() and not is_unmerged(root)))


def record_landing(task: Task) -> None:
    """A resolved conflict with the target is no change of its own: it leaves within the tasks that conflicted."""
    if not task.resolves:
        change = {"onto": task.candidate_onto, "commit": task.candidate, "head": task.commit}
        Landing.objects.create(team=task.team, task=task, unmerged=task.root_id is None, **change)


def mark_merged(team: Team, landing_ids: Collection[int] | None = None) -> bool:
    """These landings, or all, have reached the target. False if that is no news."""
    landings = unmerged_landings(team) if landing_ids is None else unmerged_landings(team).filter(pk__in=landing_ids)
    if not landings.update(unmerged=False):
        return False
    _mark_shipped(team)
    return True


def mark_merged_on_remote(team: Team, landing_ids: Collection[int], commit: str) -> None:
    if team.landings.filter(YET_TO_LEAVE, pk__in=landing_ids).update(merged_as=commit):
        _mark_shipped(team)


def _mark_shipped(team: Team) -> None:
    tasks_to_merge(team).exclude(pk__in=team.landings.filter(YET_TO_LEAVE).values("task")).update(shipped=True)
    publish(team.topic, {"kind": "team"})
    publish(team.topic, {"kind": "tasks"})
