"""Finding tasks."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from jaw_web.errors import NotFound
from tasks_app.models import FINISHED, UNFINISHED, Status, Task, TaskKind, Team


def get_task(team: Team, task_id: int) -> Task:
    found = team.tasks.filter(pk=task_id).select_related("member")[:1]
    if not found:
        raise NotFound(_("%(team)s has no task #%(id)s. Check the id.") % {"team": team, "id": task_id})
    return found[0]


def in_column(tasks: QuerySet[Task], status: str) -> QuerySet[Task]:
    order = ("-updated_at",) if status in FINISHED else ("-priority", "id")
    return tasks.filter(status=status).order_by(*order)


def open_sync_task(team: Team) -> Task | None:
    """The task that resolves a conflict with the target. Until it is done or cancelled, the rest wait."""
    return Task.objects.filter(team=team, kind=TaskKind.SYNC, status__in=(*UNFINISHED, Status.FAILED)).first()
