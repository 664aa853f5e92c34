"""The buttons that act at once. Each calls one action."""

from collections.abc import Callable

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from employees.models import Run
from jaw_web.access.caller import Caller
from jaw_web.pages import PageRequest, done
from tasks_app.actions import approvals, task_reply, task_revert, tasks
from tasks_app.actions.composer import TEAM_ACTIONS
from tasks_app.models import Task
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_queries import get_team

# Each takes the one form field that is named beside it, if any.
TASK_ACTIONS: dict[str, tuple[Callable[..., Task], str | None]] = {
    "approve": (approvals.approve, "commit"),
    "cancel": (tasks.cancel, None),
    "dismiss": (tasks.dismiss, None),
    "move": (tasks.drag, "status"),
    "reject": (approvals.reject, "reason"),
    "reply": (task_reply.reply, "text"),
    "retry": (tasks.retry, None),
    "revert": (task_revert.revert, None),
}


def find_task(caller: Caller, team: str, task_id: int) -> Task:
    return get_task(get_team(caller, team), task_id)


def opening(task: Task, toast: str = "") -> HttpResponse:
    """An answer after which the board shows this task in its pane."""
    return trigger_client_event(done(toast), "open-task", {"id": task.pk})


@require_POST
def task_action(request: PageRequest, team: str, task_id: int, action: str) -> HttpResponse:
    if action not in TASK_ACTIONS:
        raise Http404
    act, field = TASK_ACTIONS[action]
    values = [request.POST.get(field, "")] if field else []
    outcome = act(request.caller, find_task(request.caller, team, task_id), *values)
    if outcome.pk == task_id:
        return done()
    return opening(outcome, _("Created #%(id)s.") % {"id": outcome.pk})


@require_POST
def team_action(request: PageRequest, team: str, action: str) -> HttpResponse:
    if action not in TEAM_ACTIONS:
        raise Http404
    return done(TEAM_ACTIONS[action](request.caller, get_team(request.caller, team)))


@require_POST
def stop(request: PageRequest, run_id: int) -> HttpResponse:
    tasks.stop_run(request.caller, get_object_or_404(Run, pk=run_id))
    return done(_("Stopping. The work so far is kept."))
