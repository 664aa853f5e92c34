from django.http import HttpResponse
from ninja import Router

from jaw_web.api import Body, Id, Request, json_response, timestamp
from jaw_web.shapes import taking
from tasks_app.actions import members, team_lifecycle, teams
from tasks_app.serializers.teams import MemberJson, TeamJson, TeamStatusJson, member_json, team_json, team_status_json
from tasks_app.state.team_queries import get_member, get_team, visible_teams
from tasks_app.state.team_settings import SETTINGS

router = Router(tags=["Teams"])


@taking(SETTINGS)
class TeamChanges(Body):
    repo: str | None = None


class NewTeam(TeamChanges):
    name: str


class NewMember(Body):
    name: str
    brief: str | None = None
    employee: str | None = None
    role: str | None = None
    gate: str | None = None
    reports_to: str | None = None
    runtime: str | None = None
    model: str | None = None
    effort: str | None = None
    access: str | None = None
    backend: str | None = None
    host: str | None = None


class Replacement(Body):
    employee: str | None = None
    runtime: str | None = None
    model: str | None = None
    effort: str | None = None
    command: str | None = None


@router.get("/teams", response=list[TeamStatusJson])
def list_teams(request: Request) -> list[TeamStatusJson]:
    return [team_status_json(team, request.auth) for team in visible_teams(request.auth)]


@router.post("/teams", response=TeamJson)
def create_team(request: Request, body: NewTeam) -> TeamJson:
    """`repo` is an absolute path on the panel's machine. Without it, the team gets a private repository."""
    return team_json(teams.create_team(request.auth, **{**body.given(), "repo": body.repo or None}), request.auth)


@router.get("/teams/{team}", response=TeamStatusJson)
def team_status(request: Request, team: str) -> TeamStatusJson:
    return team_status_json(get_team(request.auth, team), request.auth)


@router.patch("/teams/{team}", response=TeamJson)
def edit_team(request: Request, team: str, body: TeamChanges) -> TeamJson:
    """Changes the settings that are given. A budget of 0 is no budget."""
    found, settings = get_team(request.auth, team), body.given()
    repo = settings.pop("repo", None)
    if repo is not None:
        found = teams.set_repository(request.auth, found, repo)
    return team_json(teams.edit_team(request.auth, found, **settings), request.auth)


@router.delete("/teams/{team}")
def destroy_team(request: Request, team: str) -> dict[str, object]:
    """Answers with the unmerged branches that stay, and where a private repository went."""
    found = get_team(request.auth, team)
    left = team_lifecycle.destroy(request.auth, found)
    kept = {"kept_branches": left.kept_branches, "trash": left.trash or None, "open_folders": left.open_folders}
    return {"name": found.name, **kept}


@router.post("/teams/{team}/pause", response=TeamStatusJson)
def pause_team(request: Request, team: str) -> TeamStatusJson:
    team_lifecycle.pause(request.auth, get_team(request.auth, team))
    return team_status(request, team)


@router.post("/teams/{team}/resume", response=TeamStatusJson)
def resume_team(request: Request, team: str) -> TeamStatusJson:
    team_lifecycle.resume(request.auth, get_team(request.auth, team))
    return team_status(request, team)


@router.post("/teams/{team}/shutdown", response=TeamStatusJson)
def shut_team_down(request: Request, team: str) -> TeamStatusJson:
    """Stops the runs, keeps their work, and returns their tasks to `pending`."""
    team_lifecycle.shut_down(request.auth, get_team(request.auth, team))
    return team_status(request, team)


@router.post("/teams/{team}/members", response=MemberJson)
def spawn_member(request: Request, team: str, body: NewMember) -> MemberJson:
    found = get_team(request.auth, team)
    return member_json(members.spawn(request.auth, found, restart_team=True, **body.given()))


@router.post("/teams/{team}/members/{name}/replace", response=MemberJson)
def replace_member(request: Request, team: str, name: str, body: Replacement) -> MemberJson:
    """The seat keeps its name and its tasks. `employee` brings all of its settings, and the other fields win."""
    member = get_member(get_team(request.auth, team), name)
    return member_json(members.replace_member(request.auth, member, **body.given()))


@router.delete("/teams/{team}/members/{name}", response=MemberJson)
def remove_member(request: Request, team: str, name: str) -> MemberJson:
    member = get_member(get_team(request.auth, team), name)
    members.remove_member(request.auth, member)
    return member_json(member)


@router.get("/teams/{team}/audit")
def audit_trail(request: Request, team: str, task: Id | None = None) -> HttpResponse:
    """Who changed what, oldest first."""
    request.auth.require_owner("read the audit trail")
    entries = get_team(request.auth, team).audit.order_by("id")
    rows = (entries if task is None else entries.filter(task_id=task)).values("at", "actor", "task", "action", "detail")
    return json_response([{**row, "at": timestamp(row["at"])} for row in rows])
