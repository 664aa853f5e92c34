from typing import Any

from ninja import Router

from jaw_web.api import Body, Request
from tasks_app import team_templates
from tasks_app.api.teams import team_status
from tasks_app.serializers.teams import TeamStatusJson

router = Router(tags=["Templates"])


class Launch(Body):
    goal: str = ""
    variables: dict[str, str] = {}
    repo: str | None = None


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
    """The variable `team_name` names the team."""
    team = team_templates.launch(request.auth, name, goal=body.goal, variables=body.variables, repo=body.repo)
    return team_status(request, team.name)
