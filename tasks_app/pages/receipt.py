"""The task pane's Receipt tab."""

from itertools import groupby

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from jaw_web.errors import Refused
from jaw_web.pages import PageRequest
from tasks_app.models import Team
from tasks_app.pages.board.buttons import find_task
from tasks_app.pages.whereabouts import whereabouts_of
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.receipt import receipt_markdown
from tasks_app.workspaces.team_branches import branches_of


@require_GET
def receipt(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    results = task.gates.select_related("turn__run")
    commits = [(commit, list(gates)) for commit, gates in groupby(results, lambda result: result.commit)]
    where = whereabouts_of(task)
    context = {
        "task": task,
        "commits": commits[::-1],
        "verdict": verdict_label(task),
        "markdown": receipt_markdown(task),
        "where": where,
        "rewritten": bool(where.merged_commit) and _is_gone_from_target(task.team, where.merged_commit),
        "landed": {commit for landing in task.landings.values_list("head", "commit") for commit in landing},
    }
    return render(request, "gates/receipt.html", context)


def _is_gone_from_target(team: Team, commit: str) -> bool:
    """As after a rebase. In a cluster this host's copy may only be behind, so there it cannot tell."""
    if team.is_shared:
        return False
    try:
        branches = branches_of(team)
        tip, repository = branches.require(team.target), branches.repository
        return not (repository.has_commit(commit) and repository.is_ancestor(commit, tip))
    except Refused:  # the receipt is worth reading without the repository
        return False
