"""The task pane's Receipt tab."""

from itertools import groupby

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from jaw_web.pages import PageRequest
from tasks_app.pages.board.buttons import find_task
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.receipt import receipt_markdown


@require_GET
def receipt(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    results = task.gates.select_related("turn__run")
    commits = [(commit, list(gates)) for commit, gates in groupby(results, lambda result: result.commit)]
    context = {
        "task": task,
        "commits": commits[::-1],
        "verdict": verdict_label(task),
        "markdown": receipt_markdown(task),
    }
    return render(request, "gates/receipt.html", context)
