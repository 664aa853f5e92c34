"""From a file's items to tasks that the board will accept, with a note for all that had to change.

In the graph of links, a new item is its index in the file, and a task on the board is minus its id.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from jaw_web import limits
from jaw_web.phrase import Phrase
from tasks_app.backlogs.cycles import links_to_drop
from tasks_app.backlogs.items import Backlog, Item, link, one_line
from tasks_app.backlogs.recognising import OnBoard, recognise

CLOSED = Phrase("These are closed, and are left out")
KNOWN = Phrase("These are on the board already, and stay as they are")
RENAMED = Phrase("These are on the board already under another title, and stay as they are")
CLOSED_THERE = Phrase("These are closed in the file, but still open on the board")
LONG_TITLE = Phrase("These titles are shortened, and the description has them in full")
NO_PARENT = Phrase("The parent of these is closed or not in the file, so they arrive on their own")
BUSY_PARENT = Phrase("The parent of these has left the backlog, so they arrive on their own")
NO_ROOM = Phrase("These would make their parent's subtasks too many or too deep, so they arrive on their own")
NEEDS_CLOSED = Phrase("These dependencies are on closed items, and are dropped")
DANGLING = Phrase("These dependencies name something that is not in the file, and are dropped")
CYCLE = Phrase("These links would make tasks wait for each other in a cycle, and are dropped")
LIFTED = Phrase("A task lands together with its subtasks, so these wait for the whole task and not only for a subtask")
NOT_ADDED = Phrase("These dependencies are not added, since the task that would wait is on the board already")
NO_TITLE = Phrase("The title is empty. Give it one.")


class Planned(NamedTuple):
    """As in a `TaskDraft`, a number is a task's id and a string is another planned item's `name`."""

    item: Item
    parent: int | str | None
    depends_on: list[int | str]


def plan(backlog: Backlog, board: Mapping[int, OnBoard], dependencies: Iterable[tuple[int, int]]) -> list[Planned]:
    """Notes and mistakes are added to the backlog's. `dependencies` are those among the tasks of `board`."""
    planner = _Planner(backlog, board)
    planner.place_subtasks()
    planner.link(dependencies)

    def reference(node: int) -> int | str:
        return -node if node < 0 else backlog.items[node].name

    return [
        Planned(
            backlog.items[node],
            reference(planner.parents[node]) if node in planner.parents else None,
            [reference(each) for each in planner.needs.get(node, ())],
        )
        for node in planner.new
    ]


