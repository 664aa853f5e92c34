"""Writing new tasks with their links, once it is settled that the caller may."""

from collections.abc import Hashable, Sequence
from graphlib import TopologicalSorter
from typing import Any

from django.db.models import Count
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.bulk import insert_rows, update_all
from jaw_web.errors import Invalid, NotFound, Refused, TooLarge
from jaw_web.rows import possible_ids
from tasks_app.models import Dependency, Member, Reason, Status, Task, TaskKind, Team
from tasks_app.state import dependencies
from tasks_app.state.events import needs_changed, tasks_changed
from tasks_app.state.task_draft import TaskDraft
from tasks_app.state.transitions import WAITS_ON_TASKS, update_blocking


def add_task(
    by: Caller, team: Team, member: Member | None, kind: TaskKind, *, parent: Task | None = None, **fields: Any
) -> Task:
    """One task whose fields and rights are already checked. Call it inside `writing()`."""
    task = Task(team=team, member=member, kind=kind, created_by=by.name, **({"addressed": bool(member)} | fields))
    return insert_tasks(by, team, [task], [TaskDraft(task.title)], parent)[0]


def insert_tasks(
    by: Caller, team: Team, tasks: list[Task], drafts: Sequence[TaskDraft], parent: Task | None
) -> list[Task]:
    named = {reference for draft in drafts for reference in (*draft.depends_on, draft.parent) if reference is not None}
    old = existing_tasks(team, {each for each in named if isinstance(each, int)} | ({parent.pk} if parent else set()))
    known: dict[Hashable, Task] = {**old, **_by_key(tasks, drafts, named)}  # type: ignore[dict-item]
    parents = [known.get(draft.parent or (parent.pk if parent else None)) for draft in drafts]
    needs = [[known[each] for each in dict.fromkeys(draft.depends_on)] for draft in drafts]
    _refuse_cycles(tasks, drafts, parents, needs, old)

    for generation in _generations(tasks, parents):
        for task, its_parent in generation:
            if its_parent:
                task.parent_id, task.root_id = its_parent.pk, its_parent.root_id or its_parent.pk
        Task.objects.bulk_create(task for task, _parent in generation)
    for task, needed in zip(tasks, needs, strict=True):
        for each in needed:
            require_reachable(task, each)
    if links := [(task.pk, each.pk) for task, needed in zip(tasks, needs, strict=True) for each in needed]:
        insert_rows(Dependency, ("task_id", "needs_id"), links)
        _start_blocked(tasks, needs)
    tasks_changed(tasks, by, "created")
    if adopters := {each.pk: each for each in parents if each}:
        _require_room(adopters, tasks)
    update_blocking(
        task
        for task, needed in zip(tasks, needs, strict=True)
        if task.status == Status.PENDING and (needed or task.pk in adopters)
    )
    if adopters.keys() & old.keys():
        update_blocking(Task.objects.filter(WAITS_ON_TASKS, pk__in=adopters.keys() & old.keys()).select_related("team"))
    if any(task.member is None or task.reason == Reason.DEPENDENCY_FAILED for task in tasks):
        needs_changed()  # there may be nobody to take them
    return tasks


def existing_tasks(team: Team, ids: set[int]) -> dict[int, Task]:
    found = Task.objects.filter(team=team).in_bulk(possible_ids(ids)) if ids else {}
    if missing := ids - found.keys():
        raise NotFound(_("%(team)s has no task #%(id)s. Check the id.") % {"team": team, "id": min(missing)})
    return found


def require_reachable(task: Task, needed: Task) -> None:
    """A subtask's work is on its goal's branch until the whole goal lands, so outsiders could not see it."""
    if task.competes or needed.contest_id:
        raise Invalid(_("Attempts have no dependencies of their own. Let a task depend on their contest instead."))
    if needed.root_id and needed.root_id != (task.root_id or task.pk):
        raise Invalid(
            _("#%(id)s is part of #%(root)s, whose work lands as a whole. Depend on #%(root)s instead.")
            % {"id": needed.pk, "root": needed.root_id}
        )


def _start_blocked(tasks: list[Task], needs: list[list[Task]]) -> None:
    """A task that simply waits for others is born blocked, which spares an import a move for each."""
    blocked = []
    for task, needed in zip(tasks, needs, strict=True):
        unmet = sorted((each.pk, each.status) for each in needed if each.status != Status.DONE)
        if (
            task.status == Status.PENDING
            and unmet
            and (why := dependencies.dependency_obstacle(unmet)).reason == Reason.DEPENDENCY
        ):
            task.status, task.reason, task.detail = Status.BLOCKED, why.reason, why.detail
            blocked.append(task)
    update_all(blocked, ("status", "reason", "detail"))


def _by_key(tasks: list[Task], drafts: Sequence[TaskDraft], named: set[int | str]) -> dict[str, Task]:
    by_key: dict[str, Task] = {}
    for task, draft in zip(tasks, drafts, strict=True):
        if draft.key and by_key.setdefault(draft.key, task) is not task:
            raise Invalid(_("Two tasks have the id “%(key)s”. Give each its own.") % {"key": draft.key})
    if missing := {each for each in named if isinstance(each, str)} - by_key.keys():
        raise NotFound(_("No task has the id “%(key)s”. Check the dependency.") % {"key": min(missing)})
    return by_key


def _refuse_cycles(
    tasks: list[Task],
    drafts: Sequence[TaskDraft],
    parents: list[Task | None],
    needs: list[list[Task]],
    old: dict[int, Task],
) -> None:
    labels = {
        id(task): f"“{draft.key}”" if draft.key else f"“{task.title}” ({number})"
        for number, (task, draft) in enumerate(zip(tasks, drafts, strict=True), 1)
    }

    def node(task: Task) -> Hashable:
        return task.pk or labels[id(task)]

    edges = [(node(task), node(each)) for task, needed in zip(tasks, needs, strict=True) for each in needed]
    edges += [(node(parent), node(task)) for task, parent in zip(tasks, parents, strict=True) if parent]
    if any(parent and parent.pk for parent in parents):  # else nothing that exists can come to wait for a new task
        edges += dependencies.upstream_edges({each.pk for needed in needs for each in needed} & old.keys())
    dependencies.refuse_cycles(edges)


def _generations(tasks: list[Task], parents: list[Task | None]) -> list[list[tuple[Task, Task | None]]]:
    """Parents are inserted before their subtasks, and otherwise the order is kept."""
    place = {id(task): number for number, task in enumerate(tasks)}
    sorter = TopologicalSorter(
        {number: [place[id(parent)]] if id(parent) in place else [] for number, parent in enumerate(parents)}
    )
    sorter.prepare()
    generations = []
    while ready := sorted(sorter.get_ready()):
        generations.append([(tasks[number], parents[number]) for number in ready])
        sorter.done(*ready)
    if len(generations) > limits.SUBTASK_DEPTH:
        raise TooLarge(_("Subtasks may nest %(limit)s deep.") % {"limit": limits.SUBTASK_DEPTH})
    return generations


def _require_room(parents: dict[int, Task], tasks: list[Task]) -> None:
    for task in tasks:
        parent = parents.get(task.parent_id or 0)
        if parent and not task.is_finished and not parent.takes_subtasks:
            raise Refused(_("Task #%(id)s is past taking subtasks.") % {"id": parent.pk})
    counts = Task.objects.filter(parent__in=parents).values("parent").annotate(count=Count("id"))
    if counts.filter(count__gt=limits.SUBTASKS).exists():
        raise TooLarge(_("A task may have %(limit)s subtasks. Make fewer, larger ones.") % {"limit": limits.SUBTASKS})
