"""Routes for the panel as a whole, and for moving whole teams and boards in and out."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from ninja import Router

from jaw_web.access.links import login_link
from jaw_web.api import Body, Request, json_response
from tasks_app import demo, doctor
from tasks_app.board import transfer
from tasks_app.board.serializers import TaskJson, tasks_json
from tasks_app.teams import templates
from tasks_app.teams.api import team_status
from tasks_app.teams.queries import get_team
from tasks_app.teams.serializers import TeamStatusJson

router = Router(tags=["Panel"])

TASK_ARRAY = {"requestBody": {"content": {"application/json": {"schema": {"type": "array", "items": {}}}}}}


class Launch(Body):
    goal: str = ""
    variables: dict[str, str] = {}
    repo: str | None = None


@router.get("/templates", tags=["Templates"])
def list_templates(request: Request) -> list[dict[str, Any]]:
    request.auth.require_owner("read the templates")
    return [template.as_dict() for template in templates.list_templates()]


@router.get("/templates/{name}", tags=["Templates"])
def show_template(request: Request, name: str) -> dict[str, Any]:
    request.auth.require_owner("read the templates")
    return templates.get_template(name).as_dict()


@router.post("/templates/{name}/launch", response=TeamStatusJson, tags=["Templates"])
def launch_template(request: Request, name: str, body: Launch) -> TeamStatusJson:
    """The variable `team_name` names the team."""
    team = templates.launch(request.auth, name, goal=body.goal, variables=body.variables, repo=body.repo)
    return team_status(request, team.name)


@router.post("/teams/{team}/import", response=list[TaskJson], tags=["Tasks"], openapi_extra=TASK_ARRAY)
def import_tasks(request: Request, team: str) -> HttpResponse:
    """The body is a JSON array of tasks. All are created, or none."""
    found = get_team(request.auth, team)
    ids = [task.pk for task in transfer.import_tasks(request.auth, found, request.body)]
    # One transaction made them all, so no other task lies between the first and the last.
    created = found.tasks.filter(pk__range=(min(ids, default=0), max(ids, default=0)))
    return json_response(tasks_json(found, created.order_by("id")))


@router.get("/teams/{team}/export", tags=["Tasks"])
def export_tasks(request: Request, team: str) -> HttpResponse:
    return json_response(transfer.export_tasks(get_team(request.auth, team)))


@router.post("/login-link")
def make_login_link(request: Request) -> dict[str, str]:
    """A link that logs a browser in as the owner, once."""
    request.auth.require_owner("log in to the panel")
    return {"url": login_link()}


@router.get("/doctor")
def examine(request: Request) -> list[dict[str, Any]]:
    """Findings, each with `name`, `ok` (null where it cannot be told or does not matter), `detail` and `advice`."""
    request.auth.require_owner("examine the panel")
    return [asdict(finding) for finding in doctor.examine()]


@router.post("/demo", response=TeamStatusJson)
def start_demo(request: Request) -> TeamStatusJson:
    return team_status(request, demo.start_demo(request.auth).name)
