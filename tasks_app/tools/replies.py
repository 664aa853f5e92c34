"""Tasks as tools return them: short, because an agent's context is small and paid for."""

from typing import Any

from django.db.models import QuerySet

from tasks_app.models import Task, Team
from tasks_app.serializers.tasks import TaskJson, tasks_json

LISTED_TASKS = 100
RESULT_CHARACTERS = 600
SUMMARY_FIELDS = ("id", "title", "status", "reason", "detail", "agent", "priority", "depends_on", "parent", "result")


def summaries(team: Team, tasks: QuerySet[Task]) -> dict[str, Any]:
    """The newest of them, oldest first, and how many there are in all if that is more."""
    ids = list(tasks.order_by("-id").values_list("id", flat=True)[: LISTED_TASKS + 1])
    shown = Task.objects.filter(pk__in=ids[:LISTED_TASKS]).order_by("id")
    listed: dict[str, Any] = {"tasks": [_summary(task) for task in tasks_json(team, shown)]}
    return listed | ({"total": tasks.count()} if len(ids) > LISTED_TASKS else {})


def _summary(task: TaskJson) -> dict[str, Any]:
    summary = {name: value for name, value in task.items() if value and name in SUMMARY_FIELDS}
    if len(task["result"]) > RESULT_CHARACTERS:
        summary["result"] = task["result"][:RESULT_CHARACTERS] + "… (get_task has the rest)"
    return summary
