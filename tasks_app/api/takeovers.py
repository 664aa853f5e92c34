from ninja import Router
from pydantic import Field

from jaw_web.api import Body, Id, Request
from tasks_app.actions import takeover
from tasks_app.actions.contests import addressed_part
from tasks_app.actions.task_wait import once_merged
from tasks_app.api.tasks import find_task
from tasks_app.serializers.takeovers import DroppedJson, OpenedJson
from tasks_app.serializers.tasks import TaskJson, task_json

router = Router(tags=["Taking over"])


class Opening(Body):
    agent: str | None = Field(None, description="For a contest: whose attempt to open.")
    resume: bool = Field(False, description="Also answer with the command that continues the agent's session there.")


class HandingBack(Body):
    finished: bool = Field(False, description="Send it to its gates, though its author had not finished.")


ONLY_THE_FILES = Opening(agent=None, resume=False)
AS_IT_STOOD = HandingBack(finished=False)


@router.post("/teams/{team}/tasks/{id}/open", response=OpenedJson)
def open_task(request: Request, team: str, id: Id, body: Opening = ONLY_THE_FILES) -> OpenedJson:
    """Takes the task over, and answers with a folder on the panel's machine that has its files."""
    task = addressed_part(request.auth, find_task(request, team, id), body.agent)
    opened = takeover.open_task(request.auth, task, resume=body.resume)
    terminal = opened.terminal
    return {
        **task_json(opened.task),
        "path": str(opened.path),
        "setup": opened.setup or None,
        "resume": {"argv": terminal.argv, "env": terminal.env} if terminal else None,
    }


@router.post("/teams/{team}/tasks/{id}/hand-back", response=TaskJson)
async def hand_back(request: Request, team: str, id: Id, body: HandingBack = AS_IT_STOOD) -> TaskJson:
    """Makes the folder's edits part of the task, and lets it go on. For a merged task, the answer is a linked one."""
    return await once_merged(
        lambda: takeover.hand_back(request.auth, find_task(request, team, id), finished=body.finished)
    )


@router.post("/teams/{team}/tasks/{id}/drop-edits", response=DroppedJson)
def drop_edits(request: Request, team: str, id: Id) -> DroppedJson:
    """Moves the folder's edits to the trash, and lets the task go on without them."""
    task, trash = takeover.drop_edits(request.auth, find_task(request, team, id))
    return {**task_json(task), "trash": trash}
