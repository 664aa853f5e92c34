"""Finding tasks."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from jaw_web import prepared
from jaw_web.access.caller import OWNER, Caller
from jaw_web.errors import NotFound
from tasks_app.models import FINISHED, UNFINISHED, Member, Reason, Status, Task, TaskKind, Team
from tasks_app.state.attempts import hidden_from
from tasks_app.state.team_queries import of_team


def get_task(team: Team, task_id: int, seen_by: Caller = OWNER) -> Task:
    found = prepared.rows(
        lambda team, pk: Task.objects.filter(team=team, pk=pk).select_related("member"), team, task_id
    )
    if found and found[0].reason == Reason.WON and not seen_by.is_owner:  # a resumed session still knows it by that id
        return get_task(team, found[0].contest_id or 0)
    if not found or (found[0].contest_id and hidden_from(seen_by).filter(pk=task_id).exists()):
        raise NotFound(_("%(team)s has no task #%(id)s. Check the id.") % {"team": team, "id": task_id})
    return of_team(team, found)[0]


def in_column(tasks: QuerySet[Task], status: str) -> QuerySet[Task]:
    order = ("-updated_at",) if status in FINISHED else ("-priority", "id")
    return tasks.filter(status=status).order_by(*order)


def with_member(tasks: QuerySet[Task], *members: Member) -> QuerySet[Task]:
    """Those that are with one of the members, or at which one of them has an attempt that is still in the running."""
    attempts = Task.objects.filter(member__in=members, contest__kind=TaskKind.CONTEST)
    return tasks.filter(Q(member__in=members) | Q(pk__in=attempts.values("contest")))


def open_sync_task(team: Team) -> Task | None:
    """The task that resolves a conflict with the target. Until it is done or cancelled, the rest wait."""
    return prepared.first(
        lambda team: Task.objects.filter(
            team=team, kind=TaskKind.SYNC, status__in=(*UNFINISHED, Status.FAILED)
        ).order_by("id"),
        team,
    )


def has_open_subtasks(task: Task) -> bool:
    return prepared.exists(lambda task: Task.objects.filter(parent=task, status__in=UNFINISHED), task)


def subtasks_below(task: Task, **wanted: str) -> list[int]:
    """At any depth. One that lacks the `wanted` values is left out, together with all below it."""
    if not prepared.exists(lambda task: Task.objects.filter(parent=task), task):
        return []
    found: list[int] = []
    level = [task.pk]
    while level := list(Task.objects.filter(parent__in=level, **wanted).values_list("pk", flat=True)):
        found += level
    return found
