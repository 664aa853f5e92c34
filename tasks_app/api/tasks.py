from functools import partial
from typing import Annotated, Literal

from asgiref.sync import sync_to_async
from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from jaw_web.api import Body, Id, Request, Seconds, json_response
from jaw_web.names import one_of
from jaw_web.shapes import taking
from tasks_app.actions import board_json, contests, task_claim, task_import, task_override, task_reply
from tasks_app.actions import tasks as task_actions
from tasks_app.actions.task_create import create_tasks
from tasks_app.actions.task_wait import awaited_tasks, once_merged, wait_for_tasks
from tasks_app.models import Status, Task, Team
from tasks_app.serializers.imports import ImportJson, import_json
from tasks_app.serializers.tasks import (
    TaskDetailJson,
    TaskJson,
    TaskOutcomeJson,
    task_detail_json,
    task_json,
    task_outcome_json,
    tasks_json,
)
from tasks_app.serializers.teams import count_by_status
from tasks_app.state.task_draft import TASK_FIELDS, TaskDraft
from tasks_app.state.task_queries import get_task, in_column, with_member
from tasks_app.state.team_queries import get_member, get_team

router = Router(tags=["Tasks"])

CARDS_PER_COLUMN = 12
TASK_ARRAY = {"requestBody": {"content": {"application/json": {"schema": {"type": "array", "items": {}}}}}}


@taking(TASK_FIELDS)
class NewTask(Body):
    title: str
    backlog: bool | None = None
    parent: Id | None = None
    attachments: list[Id] | None = None


@taking(TASK_FIELDS)
class Override(Body):
    status: str | None = None
    result: str | None = None
    message: str | None = None


class Claim(Body):
    agent: str | None = None


class Completion(Claim):
    result: str = ""
    commit: str | None = None


class LineComment(Body):
    text: str
    path: Annotated[str, Field(min_length=1)]
    line: Id | None = None


class Reply(Body):
    text: str | None = None
    path: str | None = None
    line: Id | None = None
    comments: list[LineComment] | None = None
    attachments: list[Id] | None = None
    agent: str | None = None  # of competing attempts, the one that is to hear it


class TaskWait(TypedDict):
    at_rest: bool
    task: TaskDetailJson | TaskOutcomeJson


class BoardWait(TypedDict):
    at_rest: bool
    all_done: bool
    counts: dict[str, int]
    tasks: list[TaskJson]


class Board(TypedDict):
    team: str
    state: str
    counts: dict[str, int]
    columns: dict[str, list[TaskJson]]


def find_task(request: Request, team: str, task_id: int) -> Task:
    return get_task(get_team(request.auth, team), task_id, request.auth)


@router.get("/teams/{team}/tasks", response=list[TaskJson])
def list_tasks(request: Request, team: str, status: str | None = None, agent: str | None = None) -> HttpResponse:
    found = get_team(request.auth, team)
    tasks = found.tasks.cards().order_by("id")
    if status is not None:
        tasks = tasks.filter(status=one_of(status, Status.values, what="status"))
    if agent is not None:
        tasks = with_member(tasks, get_member(found, agent))
    return json_response(tasks_json(found, tasks))


@router.post("/teams/{team}/tasks", response=TaskJson)
def create_task(request: Request, team: str, body: NewTask) -> TaskJson:
    [task] = create_tasks(request.auth, get_team(request.auth, team), [TaskDraft(**body.given())])
    return task_json(task)


@router.get("/teams/{team}/tasks/{id}", response=TaskDetailJson)
def show_task(request: Request, team: str, id: Id) -> TaskDetailJson:
    return task_detail_json(find_task(request, team, id), with_attempts=request.auth.is_owner)


@router.patch("/teams/{team}/tasks/{id}", response=TaskJson)
async def override_task(request: Request, team: str, id: Id, body: Override) -> TaskJson:
    """The owner's override. An empty `agent` unassigns; a forced `done` is shown as unverified."""
    return await once_merged(lambda: task_override.update(request.auth, find_task(request, team, id), **body.given()))


@router.post("/teams/{team}/tasks/{id}/claim", response=TaskJson)
def claim_task(request: Request, team: str, id: Id, body: Claim) -> TaskJson:
    return task_json(task_claim.claim(request.auth, find_task(request, team, id), body.agent))


@router.post("/teams/{team}/tasks/{id}/complete", response=TaskJson)
async def complete_task(request: Request, team: str, id: Id, body: Completion) -> TaskJson:
    return await once_merged(lambda: task_claim.complete(request.auth, find_task(request, team, id), **body.given()))


