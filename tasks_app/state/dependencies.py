"""What waits for what. A task waits for its dependencies, and a parent for its subtasks."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from jaw_web import prepared
from jaw_web.errors import Invalid
from jaw_web.phrase import Phrase
from tasks_app.models import UNFINISHED, Dependency, Note, Reason, Status, Task, Why

NAMED_AT_MOST = 3

# One query, however long the chain. Each step follows both kinds of link through their indexes.
UPSTREAM = f"""
    WITH RECURSIVE upstream(waiter, id) AS (
        SELECT id, id FROM {Task._meta.db_table} WHERE id IN ({{ids}})
        UNION
        SELECT upstream.id, CASE side.number WHEN 1 THEN dependency.needs_id ELSE subtask.id END
        FROM upstream
        CROSS JOIN (SELECT 1 AS number UNION ALL SELECT 2) AS side
        LEFT JOIN {Dependency._meta.db_table} AS dependency ON side.number = 1 AND dependency.task_id = upstream.id
        LEFT JOIN {Task._meta.db_table} AS subtask ON side.number = 2 AND subtask.parent_id = upstream.id
        WHERE dependency.needs_id IS NOT NULL OR subtask.id IS NOT NULL
    )
    SELECT waiter, id FROM upstream WHERE waiter <> id
"""


def upstream_edges(task_ids: Collection[int]) -> list[tuple[int, int]]:
    """Every (waiter, awaited) pair that can be reached from these tasks."""
    if not task_ids:
        return []
    with connection.cursor() as cursor:
        cursor.execute(UPSTREAM.format(ids=", ".join(str(int(each)) for each in task_ids)))
        return list(cursor.fetchall())


def refuse_cycles(edges: Iterable[tuple[Hashable, Hashable]]) -> None:
    """Nodes are task ids, or the labels of tasks that do not exist yet."""
    sorter: TopologicalSorter[Hashable] = TopologicalSorter()
    for waiter, awaited in edges:
        sorter.add(waiter, awaited)
    try:
        sorter.prepare()
    except CycleError as error:
        ring = [f"#{node}" if isinstance(node, int) else str(node) for node in reversed(error.args[1])]
        shown = " → ".join(ring if len(ring) <= 8 else [*ring[:6], "…", ring[-1]])
        raise Invalid(
            _("These tasks would wait for each other in a cycle: %(cycle)s. Drop one dependency.") % {"cycle": shown}
        ) from None


def obstacles(tasks: Sequence[Task]) -> dict[int, Why]:
    """For each of these tasks that cannot start, the reason."""
    ids = [task.pk for task in tasks]
    unmet: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for task_id, needs_id, status in prepared.rows(_unmet_dependencies, ids):
        unmet[task_id].append((needs_id, status))
    found = {task_id: dependency_obstacle(needs) for task_id, needs in unmet.items()}

    open_subtasks: dict[int, list[int]] = defaultdict(list)
    subtasks = prepared.rows(
        lambda ids: Task.objects.filter(parent__in=ids).order_by("id").values_list("parent", "id", "status"), ids
    )
    for parent_id, subtask_id, status in subtasks:
        if status in UNFINISHED:
            open_subtasks[parent_id].append(subtask_id)
    if open_subtasks:
        called = set(
            Note.objects.filter(task__in=open_subtasks, urgent=True, told=False).values_list("task", flat=True)
        )
        found = {each: subtask_obstacle(open_subtasks[each]) for each in open_subtasks.keys() - called} | found
    return found


def _unmet_dependencies(task_ids: list[int]) -> QuerySet[Dependency, tuple[int, int, str]]:
    unmet = Dependency.objects.filter(task__in=task_ids).exclude(needs__status=Status.DONE)
    return unmet.order_by("needs").values_list("task", "needs", "needs__status")


def dependency_obstacle(unmet: Sequence[tuple[int, str]]) -> Why:
    """`unmet` holds the id and the status of each dependency that is not done."""
    if dead := [task_id for task_id, status in unmet if status not in UNFINISHED]:
        text = Phrase(
            "Needs %(tasks)s, which ended without being done. Retry that, or drop the dependency.", tasks=listed(dead)
        )
        return Why(Reason.DEPENDENCY_FAILED, text)
    return Why(Reason.DEPENDENCY, Phrase("Waits for %(tasks)s.", tasks=listed([each for each, _ in unmet])))


def subtask_obstacle(subtask_ids: Sequence[int]) -> Why:
    return Why(Reason.SUBTASKS, Phrase("Waits for its subtasks: %(tasks)s.", tasks=listed(subtask_ids)))


def listed(task_ids: Sequence[int]) -> str:
    named = ", ".join(f"#{task_id}" for task_id in task_ids[:NAMED_AT_MOST])
    return named if len(task_ids) <= NAMED_AT_MOST else f"{named} +{len(task_ids) - NAMED_AT_MOST}"
