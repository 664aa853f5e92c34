from typing import Any

from ninja import Router
from pydantic import Field

from jaw_web.api import Body, Request
from jaw_web.shapes import given, taking
from tasks_app import team_templates
from tasks_app.api.teams import team_status
from tasks_app.serializers.teams import TeamStatusJson
from tasks_app.state.team_settings import SETTINGS

router = Router(tags=["Templates"])


@taking(SETTINGS)
class Launch(Body):
    goal: str = ""
    variables: dict[str, str] = {}
    repo: str | None = None
    runtime: str = Field("", description="For every seat, but one that runs a program of its own.")
    model: str = Field("", description="For the same seats. If they are on several runtimes, give `runtime` too.")


@router.get("/templates")
def list_templates(request: Request) -> list[dict[str, Any]]:
    request.auth.require_owner("read the templates")
    return [template.as_dict() for template in team_templates.list_templates()]


@router.get("/templates/{name}")
def show_template(request: Request, name: str) -> dict[str, Any]:
    request.auth.require_owner("read the templates")
    return team_templates.get_template(name).as_dict()


@router.post("/templates/{name}/launch", response=TeamStatusJson)
def launch_template(request: Request, name: str, body: Launch) -> TeamStatusJson:
    """The variable `team_name` names the team. The settings that are given win over the template's."""
    options = given(body)
    settings = {setting: options.pop(setting) for setting in SETTINGS if setting in options}
    team = team_templates.launch(request.auth, name, settings=settings, **options)
    return team_status(request, team.name)
