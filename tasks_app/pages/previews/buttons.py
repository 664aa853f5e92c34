"""Starting and stopping a preview from the task pane."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from jaw_web.access.preview_hosts import is_on_loopback, viewer_url
from jaw_web.address import panel_url
from jaw_web.pages import PageRequest, done
from tasks_app.actions import previews
from tasks_app.models import Task
from tasks_app.pages.board.buttons import find_task
from tasks_app.serializers.previews import preview_json
from tasks_app.state.previews import why_no_preview


@require_POST
def start(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    """Opens in a new tab. It goes on by `Refresh`, since the panel's forms may not be redirected to another site."""
    task = previews.start(request.caller, find_task(request.caller, team, task_id))
    panel = request.build_absolute_uri("/")
    is_near = is_on_loopback(panel)
    url = viewer_url(task.pk, panel if is_near else panel_url())
    context = {"task": task, "url": url, "is_near": is_near, "port": panel_url().rpartition(":")[2]}
    response = render(request, "previews/opening.html", context)
    if is_near:
        response["Refresh"] = f"0; url={url}"
    return response


@require_POST
def stop(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    previews.stop(request.caller, find_task(request.caller, team, task_id))
    return done()


def controls(task: Task) -> dict[str, Any]:
    """What the pane shows of a task's preview. Where none is possible it shows nothing, but a cluster says why."""
    if not task.team.preview:
        return {}
    if objection := why_no_preview(task):
        return {"objection": objection if settings.JAW_CLUSTER and task.has_change and not task.shipped else ""}
    return {"preview": preview_json(task.pk)}
