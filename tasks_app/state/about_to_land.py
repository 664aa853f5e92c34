"""Members who had better wait a moment, because their own task is about to free one that is more urgent."""

from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from tasks_app.models import Dependency, Reason, Stage, Status, Team

MOMENT = timedelta(seconds=3)


def members_to_save(team: Team, *, above_priority: int) -> set[int]:
    stages = [Stage.MERGE, Stage.MERGE_CHECK] + [Stage.CHECKS] * (not (team.v1 or team.v2 or team.approval))
    landing = team.tasks.filter(status=Status.REVIEW, stage__in=stages, submitted_at__gt=timezone.now() - MOMENT)
    others = Dependency.objects.filter(task=OuterRef("task")).exclude(pk=OuterRef("pk"))
    freed = Dependency.objects.filter(
        Q(task__member=None) | Q(task__member=F("needs__member")),
        ~Exists(others.exclude(needs__status=Status.DONE)),
        needs__in=landing,
        task__reason=Reason.DEPENDENCY,
        task__priority__gt=above_priority,
    )
    return set(freed.values_list("needs__member", flat=True))
