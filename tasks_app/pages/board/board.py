"""The board page, and the parts of it that are fetched again as things change."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from jaw_web.pages import PageRequest
from tasks_app.actions.composer import completions
from tasks_app.models import Role, Status, Team, Turn
from tasks_app.pages.board.cards import UNSHOWN_COLUMNS
from tasks_app.pages.board.columns import read_board
from tasks_app.state.authors import possible_authors
from tasks_app.state.batches import running_checks, usual_length
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.landings import tasks_to_merge
from tasks_app.state.shipments import open_shipments
from tasks_app.state.team_queries import get_team, members_of

MOST_VOUCHED_FOR = 40  # past this many tasks, the merge button does not say whether they are verified
# A task reaches the other columns only by being worked on.
MOVES = (Status.BACKLOG, Status.PENDING, Status.DONE, Status.FAILED, Status.CANCELLED)


@require_GET
def page(request: PageRequest, team: str) -> HttpResponse:
    return render_page(request, get_team(request.caller, team))


def render_page(request: PageRequest, team: Team, **pane: Any) -> HttpResponse:
    context = _status(team) | _columns(request, team) | {"moves": MOVES, "statuses": list(Status)}
    return render(request, "board/page.html", context | pane)


@require_GET
def columns(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    return render(request, "board/columns.html", _columns(request, found))


def _columns(request: PageRequest, team: Team) -> dict[str, Any]:
    running = list(running_checks(team)) if team.check_command else []
    return {
        "team": team,
        "board": read_board(team, request.GET),
        "shipments": open_shipments(team).exclude(detail=""),
        "checks": running,
        "usual_check": usual_length(team) if running else None,
    }


@require_GET
def status(request: PageRequest, team: str) -> HttpResponse:
    return render(request, "board/status.html", _status(get_team(request.caller, team)))


def _status(team: Team) -> dict[str, Any]:
    members = members_of(team)
    busy = set(Turn.objects.filter(team=team, open=True).values_list("member", flat=True))
    to_merge = 0 if team.is_scratch else tasks_to_merge(team).count()
    return {
        "team": team,
        "members": members,
        "authors": possible_authors(members),
        "leader": next((each for each in members if each.role == Role.LEADER and not each.reports_to_id), None),
        "has_workers": any(member.takes_open_tasks for member in members),
        "working": [member for member in members if member.pk in busy],
        "completions": completions(members),
        "budget_used": _budget_used(team),
        "to_merge": to_merge,
        "all_verified": 0 < to_merge <= MOST_VOUCHED_FOR and _all_verified(team),
    }


def _all_verified(team: Team) -> bool:
    tasks = tasks_to_merge(team).defer(*UNSHOWN_COLUMNS).prefetch_related("gates")
    return all(verdict_label(task) == "verified" for task in tasks)


def _budget_used(team: Team) -> int | None:
    """In percent, of whichever budget is nearer its end."""
    budgets = ((team.spent_tokens, team.budget_tokens), (team.spent_usd or 0, team.budget_usd))
    return max((min(100, int(100 * spent / budget)) for spent, budget in budgets if budget), default=None)