@router.post("/teams/{team}/tasks/{id}/retry", response=TaskJson)
def retry_task(request: Request, team: str, id: Id) -> TaskJson:
    return task_json(task_actions.retry(request.auth, find_task(request, team, id)))


@router.post("/teams/{team}/tasks/{id}/cancel", response=TaskJson)
def cancel_task(request: Request, team: str, id: Id) -> TaskJson:
    return task_json(task_actions.cancel(request.auth, find_task(request, team, id)))


@router.post("/teams/{team}/tasks/{id}/reply", response=TaskJson)
def reply_to_task(request: Request, team: str, id: Id, body: Reply) -> TaskJson:
    """Answers, corrects, or comments on a line. With `comments` it is one review, and `text` may be left out.

    Once the task is merged, the answer is a new linked task.
    """
    remarks = [task_reply.Remark(each.text, each.path, each.line) for each in body.comments or ()]
    if body.text or body.path:
        remarks.insert(0, task_reply.Remark(body.text or "", body.path or "", body.line))
    task = contests.addressed_part(request.auth, find_task(request, team, id), body.agent)
    return task_json(task_reply.send_remarks(request.auth, task, remarks, body.attachments or ()))


@router.get("/teams/{team}/tasks/{id}/wait", response=TaskWait)
async def wait_for_task(
    request: Request, team: str, id: Id, timeout: Seconds = 50, brief: bool = False
) -> HttpResponse:
    """Answers when the task ends or needs a person, or with `at_rest` false after `timeout` seconds.

    `brief` leaves out the task's history, such as its runs, gates and receipt.
    """
    found = await sync_to_async(get_team)(request.auth, team)
    waited = await wait_for_tasks(request.auth, found, [id], timeout)
    describe = task_outcome_json if brief else partial(task_detail_json, with_attempts=request.auth.is_owner)
    task = await sync_to_async(lambda: describe(get_task(found, id, request.auth)))()
    return json_response({"at_rest": waited.at_rest, "task": task})


@router.get("/teams/{team}/wait", response=BoardWait)
async def wait_for_board(
    request: Request,
    team: str,
    ids: Query[tuple[Id, ...]] = (),
    timeout: Seconds = 50,
    listing: Literal["all", "undone", "none"] = "all",
) -> HttpResponse:
    """Answers when nothing more can happen to these tasks without a person, or with `at_rest` false after `timeout`.

    Without `ids` it is the whole board or, for a run, its task's subtasks. `listing` says which to put in `tasks`.
    """
    found = await sync_to_async(get_team)(request.auth, team)
    waited = await wait_for_tasks(request.auth, found, ids, timeout)

    def answer() -> BoardWait:
        tasks = awaited_tasks(request.auth, found, ids).order_by("id")
        counts = count_by_status(tasks)
        undone = tasks.filter(status__in=[status for status in counts if counts[status] and status != Status.DONE])
        listed = tasks_json(found, {"all": tasks, "undone": undone, "none": tasks.none()}[listing])
        return {"at_rest": waited.at_rest, "all_done": waited.all_done, "counts": counts, "tasks": listed}

    return json_response(await sync_to_async(answer)())


@router.get("/teams/{team}/board", response=Board)
def show_board(request: Request, team: str) -> Board:
    """The count of each status, and the top of each column."""
    found = get_team(request.auth, team)
    counts = count_by_status(found.tasks.cards())
    columns = {status: _top_of_column(found, status) if count else [] for status, count in counts.items()}
    return {"team": found.name, "state": found.state, "counts": counts, "columns": columns}


def _top_of_column(team: Team, status: str) -> list[TaskJson]:
    return tasks_json(team, in_column(team.tasks.cards(), status)[:CARDS_PER_COLUMN])


@router.post("/teams/{team}/import", response=list[TaskJson] | ImportJson, openapi_extra=TASK_ARRAY)
def import_tasks(request: Request, team: str, dry_run: bool = False, report: bool = False) -> HttpResponse:
    """The body is a JSON array of tasks, or another tool's export. All are created, or none.

    An array of tasks is answered with the new tasks. Any other file, a `dry_run` and a `report` get the whole report.
    """
    found = get_team(request.auth, team)
    imported = task_import.import_tasks(request.auth, found, request.body, dry_run=dry_run)
    answer = import_json(found, imported)
    return json_response(answer if dry_run or report or imported.format != board_json.FORMAT else answer["tasks"])


@router.get("/teams/{team}/export")
def export_tasks(request: Request, team: str) -> HttpResponse:
    return json_response(board_json.export_tasks(get_team(request.auth, team)))
