from ninja import Router
from pydantic import Field
from typing_extensions import TypedDict

from jaw_web.api import Body, Id, Request
from tasks_app.actions import access_requests
from tasks_app.api.tasks import find_task
from tasks_app.serializers.tasks import TaskJson, task_json
from tasks_app.state.team_queries import get_team

router = Router(tags=["Access"])


class Asking(Body):
    kind: str = Field(description="read, write, socket or variable.")
    target: str = Field(description="A whole path, or a variable's name.")
    reason: str


class Denial(Body):
    reason: str = ""


class AccessRequestJson(TypedDict):
    task: int
    kind: str
    target: str
    reason: str


NO_REASON = Denial()


@router.post("/teams/{team}/access-requests", response=AccessRequestJson)
def request_access(request: Request, team: str, body: Asking) -> AccessRequestJson:
    """For a member at work. Its task waits for the owner once its run has ended without finishing."""
    asked = access_requests.request_access(
        request.auth, get_team(request.auth, team), body.kind, body.target, body.reason
    )
    return {"task": asked.task_id, "kind": asked.kind, "target": asked.target, "reason": asked.reason}


@router.post("/teams/{team}/tasks/{id}/allow", response=TaskJson)
def allow(request: Request, team: str, id: Id) -> TaskJson:
    """Adds what the task asks for to the team's settings, and resumes it."""
    return task_json(access_requests.allow(request.auth, find_task(request, team, id)))


@router.post("/teams/{team}/tasks/{id}/deny", response=TaskJson)
def deny(request: Request, team: str, id: Id, body: Denial = NO_REASON) -> TaskJson:
    """Resumes the task without what it asks for."""
    return task_json(access_requests.deny(request.auth, find_task(request, team, id), body.reason))
