from ninja import Router

from jaw_web import limits
from jaw_web.api import Body, Id, Request
from jaw_web.errors import Invalid
from tasks_app.actions import worktrees
from tasks_app.api.tasks import find_task
from tasks_app.models import Member
from tasks_app.state.team_queries import calling_member, get_member, get_team
from tasks_app.workspaces import delivery
from tasks_app.workspaces.team_branches import repository_with

router = Router(tags=["Git"])

PATCH_BYTES = 50 * limits.MB


class MemberChoice(Body):
    agent: str | None = None


class NamedMember(Body):
    agent: str


class Merge(Body):
    target: str | None = None


class MemberMerge(MemberChoice, Merge):
    pass


class Delivery(Body):
    branch: str | None = None
    push: bool = False
    pr: bool = False


@router.post("/teams/{team}/workspace/setup")
def set_up_workspace(request: Request, team: str, body: NamedMember) -> dict[str, str]:
    member, path = worktrees.set_up(request.auth, get_team(request.auth, team), body.agent)
    return {"agent": member.name, "path": str(path)}


@router.post("/teams/{team}/workspace/checkpoint")
def checkpoint_workspace(request: Request, team: str, body: MemberChoice) -> dict[str, str]:
    member = _member(request, team, body.agent)
    branch, commit = worktrees.checkpoint(request.auth, member)
    return {"agent": member.name, "branch": branch, "commit": commit}


@router.post("/teams/{team}/workspace/merge")
def merge_workspace(request: Request, team: str, body: MemberMerge) -> dict[str, str]:
    """The owner's override: merges a member's files into a branch, past every gate."""
    member = _member(request, team, body.agent)
    target = body.target or member.team.target
    return {"agent": member.name, "target": target, "commit": worktrees.merge_member(request.auth, member, target)}


@router.post("/teams/{team}/merge")
def merge_team(request: Request, team: str, body: Merge) -> dict[str, object]:
    """Brings the integration branch into the target."""
    shipped = delivery.merge_into_target(request.auth, get_team(request.auth, team), body.target)
    return {"target": shipped.target, "commit": shipped.commit, "tasks": shipped.tasks}


@router.post("/teams/{team}/tasks/{id}/deliver")
def deliver_task(request: Request, team: str, id: Id, body: Delivery) -> dict[str, object]:
    """Puts one finished task or goal on a new branch off the target."""
    delivered = delivery.deliver(request.auth, find_task(request, team, id), **body.given())
    return {"branch": delivered.branch, "commit": delivered.commit, "url": delivered.url or None}


@router.get("/teams/{team}/tasks/{id}/diff")
def task_diff(request: Request, team: str, id: Id) -> dict[str, object]:
    task = find_task(request, team, id)
    changed = task.base and task.commit and task.has_change
    patch = repository_with(task).patch(task.base, task.commit, limit=PATCH_BYTES) if changed else ""
    return {"id": task.pk, "base": task.base or None, "commit": task.commit or None, "patch": patch}


def _member(request: Request, team: str, agent: str | None) -> Member:
    found = get_team(request.auth, team)
    member = get_member(found, agent) if agent else calling_member(request.auth, found)
    if member is None:
        raise Invalid("The member is missing. Name it with --agent.")
    return member
