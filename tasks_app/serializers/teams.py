"""Teams and members as JSON, for the API and the MCP tools."""

from django.db.models import Count, QuerySet
from typing_extensions import TypedDict

from jaw_web.access.caller import OWNER, Caller
from jaw_web.shapes import showing, shown
from tasks_app.models import Member, Status, Task, Team, Turn
from tasks_app.state.attempts import hidden_from
from tasks_app.state.shipments import merge_detail
from tasks_app.state.team_queries import members_of
from tasks_app.state.team_settings import SETTINGS


class MemberJson(TypedDict):
    name: str
    role: str
    gate: str | None
    employee: str | None
    reports_to: str | None
    runtime: str
    model: str
    effort: str
    access: str
    backend: str
    host: str | None
    brief: str
    state: str  # working, idle or trouble
    task: int | None
    run: int | None
    activity: str
    trouble: str | None


@showing(SETTINGS)
class TeamJson(TypedDict):
    name: str
    state: str
    template: str | None
    repo: str | None
    private: bool
    folder: str | None  # of a private repository
    integration: str
    spent_tokens: int
    spent_usd: float | None
    over_budget: bool
    merge_detail: str | None


class TeamStatusJson(TeamJson):
    members: list[MemberJson]
    tasks: dict[str, int]  # by status
    needs_owner: int


def team_json(team: Team, caller: Caller) -> TeamJson:
    return {
        "name": team.name,
        "state": team.state,
        "template": team.template or None,
        "repo": team.repo or None,
        "private": team.private,
        "folder": team.result_folder or None,
        "integration": team.integration,
        **shown(SETTINGS, vars(team), caller),
        "spent_tokens": team.spent_tokens,
        "spent_usd": team.spent_usd,
        "over_budget": team.over_budget,
        "merge_detail": merge_detail(team) or None,
    }


def team_status_json(team: Team, caller: Caller) -> TeamStatusJson:
    return {
        **team_json(team, caller),
        "members": members_json(members_of(team), caller),
        "tasks": count_by_status(team.tasks.cards()),
        "needs_owner": Task.objects.filter(team=team, needs_owner=True).count(),
    }


def count_by_status(tasks: QuerySet[Task]) -> dict[str, int]:
    counted = tasks.values_list("status").annotate(Count("id")).order_by()
    return {**dict.fromkeys(Status.values, 0), **dict(counted)}


def member_json(member: Member) -> MemberJson:
    return members_json([member])[0]


def members_json(members: list[Member], seen_by: Caller = OWNER) -> list[MemberJson]:
    turns = Turn.objects.filter(member__in=members, open=True)
    doing = {member: rest for member, *rest in turns.values_list("member_id", "task_id", "run_id", "run__activity")}
    if not seen_by.is_owner:  # what an attempt is doing is not for its rivals to see
        for member in turns.filter(task__in=hidden_from(seen_by)).values_list("member", flat=True):
            doing[member] = [None, None, ""]
    # An external member holds a task without a turn.
    for member, task in Task.objects.filter(member__in=members, status=Status.IN_PROGRESS).values_list("member", "id"):
        doing.setdefault(member, [task, None, ""])
    return [_member(member, doing.get(member.pk)) for member in members]


def _member(member: Member, doing: list | None) -> MemberJson:
    task, run, activity = doing or (None, None, "")
    profile = member.profile
    return {
        "name": member.name,
        "role": member.role,
        "gate": member.gate or None,
        "employee": member.employee.name if member.employee else None,
        "reports_to": member.reports_to.name if member.reports_to else None,
        "runtime": profile.runtime,
        "model": profile.model,
        "effort": profile.effort,
        "access": profile.access,
        "backend": member.backend,
        "host": member.host or None,
        "brief": member.brief,
        "state": "working" if doing else "trouble" if member.trouble else "idle",
        "task": task,
        "run": run,
        "activity": activity or "",
        "trouble": member.trouble or None,
    }
