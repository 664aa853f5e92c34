"""An import's report as JSON."""

from typing_extensions import TypedDict

from tasks_app.models import Status, Team
from tasks_app.serializers.tasks import TaskJson, tasks_json
from tasks_app.state.imports import Imported
from tasks_app.state.task_draft import TaskDraft


class PlannedJson(TypedDict):
    """In `parent` and `depends_on`, a number is a task's id and a string is another planned task's `key`."""

    key: str
    title: str
    status: str
    priority: int
    parent: int | str | None
    depends_on: list[int | str]
    source: str | None


class ImportNoteJson(TypedDict):
    text: str
    about: list[str]


class ImportJson(TypedDict):
    format: str
    dry_run: bool
    planned: list[PlannedJson]
    tasks: list[TaskJson]
    notes: list[ImportNoteJson]


def import_json(team: Team, imported: Imported) -> ImportJson:
    """A dry run has `planned`, and a real one `tasks`."""
    ids = [task.pk for task in imported.tasks]
    # One transaction made them all, so no other task lies between the first and the last.
    created = team.tasks.filter(pk__range=(min(ids, default=0), max(ids, default=0)))
    return {
        "format": imported.format,
        "dry_run": imported.dry_run,
        "planned": list(map(planned_json, imported.drafts)) if imported.dry_run else [],
        "tasks": tasks_json(team, created.order_by("id")),
        "notes": [{"text": text, "about": about} for text, about in imported.notes.listed()],
    }


def planned_json(draft: TaskDraft) -> PlannedJson:
    return {
        "key": draft.key,
        "title": draft.columns["title"],
        "status": draft.status or (Status.BACKLOG if draft.backlog else Status.PENDING).value,
        "priority": draft.priority,
        "parent": draft.parent,
        "depends_on": list(draft.depends_on),
        "source": draft.source or None,
    }
