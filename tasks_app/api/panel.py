"""Routes for the panel as a whole."""

from dataclasses import asdict
from typing import Any

from ninja import Router

from jaw_web.access.links import login_link
from jaw_web.api import Request
from tasks_app import demo, doctor
from tasks_app.api.teams import team_status
from tasks_app.serializers.teams import TeamStatusJson

router = Router(tags=["Panel"])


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
