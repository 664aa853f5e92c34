from asgiref.sync import sync_to_async
from ninja import Router
from pydantic import Field

from jaw_web.api import Body, Id, Request, Seconds
from tasks_app.actions import previews
from tasks_app.actions.contests import addressed_part
from tasks_app.api.tasks import find_task
from tasks_app.models import Task
from tasks_app.serializers.previews import PreviewJson, preview_json

router = Router(tags=["Previews"])

ROUTE = "/teams/{team}/tasks/{id}/preview"


class Choice(Body):
    agent: str | None = Field(default=None, description="Of competing attempts, the member whose attempt is meant.")


class Starting(Choice):
    timeout: Seconds = 50


AS_USUAL, THE_TASKS_OWN = Starting(), Choice()


@router.post(ROUTE, response=PreviewJson)
async def start_preview(request: Request, team: str, id: Id, body: Starting = AS_USUAL) -> PreviewJson:
    """Answers when the preview is `ready` or has `failed`, or with `starting` after `timeout` seconds."""
    task = await sync_to_async(lambda: previews.start(request.auth, _meant(request, team, id, body.agent)))()
    return await _once_settled(task, body.timeout)


@router.get(ROUTE, response=PreviewJson)
async def get_preview(
    request: Request, team: str, id: Id, agent: str | None = None, timeout: Seconds = 0
) -> PreviewJson:
    """Starts nothing. Waits for up to `timeout` seconds while the preview is `starting`."""
    return await _once_settled(await sync_to_async(_meant)(request, team, id, agent), timeout)


@router.post(f"{ROUTE}/stop", response=PreviewJson)
def stop_preview(request: Request, team: str, id: Id, body: Choice = THE_TASKS_OWN) -> PreviewJson:
    return preview_json(previews.stop(request.auth, _meant(request, team, id, body.agent)).pk)


def _meant(request: Request, team: str, task_id: int, agent: str | None) -> Task:
    return previews.previewed(request.auth, addressed_part(request.auth, find_task(request, team, task_id), agent))


async def _once_settled(task: Task, seconds: float) -> PreviewJson:
    await previews.await_answer(task, seconds)
    return preview_json(task.pk)
