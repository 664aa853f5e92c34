"""Dispatch: in two steps for the `jaw` command, and in one for scripts."""

from asgiref.sync import sync_to_async
from django.http import HttpRequest
from ninja import Router
from ninja.security import APIKeyHeader
from pydantic import Field
from typing_extensions import TypedDict

from jaw_web.access.caller import Caller
from jaw_web.access.tokens import identify
from jaw_web.api import LONGEST_WAIT, Body, Id, Request
from jaw_web.errors import Forbidden
from tasks_app.actions.task_create import dispatch
from tasks_app.actions.task_wait import wait_for_tasks
from tasks_app.actions.team_for_folder import team_for_folder
from tasks_app.models import Status, Task
from tasks_app.serializers.tasks import TaskJson, task_json
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_queries import get_team

router = Router(tags=["Dispatch"])


class DispatchBody(Body):
    agent: str
    task: str
    also: list[str] = Field([], description="Further employees, each of whom makes a competing attempt.")
    phase: str = "build"
    team: str | None = None
    attachments: list[Id] | None = None


class CommandDispatchBody(DispatchBody):
    cwd: str | None = Field(None, description="Without `team`, the repository of this folder decides the team.")
    origin: str = Field("", description="Without `team`, and from another machine: the remote of that repository.")
    request_id: str = Field("", max_length=64, description="Sent again, the same id gives the same task.")


class Accepted(TypedDict):
    task: TaskJson
    warning: str | None


class Result(TypedDict):
    agent: str | None
    id: int
    team: str
    status: str  # done or error
    reason: str | None
    text: str


class Answer(TypedDict):
    ok: bool
    result: Result


class BossToken(APIKeyHeader):
    param_name = "x-jaw-boss-token"

    def authenticate(self, request: HttpRequest, key: str | None) -> Caller:
        caller = identify(key or "")
        if caller is None:
            raise Forbidden("Dispatch needs the boss token. Send it in the header x-jaw-boss-token.")
        return caller


@router.post("/dispatch", response=Accepted)
def start_dispatch(request: Request, body: CommandDispatchBody) -> Accepted:
    """Queues the task and answers at once."""
    task, warning = _place(request.auth, body, body.cwd, body.request_id, body.origin)
    return {"task": task_json(task), "warning": warning or None}


@router.post("/orchestrate/dispatch", auth=BossToken(), response=Answer)
async def dispatch_and_wait(request: Request, body: DispatchBody) -> Answer:
    """Answers when the task ends or needs a person. Without `team`, the task goes to `scratch`."""
    task, _ = await sync_to_async(_place)(request.auth, body)
    team = await sync_to_async(lambda: task.team)()
    while not (await wait_for_tasks(request.auth, team, [task.pk], LONGEST_WAIT)).at_rest:
        pass
    settled = await sync_to_async(lambda: task_json(get_task(team, task.pk)))()
    done = settled["status"] == Status.DONE
    result: Result = {
        "agent": settled["agent"],
        "id": settled["id"],
        "team": settled["team"],
        "status": "done" if done else "error",
        "reason": settled["reason"],
        "text": settled["result"] if done else settled["detail"] or settled["result"] or settled["status"],
    }
    return {"ok": done, "result": result}


def _place(
    caller: Caller, body: DispatchBody, cwd: str | None = None, request_id: str = "", origin: str = ""
) -> tuple[Task, str]:
    named = body.team
    team, warning = (get_team(caller, named), "") if named is not None else team_for_folder(caller, cwd, origin)
    asked = {"agent": body.agent, "text": body.task, "phase": body.phase}
    files = body.attachments or ()
    return dispatch(caller, team, **asked, also=body.also, attachments=files, request_id=request_id, cwd=cwd), warning
