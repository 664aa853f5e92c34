"""What a search found, as JSON."""

from tasks_app.models import Task, Team
from tasks_app.serializers.tasks import TaskJson, tasks_json
from tasks_app.state.search_hits import Hit


class HitJson(TaskJson):
    found_in: str
    excerpt: str | None


def hits_json(hits: list[Hit]) -> list[HitJson]:
    ids: dict[Team, list[int]] = {}
    for hit in hits:
        ids.setdefault(hit.task.team, []).append(hit.task.pk)
    tasks = {task["id"]: task for team in ids for task in tasks_json(team, Task.objects.filter(pk__in=ids[team]))}
    return [
        {**tasks[hit.task.pk], "found_in": hit.place.value, "excerpt": hit.excerpt_text or None}
        for hit in hits
        if hit.task.pk in tasks
    ]
