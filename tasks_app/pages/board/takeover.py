"""Open in editor, and the two ways of handing a task back."""

import shlex
from urllib.parse import quote

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from jaw_web.errors import Refused
from jaw_web.pages import PageRequest, done
from tasks_app.actions import takeover
from tasks_app.models import Task
from tasks_app.pages.board.buttons import find_task, opening
from tasks_app.state import takeovers
from tasks_app.workspaces import open_folders

EDITORS = {
    "VS Code": "vscode://file{path}?windowId=_blank",
    "Cursor": "cursor://file{path}?windowId=_blank",
    "Zed": "zed://file{path}",
    "IntelliJ IDEA": "idea://open?file={path}",
}


@require_POST
def open_task(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    opened = takeover.open_task(request.caller, find_task(request.caller, team, task_id))
    resume = ["jaw", "team", "tasks", "open", opened.task.team.name, str(opened.task.pk), "--resume"]
    context = {
        "opened": opened,
        "task": opened.task,
        "editors": {name: url.format(path=quote(bytes(opened.path))) for name, url in EDITORS.items()},
        "resume": shlex.join(resume) if takeover.last_session(opened.task) else "",
    }
    return render(request, "takeover/opened.html", context)


@require_POST
def hand_back(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    found = find_task(request.caller, team, task_id)
    task = takeover.hand_back(request.caller, found, finished="finished" in request.POST)
    return done() if task.pk == task_id else opening(task, _("It goes on as #%(id)s.") % {"id": task.pk})


@require_POST
def drop_edits(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    _task, trash = takeover.drop_edits(request.caller, find_task(request.caller, team, task_id))
    return done(_("Your edits are in %(folder)s.") % {"folder": ", ".join(trash)} if trash else "")


def can_open(task: Task) -> bool:
    try:
        takeovers.require_editable(task)
    except Refused:
        return False
    return open_folders.are_possible()
