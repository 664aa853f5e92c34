from ninja import Router

from jaw_web.api import Body, Id, Request
from tasks_app.actions import approvals, task_revert
from tasks_app.actions.task_wait import once_merged
from tasks_app.api.tasks import find_task
from tasks_app.serializers.tasks import TaskJson, task_json

router = Router(tags=["Gates"])


class Rejection(Body):
    reason: str


@router.post("/teams/{team}/tasks/{id}/approve", response=TaskJson)
async def approve(request: Request, team: str, id: Id) -> TaskJson:
    """Approves a plan, or gives the owner's approval to a finished change."""
    return await once_merged(lambda: approvals.approve(request.auth, find_task(request, team, id)))


@router.post("/teams/{team}/tasks/{id}/reject", response=TaskJson)
def reject(request: Request, team: str, id: Id, body: Rejection) -> TaskJson:
    """Sends a plan or a change back to its author."""
    return task_json(approvals.reject(request.auth, find_task(request, team, id), body.reason))


@router.post("/teams/{team}/tasks/{id}/revert", response=TaskJson)
async def revert(request: Request, team: str, id: Id) -> TaskJson:
    """Answers with the new task that takes this one out of the integration branch."""
    return await once_merged(lambda: task_revert.revert(request.auth, find_task(request, team, id)))
