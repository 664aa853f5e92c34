"""The dialogs: a new task, an edit and a rejection."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from jaw_web.fields import with_controls
from jaw_web.forms import ChangedMeanwhile, PageEditForm
from jaw_web.pages import PageRequest, done
from tasks_app.actions import task_override
from tasks_app.actions.task_create import create_tasks
from tasks_app.models import Task, Team
from tasks_app.pages.board.buttons import find_task
from tasks_app.pages.task_files import chosen_files
from tasks_app.state.authors import possible_authors
from tasks_app.state.task_draft import TASK_DEFAULTS, TASK_FIELDS, TaskDraft, as_written
from tasks_app.state.team_queries import get_team, members_of
from tasks_app.state.transition_rules import may_change_hands


@with_controls(TASK_FIELDS)
class TaskForm(PageEditForm):
    def __init__(self, request: PageRequest, team: Team, initial: dict[str, Any]) -> None:
        super().__init__(request.POST if request.method == "POST" else None, initial=initial, auto_id="task-%s")
        names = dict.fromkeys([*(member.name for member in possible_authors(members_of(team))), self["agent"].value()])
        choices = [("", _("Any free worker")), *((name, name) for name in names if name)]
        self.fields["agent"].widget = forms.Select(choices=choices)


@require_http_methods(["GET", "POST"])
def create(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    form = TaskForm(request, found, TASK_DEFAULTS)
    if request.method == "GET":
        return render(request, "task/form.html", {"form": form})
    [task] = create_tasks(
        request.caller,
        found,
        [TaskDraft(**form.values(), attachments=chosen_files(request), backlog="backlog" in request.POST)],
    )
    return done(_("Created #%(id)s.") % {"id": task.pk})


@require_http_methods(["GET", "POST"])
def edit(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    form = TaskForm(request, task.team, as_written(task))
    # A field that was shown before the task moved on is still read, so that a change to it is refused and not dropped.
    for name in _settled_fields(task):
        form.fields[name].disabled = name not in request.POST
    if request.method == "GET":
        return render(request, "task/form.html", {"form": form, "task": task})
    try:
        task_override.update(request.caller, task, **form.changes())
    except ChangedMeanwhile as refusal:
        return render(request, "task/form.html", {"form": form, "task": task, "refusal": refusal})
    return done()


def _settled_fields(task: Task) -> list[str]:
    """Those that the rules would not let change. A contest has begun, and cannot go back to waiting."""
    return ["agent"] * (not may_change_hands(task)) + ["depends_on"] * task.is_contest


@require_GET
def reject(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    return render(request, "task/reject.html", {"task": find_task(request.caller, team, task_id)})
