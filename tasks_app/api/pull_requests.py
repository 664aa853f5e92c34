from django.http import HttpResponse
from ninja import Router
from pydantic import Field

from jaw_web import limits
from jaw_web.api import Body, Id, Request, json_response
from tasks_app.actions import pull_requests
from tasks_app.actions.github_import import import_from_github
from tasks_app.api.tasks import find_task
from tasks_app.models import PullRequest
from tasks_app.serializers.imports import ImportJson, import_json
from tasks_app.serializers.pull_requests import (
    PullRequestDetailJson,
    PullRequestJson,
    pull_request_detail_json,
    pull_request_json,
)
from tasks_app.serializers.tasks import TaskJson, task_json
from tasks_app.state.team_queries import get_team

router = Router(tags=["GitHub"])


class Chosen(Body):
    ids: list[Id] | None = Field(None, max_length=limits.REMARKS, description="Of `feedback`. Without them, all of it.")


class Issues(Body):
    labels: list[str] = Field([], description="Only the issues that have all of these.")
    dry_run: bool = False


@router.post("/teams/{team}/import/github", response=ImportJson)
def import_issues(request: Request, team: str, body: Issues) -> HttpResponse:
    """Puts the open issues of the team's repository in the backlog, skipping those that were imported before."""
    found = get_team(request.auth, team)
    return json_response(import_json(found, import_from_github(request.auth, found, body.labels, dry_run=body.dry_run)))


@router.get("/teams/{team}/pull-requests")
def list_pull_requests(request: Request, team: str) -> list[PullRequestJson]:
    """Those that the team's deliveries opened, as the panel last saw them."""
    return list(map(pull_request_json, pull_requests.pull_requests_of(request.auth, get_team(request.auth, team))))


@router.get("/teams/{team}/tasks/{id}/pull-request")
def show_pull_request(request: Request, team: str, id: Id) -> PullRequestDetailJson:
    """With the failed jobs and comments that wait for you, as `feedback`. Their text comes from outside."""
    return pull_request_detail_json(_find(request, team, id))


@router.post("/teams/{team}/tasks/{id}/pull-request/refresh")
def refresh_pull_request(request: Request, team: str, id: Id) -> PullRequestDetailJson:
    """Asks GitHub now."""
    return pull_request_detail_json(pull_requests.refresh(request.auth, _find(request, team, id)))


@router.post("/teams/{team}/tasks/{id}/pull-request/fix")
def fix_pull_request(request: Request, team: str, id: Id, body: Chosen) -> list[TaskJson]:
    """Hands the feedback to the author. The fix is pushed to the pull request once it has passed the gates."""
    return list(map(task_json, pull_requests.hand_to_author(request.auth, _find(request, team, id), body.ids)))


@router.post("/teams/{team}/tasks/{id}/pull-request/dismiss")
def dismiss_feedback(request: Request, team: str, id: Id, body: Chosen) -> PullRequestDetailJson:
    """Takes the feedback and the notice off Needs you."""
    pull_requests.dismiss(request.auth, _find(request, team, id), body.ids)
    return pull_request_detail_json(_find(request, team, id))


def _find(request: Request, team: str, task_id: int) -> PullRequest:
    return pull_requests.find_pull_request(request.auth, find_task(request, team, task_id))