class _Planner:
    def __init__(self, backlog: Backlog, board: Mapping[int, OnBoard]) -> None:
        self.items, self.notes, self.mistakes, self.board = backlog.items, backlog.notes, backlog.mistakes, board
        for item in self.items:
            self._tidy(item)
        self.names = self._names()
        named = {index: self._find(item.parent) for index, item in enumerate(self.items) if item.parent}
        self.file_parents = {index: parent for index, parent in named.items() if parent is not None}
        self.known = recognise(self.items, self.file_parents, board)
        self.new = [index for index, item in enumerate(self.items) if self._is_new(index, item)]
        self.parents = {-task.id: -task.parent for task in board.values() if task.parent}
        self.needs: dict[int, list[int]] = {}

    def place_subtasks(self) -> None:
        wanted: dict[int, list[int]] = {}
        for index in self.new:
            if not (item := self.items[index]).parent:
                continue
            parent = self._node(self.file_parents[index]) if index in self.file_parents else None
            if parent is None or (parent < 0 and not self.board[-parent].adopts):
                self.notes.add(NO_PARENT if parent is None else BUSY_PARENT, link(item.name, item.parent))
            else:
                wanted[index] = [parent]
        self._drop_cycles(wanted, {})
        children = Counter(self.parents.values())
        for index in wanted:
            waiting = []  # from the top down, so that each knows how deep it is
            while wanted.get(index):
                waiting.append((index, index := wanted[index].pop()))
            for child, parent in reversed(waiting):
                if children[parent] < limits.SUBTASKS and len(self._line(parent)) < limits.SUBTASK_DEPTH:
                    self.parents[child] = parent
                    children[parent] += 1
                else:
                    self.notes.add(NO_ROOM, self._name(child))

    def link(self, on_board: Iterable[tuple[int, int]]) -> None:
        old_needs: dict[int, list[int]] = defaultdict(list)
        for task, needed in on_board:
            old_needs[-task].append(-needed)
        fixed = defaultdict(list, {task: [*needs] for task, needs in old_needs.items()})
        for child, parent in self.parents.items():
            fixed[parent].append(child)
        self.needs = self._stated_needs()
        self._drop_cycles(self.needs, fixed)

        # A subtask starts without regard to its parent, so it is given what its parent waits for.
        stated = old_needs | self.needs
        inherited = {
            index: [each for above in self._line(index)[1:] for each in stated.get(above, ())]
            for index in self.new
            if index in self.parents
        }
        for index, needs in self.needs.items():
            fixed[index] += needs
        dropped = set(links_to_drop({index: needs for index, needs in inherited.items() if needs}, fixed))
        for index, needs in inherited.items():
            more = [each for each in needs if (index, each) not in dropped]
            self.needs[index] = list(dict.fromkeys([*self.needs.get(index, ()), *more]))

    def _stated_needs(self) -> dict[int, list[int]]:
        needs: dict[int, dict[int, None]] = defaultdict(dict)
        for index, other in self._stated_links():
            waiter, awaited = self._node(index), self._node(other)
            if waiter is None:
                continue
            if waiter < 0:
                if awaited is not None and awaited >= 0:
                    self._note(NOT_ADDED, index, other)
            elif awaited is None:
                self._note(NEEDS_CLOSED, index, other)
            else:
                if awaited in self.parents and (root := self._line(awaited)[-1]) != self._line(waiter)[-1]:
                    self._note(LIFTED, index, other)
                    awaited = root
                needs[waiter][awaited] = None
        return {waiter: list(awaited) for waiter, awaited in needs.items()}

    def _stated_links(self) -> Iterable[tuple[int, int]]:
        """Which item waits for which. A file may say so at either end."""
        for index, item in enumerate(self.items):
            for names, waits in ((item.needs, True), (item.blocks, False)):
                for name in names:
                    if (other := self._find(name)) is not None:
                        yield (index, other) if waits else (other, index)
                    elif not item.closed and index not in self.known:
                        self.notes.add(DANGLING, link(item.name, name) if waits else link(name[:80], item.name))

    def _drop_cycles(self, loose: dict[int, list[int]], fixed: Mapping[int, list[int]]) -> None:
        for waiter, awaited in links_to_drop(loose, fixed):
            loose[waiter].remove(awaited)
            self._note(CYCLE, waiter, awaited)

    def _tidy(self, item: Item) -> None:
        item.title, item.source = one_line(item.title), one_line(item.source)
        if not item.title and not item.closed:
            self.mistakes.add(NO_TITLE, item.place)
        if len(item.title) > limits.TITLE_CHARACTERS:
            item.description = f"{item.title}\n\n{item.description}"
            item.title = f"{item.title[: limits.TITLE_CHARACTERS - 1]}…"
            if not item.closed:
                self.notes.add(LONG_TITLE, item.name)

    def _names(self) -> dict[str, int]:
        """A key comes before an alias, and that before a title."""
        names: dict[str, int] = {}
        for index, item in enumerate(self.items):
            if item.key and (first := names.setdefault(item.key, index)) != index:
                sentence = Phrase("It has the same id as %(place)s. Give each its own.", place=self.items[first].place)
                self.mistakes.add(sentence, item.place)
        for attribute in ("key", "alias", "title"):
            for index, item in enumerate(self.items):
                if name := getattr(item, attribute):
                    names.setdefault(_loosely(name), index)
        return names

    def _find(self, name: str) -> int | None:
        return self.names[name] if name in self.names else self.names.get(_loosely(name))

    def _is_new(self, index: int, item: Item) -> bool:
        task = self.known.get(index)
        if item.closed:
            still_open = task and not task.is_finished
            self.notes.add(*(CLOSED_THERE, self._with_task(index)) if still_open else (CLOSED, item.name))
        elif task:
            self.notes.add(KNOWN if task.title == item.title else RENAMED, self._with_task(index))
        return not (item.closed or task)

    def _with_task(self, index: int) -> str:
        return Phrase("%(item)s (#%(id)s)", item=self.items[index].name, id=self.known[index].id)

    def _node(self, index: int) -> int | None:
        if self.items[index].closed:
            return None
        return -self.known[index].id if index in self.known else index

    def _line(self, node: int) -> list[int]:
        """The node, then its parent, and so on up to the top."""
        line = [node]
        while line[-1] in self.parents:
            line.append(self.parents[line[-1]])
        return line

    def _name(self, node: int) -> str:
        return f"#{-node}" if node < 0 else self.items[node].name

    def _note(self, sentence: str, waiter: int, awaited: int) -> None:
        self.notes.add(sentence, link(self._name(waiter), self._name(awaited)))


def _loosely(name: str) -> str:
    """A spreadsheet may have made `7.0` of the id 7, and a person `#7`."""
    return unicodedata.normalize("NFKC", one_line(name)).casefold().removeprefix("#").removesuffix(".0")
