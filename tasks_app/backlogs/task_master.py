"""Task Master's `tasks.json`: `{"TAG": {"tasks": […]}}` or, from before it had tags, `{"tasks": […]}`."""

from typing import Any

from jaw_web.phrase import Phrase
from tasks_app.backlogs.items import Backlog, Item, described
from tasks_app.backlogs.records import Record, record
from tasks_app.backlogs.words import UNREAD_FIELDS, is_closed, priority_of

DEFAULT_TAG = "master"  # which Task Master gives to the tasks of an old file
ID_TWICE = Phrase("These ids are used more than once. Each item is kept, and dependencies lead to the first")


def tags_of(document: dict[str, Any]) -> dict[str, list[Any]]:
    found = {tag: part.get("tasks") for tag, part in document.items() if isinstance(part, dict)}
    found = {DEFAULT_TAG: document.get("tasks")} | found
    return {tag: tasks for tag, tasks in found.items() if isinstance(tasks, list)}


def read_tasks(document: dict[str, Any]) -> Backlog:
    backlog, tags = Backlog("Task Master"), tags_of(document)
    for tag, tasks in tags.items():
        _Tag(backlog, tag, is_alone=len(tags) == 1).read(tasks, None)
    is_old = DEFAULT_TAG not in document
    if rest := [name[:80] for name in document if name not in tags and not (is_old and name == "tasks")]:
        backlog.notes.add(UNREAD_FIELDS, *rest)
    return backlog


class _Tag:
    """Each tag is a list of its own, with its own ids."""

    def __init__(self, backlog: Backlog, tag: str, *, is_alone: bool) -> None:
        self.backlog, self.tag = backlog, tag
        self.prefix = "" if is_alone else f"{tag}/"
        self.ids: set[str] = set()

    def read(self, tasks: list[Any], parent: Item | None) -> None:
        above = f"{parent.key.removeprefix(self.prefix)}." if parent else ""
        siblings = {str(each.get("id")) for each in tasks if isinstance(each, dict)} if parent else set()
        for number, value in enumerate(tasks, 1):
            own = str(value.get("id") or number).strip() if isinstance(value, dict) else str(number)
            full = self._unused(above + own.removeprefix(above))
            if not (task := record(self.backlog, Phrase("Task %(id)s", id=self.prefix + full), value)):
                continue
            # In a subtask, a bare number means a sibling if there is one, and otherwise a task.
            needs = [above + each if each in siblings and each != own else each for each in task.texts("dependencies")]
            subtasks = task.entries("subtasks")
            item = self._item(task, full, parent)
            item.needs = [self.prefix + each for each in needs]
            self.backlog.items.append(item)
            self.read(subtasks, item)

    def _unused(self, full: str) -> str:
        """Real files repeat ids, and Task Master itself puts up with that."""
        if full in self.ids:
            self.backlog.notes.add(ID_TWICE, self.prefix + full)
            full = f"{full}~{len(self.ids)}"
        self.ids.add(full)
        return full

    def _item(self, task: Record, full: str, parent: Item | None) -> Item:
        for name in ("id", "parentTaskId", "parentId"):  # its place in the file says as much
            task.unread.pop(name, None)
        priority = task.text("priority")
        item = Item(
            task.place,
            task.text("title"),
            key=self.prefix + full,
            description=described(task.prose("description"), {"Details": task.prose("details")}, {}),
            dod="\n\n".join(filter(None, (task.prose("acceptanceCriteria"), task.prose("testStrategy")))),
            priority=parent.priority if parent and not priority else priority_of(self.backlog, priority),
            closed=is_closed(self.backlog, task.text("status")),
            source=self.backlog.source_for(f"{self.tag} {full}", ""),
            source_is_unique=False,
            parent=parent.key if parent else "",
        )
        if not item.closed:
            task.note_the_rest()
        return item
