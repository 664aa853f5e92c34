"""Which tasks wait for which, and the longest chain of work that is left."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import chain, islice, pairwise

from tasks_app.models import UNFINISHED, Dependency, Task, Team
from tasks_app.pages.reports.layout import Drawing, Link, lay_out

MOST_TASKS = 60
MOST_OF_CRITICAL_PATH = 20
RECENT_LINKS = 200


@dataclass(frozen=True)
class Graph:
    drawing: Drawing
    tasks: dict[int, Task]
    critical: list[int]
    left_out: int  # unfinished tasks that are linked but not drawn

    def nodes(self) -> list[tuple[Task, tuple[int, int], bool]]:
        critical = set(self.critical)
        return [(self.tasks[pk], corner, pk in critical) for pk, corner in self.drawing.corners.items()]

    def edges(self) -> list[tuple[str, bool, bool]]:
        """Each one's path, whether it leads to a parent, and whether it is critical. Those come last, to lie on top."""
        critical = set(pairwise(self.critical))
        edges = [
            (path, self.tasks[first].parent_id == then, (first, then) in critical)
            for (first, then), path in self.drawing.paths.items()
        ]
        return sorted(edges, key=lambda edge: edge[2])


def graph_of(team: Team) -> Graph:
    dependencies = Dependency.objects.filter(task__team=team).values_list("needs", "task")
    subtasks = team.tasks.exclude(parent=None).values_list("pk", "parent")
    open_links = [
        *dependencies.filter(task__status__in=UNFINISHED, needs__status__in=UNFINISHED),
        *subtasks.filter(status__in=UNFINISHED),
    ]
    recent_links = [*dependencies.order_by("-pk")[:RECENT_LINKS], *subtasks.order_by("-pk")[:RECENT_LINKS]]
    critical = longest_chain(open_links)
    open_ids = sorted(set(chain.from_iterable(open_links)))
    wanted = dict.fromkeys(chain(critical[:MOST_OF_CRITICAL_PATH], open_ids, chain.from_iterable(recent_links)))
    tasks = team.tasks.select_related("member").in_bulk(list(islice(wanted, MOST_TASKS)))

    links = list(Dependency.objects.filter(task__in=list(tasks), needs__in=list(tasks)).values_list("needs", "task"))
    # A subtask that a sibling waits for reaches its parent through that sibling.
    relayed = {first for first, then in links if tasks[first].parent_id == tasks[then].parent_id}
    links += [
        (pk, task.parent_id)
        for pk, task in tasks.items()
        if task.parent_id is not None and task.parent_id in tasks and pk not in relayed
    ]
    return Graph(lay_out(sorted(tasks), links), tasks, critical, len(set(open_ids) - set(tasks)))


def longest_chain(links: Iterable[Link]) -> list[int]:
    before = defaultdict(list)
    for first, then in links:
        before[then].append(first)
    length: dict[int, int] = {}
    previous: dict[int, int | None] = {}
    for node in TopologicalSorter(before).static_order():
        best = previous[node] = max(before.get(node, ()), key=length.__getitem__, default=None)
        length[node] = 1 if best is None else length[best] + 1
    path = []
    last = max(length, key=length.__getitem__, default=None)
    while last is not None:
        path.append(last)
        last = previous[last]
    return path[::-1]
