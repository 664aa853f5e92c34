from ninja import Router
from pydantic import Field

from jaw_web.api import Body, Id, Request
from tasks_app.actions import approvals, contests, task_revert
from tasks_app.actions.task_wait import once_merged
from tasks_app.api.tasks import find_task
from tasks_app.serializers.tasks import TaskJson, task_json

router = Router(tags=["Gates"])


class Approval(Body):
    commit: str | None = Field(None, description="The task's `version` as you read it. A newer one is refused.")


class Rejection(Body):
    reason: str
    attachments: list[Id] | None = None


class Choice(Body):
    agent: str = Field(description="The member whose attempt wins.")
    reason: str = Field("", description="For the receipt.")


AS_IT_IS = Approval(commit=None)


@router.post("/teams/{team}/tasks/{id}/approve", response=TaskJson)
async def approve(request: Request, team: str, id: Id, body: Approval = AS_IT_IS) -> TaskJson:
    """Approves a plan, or gives the owner's approval to a finished change."""
    return await once_merged(lambda: approvals.approve(request.auth, find_task(request, team, id), body.commit))


@router.post("/teams/{team}/tasks/{id}/reject", response=TaskJson)
def reject(request: Request, team: str, id: Id, body: Rejection) -> TaskJson:
    """Sends a plan or a change back to its author."""
    task = find_task(request, team, id)
    return task_json(approvals.reject(request.auth, task, body.reason, body.attachments or ()))


@router.post("/teams/{team}/tasks/{id}/pick", response=TaskJson)
async def pick(request: Request, team: str, id: Id, body: Choice) -> TaskJson:
    """Chooses among competing attempts. The others end, and the task goes on with this one through its gates."""
    return await once_merged(lambda: contests.pick(request.auth, find_task(request, team, id), body.agent, body.reason))


@router.post("/teams/{team}/tasks/{id}/revert", response=TaskJson)
async def revert(request: Request, team: str, id: Id) -> TaskJson:
    """Discards unmerged work, and answers with the task. For merged work, the answer is a new task that reverts it."""
    return await once_merged(lambda: task_revert.revert(request.auth, find_task(request, team, id)))
