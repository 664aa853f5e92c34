"""The buttons that act at once. Each calls one action."""

from collections.abc import Callable

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from employees.models import Run
from jaw_web.access.caller import Caller
from jaw_web.errors import Refused
from jaw_web.pages import PageRequest, done
from tasks_app.actions import access_requests, approvals, contests, task_revert, tasks
from tasks_app.actions.composer import TEAM_ACTIONS
from tasks_app.models import Reason, Status, Task
from tasks_app.pages.task_files import chosen_files
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_queries import get_team


def _approve(caller: Caller, task: Task, commit: str) -> Task:
    return approvals.approve(caller, task, _as_shown(task, commit))


def _move(caller: Caller, task: Task, status: str, commit: str) -> Task:
    approves = status == Status.DONE and task.reason == Reason.APPROVAL
    return tasks.drag(caller, task, status, _as_shown(task, commit) if approves else commit)


def _as_shown(task: Task, commit: str) -> str:
    """A page that names no version was drawn before there was one."""
    if task.version and not commit:
        raise Refused(_("Task #%(id)s has changed since you looked. Read the new change first.") % {"id": task.pk})
    return commit


# Each takes the form fields that are named beside it.
TASK_ACTIONS: dict[str, tuple[Callable[..., Task], tuple[str, ...]]] = {
    "allow": (access_requests.allow, ("seen",)),
    "approve": (_approve, ("commit",)),
    "cancel": (tasks.cancel, ()),
    "deny": (access_requests.deny, ("reason",)),
    "dismiss": (tasks.dismiss, ()),
    "move": (_move, ("status", "commit")),
    "pick": (contests.pick, ("agent",)),
    "reject": (approvals.reject, ("reason", "attachments")),
    "retry": (tasks.retry, ()),
    "revert": (task_revert.revert, ()),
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
    act, fields = TASK_ACTIONS[action]
    values = [chosen_files(request) if field == "attachments" else request.POST.get(field, "") for field in fields]
    outcome = act(request.caller, find_task(request.caller, team, task_id), *values)
    if outcome.pk == task_id:
        return done()
    if action == "pick":
        return opening(outcome)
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
