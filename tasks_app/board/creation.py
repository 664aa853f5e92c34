"""Putting new tasks on the board."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from textwrap import shorten
from typing import Any

from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.bulk import insert_all, insert_rows, update_all
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, NotFound, Refused, TooLarge
from jaw_web.names import clean_text, one_of
from tasks_app.board import graph
from tasks_app.board.announcing import needs_changed, tasks_changed
from tasks_app.board.models import FINISHED, Dependency, Phase, Reason, Status, Task, TaskKind
from tasks_app.board.transitions import WAITS_ON_GRAPH, reconsider
from tasks_app.scheduling.models import Turn
from tasks_app.teams import rights
from tasks_app.teams.members import seat_for_dispatch
from tasks_app.teams.models import Member, Role, Team
from tasks_app.teams.queries import get_member, top_leader
from tasks_app.workspaces.sharing import share_work

LARGEST_PRIORITY = 2**31 - 1
HEADLINE_CHARACTERS = 120
TITLE = gettext_lazy("title")  # translated only for a refusal, not for each row of an import


@dataclass(frozen=True)
class TaskDraft:
    """In `depends_on` and `parent`, a number is a task's id and a string is another draft's `key`."""

    title: str
    description: str = ""
    dod: str = ""
    priority: int = 0
    depends_on: Sequence[int | str] = ()
    agent: str = ""
    backlog: bool = False
    key: str = ""
    parent: int | str | None = None
    status: str = ""  # with `result`, for importing finished tasks
    result: str = ""


def create_tasks(caller: Caller, team: Team, drafts: Sequence[TaskDraft]) -> list[Task]:
    """All or nothing. What a leader's run creates becomes subtasks of the task that it works on."""
    if len(drafts) > limits.IMPORT_TASKS:
        raise TooLarge(_("At most %(limit)s tasks can be created at once.") % {"limit": limits.IMPORT_TASKS})
    turn = _delegating(caller, team)
    if turn and any(draft.parent or draft.status or draft.backlog for draft in drafts):
        raise Forbidden(_("Only the owner may set a task's parent or status, or put it in the backlog."))
    tasks = [_from_draft(caller, team, draft) for draft in drafts]
    with writing():
        members = {name: _addressee(turn, get_member(team, name)) for name in {d.agent for d in drafts if d.agent}}
        for task, draft in zip(tasks, drafts, strict=True):
            task.member, task.addressed = members.get(draft.agent), bool(draft.agent)
        return _insert(caller, team, tasks, drafts, turn.task if turn else None) if tasks else []


def dispatch(
    caller: Caller, team: Team, *, agent: str, text: str, phase: str = Phase.BUILD, request_id: str = ""
) -> Task:
    turn = _delegating(caller, team)
    fields: dict[str, Any] = {
        "phase": one_of(phase, Phase.values, what=_("phase")),
        "request_id": request_id[:64],
        **worded(text),
    }
    with writing():
        if request_id and (repeated := Task.objects.filter(request_id=request_id[:64], team=team).first()):
            return repeated
        member = _addressee(turn, seat_for_dispatch(caller, team, agent))
        kind = TaskKind.GOAL if member.role == Role.LEADER and member.reports_to_id is None else TaskKind.DISPATCH
        return add_task(caller, team, member, kind, parent=turn.task if turn else None, **fields)


@writing()
def set_goal(caller: Caller, team: Team, text: str) -> Task:
    caller.require_owner(_("set a goal"))
    leader = top_leader(team)
    if leader is None:
        raise Refused(_("%(team)s has no leader. Spawn one, or address an employee with @Name.") % {"team": team})
    return add_task(caller, team, leader, TaskKind.GOAL, **worded(text))


def add_task(
    by: Caller, team: Team, member: Member | None, kind: TaskKind, *, parent: Task | None = None, **fields: Any
) -> Task:
    """One task whose fields and rights are already checked. Call it inside `writing()`."""
    task = Task(team=team, member=member, kind=kind, created_by=by.name, **({"addressed": bool(member)} | fields))
    return _insert(by, team, [task], [TaskDraft(task.title)], parent)[0]


def worded(text: str) -> dict[str, Any]:
    """A title and a description for a task that was given as one text."""
    text = clean_text(text, what=_("task"), required=True)
    first_line = " ".join(text.partition("\n")[0][: 4 * HEADLINE_CHARACTERS].split())
    title = shorten(first_line, HEADLINE_CHARACTERS, placeholder="…")
    title = title if len(title) > 1 or title == first_line else f"{first_line[:HEADLINE_CHARACTERS]}…"
    return {"title": title, "description": "" if title == text else text}


