"""Which items of a file are on the board already."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from tasks_app.backlogs.items import Item


class OnBoard(NamedTuple):
    id: int
    source: str
    title: str
    parent: int | None
    is_finished: bool
    adopts: bool  # a new subtask would hold up nothing that is under way


def recognise(items: Sequence[Item], parents: Mapping[int, int], board: Mapping[int, OnBoard]) -> dict[int, OnBoard]:
    """The task of each item that has one, by the item's index. `parents` is by index too."""
    found: dict[int, OnBoard] = {}
    free = {task.id: task for task in board.values() if task.source}
    tasks_per_source = Counter(task.source for task in free.values())

    def pair(
        indexes: Sequence[int], of_item: Callable[[int], Hashable], of_task: Callable[[OnBoard], Hashable]
    ) -> dict[int, OnBoard]:
        alike: dict[Hashable, deque[OnBoard]] = defaultdict(deque)
        for task in free.values():
            alike[of_task(task)].append(task)
        return {i: tasks.popleft() for i in indexes if i not in found and (tasks := alike.get(of_item(i)))}

    def keep(pairs: dict[int, OnBoard]) -> None:
        found.update(pairs)
        for task in pairs.values():
            del free[task.id]

    def by_source(indexes: Sequence[int]) -> dict[int, OnBoard]:
        return pair(indexes, lambda i: items[i].source, lambda task: task.source)

    if not free:
        return found
    numbered = [i for i, item in enumerate(items) if not item.source_is_unique]
    keep(pair(range(len(items)), lambda i: (items[i].source, items[i].title), lambda task: (task.source, task.title)))
    keep(by_source([i for i, item in enumerate(items) if item.source_is_unique]))
    # A list that was renumbered still has its titles.
    keep(
        pair(
            numbered,
            lambda i: (_list(items[i].source), items[i].title, items[parents[i]].title if i in parents else ""),
            lambda task: (_list(task.source), task.title, board[task.parent].title if task.parent else ""),
        )
    )
    # A known number under a new title was renamed, unless the file is another list that has the same numbers.
    renamed = by_source(numbered)
    if len(renamed) <= len(found) and all(tasks_per_source[task.source] == 1 for task in found.values()):
        keep(renamed)
    return found


def _list(source: str) -> str:
    """The source without its id."""
    return source.rpartition(" ")[0]
