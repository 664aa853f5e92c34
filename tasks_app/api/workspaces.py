from collections.abc import Callable

from asgiref.sync import sync_to_async
from ninja import Router
from pydantic import Field

from jaw_web import limits
from jaw_web.api import LONGEST_WAIT, Body, Id, Request
from jaw_web.errors import Invalid
from tasks_app.actions import shipping, worktrees
from tasks_app.api.tasks import find_task
from tasks_app.models import Member, Shipment
from tasks_app.state.team_queries import calling_member, get_member, get_team
from tasks_app.workspaces.diffs import span_of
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


class TeamMerge(Merge):
    ids: list[Id] | None = Field(None, description="Without them, every finished task that can go.")
    message: str | None = Field(None, description="The commit message, when one task is merged.")


class Delivery(Body):
    branch: str | None = None
    push: bool = False
    pr: bool = False
    message: str | None = None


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
async def merge_team(request: Request, team: str, body: TeamMerge) -> dict[str, object]:
    """Puts each task on the target as one commit. If those files were never checked, it waits for the check."""

    def ask() -> Shipment:
        found = get_team(request.auth, team)
        return shipping.request_merge(request.auth, found, body.ids or (), target=body.target, message=body.message)

    shipped = await _shipped(ask)
    counted = {"target": shipped.branch, "tasks": len(shipped.task_ids), "left_out": shipped.left_out}
    folder = (await sync_to_async(get_team)(request.auth, team)).result_folder
    return counted | _shipped_json(shipped) | {"folder": folder or None}


@router.delete("/teams/{team}/merge")
def call_off_merge(request: Request, team: str) -> dict[str, object]:
    """Calls off the merge that is waiting."""
    found = get_team(request.auth, team)
    shipping.call_off(request.auth, found)
    return {"team": found.name}


@router.post("/teams/{team}/tasks/{id}/deliver")
async def deliver_task(request: Request, team: str, id: Id, body: Delivery) -> dict[str, object]:
    """Puts a finished task or goal, with the unmerged tasks that it needs, on a branch of its own."""
    shipped = await _shipped(
        lambda: shipping.request_delivery(request.auth, find_task(request, team, id), **body.given())
    )
    return {"branch": shipped.branch, "url": shipped.url or None} | _shipped_json(shipped)


@router.get("/teams/{team}/tasks/{id}/diff")
def task_diff(request: Request, team: str, id: Id) -> dict[str, object]:
    task = find_task(request, team, id)
    span = span_of(task)
    patch = repository_with(task).patch(*span, limit=PATCH_BYTES) if span else ""
    return {
        "id": task.pk,
        "base": span[0] if span else task.base or None,
        "commit": task.commit or None,
        "patch": patch,
    }


async def _shipped(ask: Callable[[], Shipment]) -> shipping.Shipped:
    shipment = await sync_to_async(ask)()
    while (shipped := await shipping.outcome_of(shipment, LONGEST_WAIT)) is None:
        pass
    return shipped


def _shipped_json(shipped: shipping.Shipped) -> dict[str, object]:
    return {"commit": shipped.commit, "ids": shipped.task_ids, "needed": shipped.needed, "note": shipped.note or None}


def _member(request: Request, team: str, agent: str | None) -> Member:
    found = get_team(request.auth, team)
    member = get_member(found, agent) if agent else calling_member(request.auth, found)
    if member is None:
        raise Invalid("The member is missing. Name it with --agent.")
    return member