def clean_fields(**given: Any) -> dict[str, Any]:
    """The fields that a user writes, less those that are None."""
    fields = {name: value for name, value in given.items() if value is not None}
    for name in fields.keys() & {"description", "dod", "result"}:
        fields[name] = clean_text(fields[name], what=name)
    if "title" in fields:
        fields["title"] = " ".join(clean_text(fields["title"], what=TITLE, required=True).split())
        if len(fields["title"]) > limits.TITLE_CHARACTERS:
            raise TooLarge(
                _("A title may have %(limit)s characters. Put the rest in the description.")
                % {"limit": limits.TITLE_CHARACTERS}
            )
    if abs(fields.get("priority", 0)) > LARGEST_PRIORITY:
        raise Invalid(_("A priority must lie within ±%(limit)s.") % {"limit": LARGEST_PRIORITY})
    return fields


def existing_tasks(team: Team, ids: set[int]) -> dict[int, Task]:
    found = Task.objects.filter(team=team).in_bulk([each for each in ids if 0 < each < 2**63]) if ids else {}
    if missing := ids - found.keys():
        raise NotFound(_("%(team)s has no task #%(id)s. Check the id.") % {"team": team, "id": min(missing)})
    return found


def require_reachable(task: Task, needed: Task) -> None:
    """A subtask's work is on its goal's branch until the whole goal lands, so outsiders could not see it."""
    if needed.root_id and needed.root_id != (task.root_id or task.pk):
        raise Invalid(
            _("#%(id)s is part of #%(root)s, whose work lands as a whole. Depend on #%(root)s instead.")
            % {"id": needed.pk, "root": needed.root_id}
        )


def _delegating(caller: Caller, team: Team) -> Turn | None:
    turn = rights.creating_turn(caller, team)
    if turn:
        share_work(turn)  # so that its reports start from what it has written so far
    return turn


def _addressee(turn: Turn | None, member: Member) -> Member:
    if turn and turn.member:
        rights.require_report(turn.member, member)
    return member


def _from_draft(caller: Caller, team: Team, draft: TaskDraft) -> Task:
    fields = clean_fields(
        title=draft.title, description=draft.description, dod=draft.dod, priority=draft.priority, result=draft.result
    )
    task = Task(team=team, created_by=caller.name, status=Status.BACKLOG if draft.backlog else Status.PENDING, **fields)
    if draft.status in FINISHED:
        task.status, task.finished_at, task.shipped, task.forced = draft.status, timezone.now(), True, True
    return task


def _insert(by: Caller, team: Team, tasks: list[Task], drafts: Sequence[TaskDraft], parent: Task | None) -> list[Task]:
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
        insert_all([task for task, _parent in generation])
    for task, needed in zip(tasks, needs, strict=True):
        for each in needed:
            require_reachable(task, each)
    if links := [(task.pk, each.pk) for task, needed in zip(tasks, needs, strict=True) for each in needed]:
        insert_rows(Dependency, ("task_id", "needs_id"), links)
        _start_blocked(tasks, needs)
    tasks_changed(tasks, by, "created")
    adopters = {each.pk: each for each in parents if each}
    _require_room(adopters, tasks)
    reconsider(
        task
        for task, needed in zip(tasks, needs, strict=True)
        if task.status == Status.PENDING and (needed or task.pk in adopters)
    )
    if adopters.keys() & old.keys():
        reconsider(Task.objects.filter(WAITS_ON_GRAPH, pk__in=adopters.keys() & old.keys()).select_related("team"))
    if any(task.member is None or task.reason == Reason.DEPENDENCY_FAILED for task in tasks):
        needs_changed()  # there may be nobody to take them
    return tasks


def _start_blocked(tasks: list[Task], needs: list[list[Task]]) -> None:
    """A task that simply waits for others is born blocked, which spares an import a move for each."""
    blocked = []
    for task, needed in zip(tasks, needs, strict=True):
        unmet = sorted((each.pk, each.status) for each in needed if each.status != Status.DONE)
        if (
            task.status == Status.PENDING
            and unmet
            and (why := graph.dependency_obstacle(unmet)).reason == Reason.DEPENDENCY
        ):
            task.status, task.reason, task.detail_text, task.detail_values = (
                Status.BLOCKED,
                why.reason,
                why.text,
                why.values,
            )
            blocked.append(task)
    update_all(blocked, ("status", "reason", "detail_text", "detail_values"))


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
        edges += graph.upstream_edges({each.pk for needed in needs for each in needed} & old.keys())
    graph.refuse_cycles(edges)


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
        if parent and not task.is_finished and (parent.is_finished or parent.stage):
            raise Refused(_("Task #%(id)s is past taking subtasks.") % {"id": parent.pk})
    counts = Task.objects.filter(parent__in=parents).values("parent").annotate(count=Count("id"))
    if parents and counts.filter(count__gt=limits.SUBTASKS).exists():
        raise TooLarge(_("A task may have %(limit)s subtasks. Make fewer, larger ones.") % {"limit": limits.SUBTASKS})
