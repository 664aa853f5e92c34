"""The dialogs: a new task, an edit, a rejection and a delivery."""

from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from jaw_web.pages import PageRequest, done, whole_number, whole_numbers
from tasks_app.actions import task_override
from tasks_app.actions.task_create import create_tasks
from tasks_app.models import Task, Team
from tasks_app.pages.board.buttons import find_task
from tasks_app.state.task_draft import TaskDraft
from tasks_app.state.team_queries import get_team, members_of
from tasks_app.workspaces import delivery
from tasks_app.workspaces.team_branches import repository_with


@require_http_methods(["GET", "POST"])
def create(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    if request.method == "GET":
        return _form(request, found, {"priority": 0})
    draft = TaskDraft(**_typed(request.POST), backlog="backlog" in request.POST)
    [task] = create_tasks(request.caller, found, [draft])
    return done(_("Created #%(id)s.") % {"id": task.pk})


@require_http_methods(["GET", "POST"])
def edit(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    stored = _stored(task)
    if request.method == "GET":
        return _form(request, task.team, stored, task=task)
    # Naming the member again would count as a reassignment, and stop its run.
    if changes := {name: value for name, value in _typed(request.POST).items() if value != stored[name]}:
        task_override.update(request.caller, task, **changes)
    return done()


@require_GET
def reject(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    return render(request, "task/reject.html", {"task": find_task(request.caller, team, task_id)})


@require_http_methods(["GET", "POST"])
def deliver(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    if request.method == "GET":
        can_push = task.team.remote or "origin" in repository_with(task).remote_urls()
        return render(request, "task/deliver.html", {"task": task, "can_push": can_push})
    branch, how = request.POST.get("branch", "").strip() or None, request.POST.get("how")
    push = how in ("push", "pr")
    delivered = delivery.deliver(request.caller, task, branch=branch, push=push, pr=how == "pr")
    return render(request, "task/delivered.html", {"task": task, "delivered": delivered, "pushed": push})


def _form(request: PageRequest, team: Team, values: dict[str, Any], **more: object) -> HttpResponse:
    names = dict.fromkeys([*(member.name for member in members_of(team)), values.get("agent")])
    return render(request, "task/form.html", {"assignees": list(filter(None, names)), "values": values, **more})


def _typed(form: QueryDict) -> dict[str, Any]:
    return {
        **{name: form.get(name, "").replace("\r\n", "\n") for name in ("title", "description", "dod", "agent")},
        "priority": whole_number(form.get("priority")),
        "depends_on": sorted(set(whole_numbers(form.get("depends_on", "")))),
    }


def _stored(task: Task) -> dict[str, Any]:
    return {
        "title": task.title,
        "description": task.description,
        "dod": task.dod,
        "agent": task.member.name if task.member and task.addressed else "",
        "priority": task.priority,
        "depends_on": sorted(task.depends_on.values_list("pk", flat=True)),
    }
