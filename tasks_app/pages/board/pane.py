"""The task pane: by itself, and as a page with the board beside it."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_GET

from employees.runtimes.registry import get_runtime
from jaw_web.errors import Refused
from jaw_web.pages import PageRequest
from tasks_app.actions.tasks import NOT_FOR_RETRY
from tasks_app.models import AUTHORING, OPEN_SHIPMENT_STATES, TAKEN_BACK, Reason, Shipment, Status, Task, Turn
from tasks_app.pages.board import attempts
from tasks_app.pages.board.board import render_page
from tasks_app.pages.board.buttons import find_task
from tasks_app.pages.board.commit_message import MessageForm
from tasks_app.pages.board.conversation import latest_stretch, stretch_before
from tasks_app.pages.board.takeover import can_open
from tasks_app.pages.whereabouts import whereabouts_of
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.reverts import require_revertible
from tasks_app.state.wait_reasons import WaitReasons

TABS = {"activity": _("Conversation"), "changes": _("Changes"), "receipt": _("Receipt"), "files": _("Files")}
ATTEMPTS_TAB = {"attempts": _("Attempts")}
MOST_SHOWN = 50  # of each kind of linked task
# A question wants an answer, and subtasks end by themselves.
NO_RETRY = (*NOT_FOR_RETRY, Reason.SUBTASKS, Reason.QUESTION, Reason.ACCESS)


@require_GET
def page(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    return render_page(request, task.team, **_pane(request, task))


@require_GET
def fragment(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    return render(request, "task/pane.html", {"team": task.team, **_pane(request, task)})


@require_GET
def earlier(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    if (end := _time(request.GET.get("before", ""))) is None:
        raise Http404
    return render(request, "task/earlier.html", {"task": task, "team": task.team, "stretch": stretch_before(task, end)})


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        if (time := datetime.fromisoformat(text)).tzinfo:
            return time
    return None


def _pane(request: PageRequest, task: Task) -> dict[str, Any]:
    tabs = _tabs(task := attempts.shown_for(task))
    tab = request.GET["tab"] if request.GET.get("tab") in tabs else next(iter(tabs))
    reason, detail = WaitReasons(task.team).why(task)
    turn = task.turns.exclude(run=None, setup=None).select_related("run", "setup").last()
    last_run = turn and (turn.run or turn.setup)
    is_stuck = task.status == Status.BLOCKED and task.reason not in NO_RETRY
    where, can_go_on = whereabouts_of(task), attempts.can_go_on(task)
    will_leave = (task.has_change or where.unmerged) and not (where.has_left or task.root_id or task.team.is_scratch)
    context = {
        "task": task,
        "tab": tab,
        "tabs": tabs,
        "first_tab": next(iter(tabs)),
        "reason": reason,
        "reason_label": Reason(reason).label if reason else "",
        "detail": detail,
        "verdict": verdict_label(task),
        # Any other run has its answer or its verdict to speak for it.
        "open_run": last_run if last_run and (last_run.is_running or task.status == Status.FAILED) else None,
        "running": last_run if last_run and last_run.is_running and not last_run.stop_requested else None,
        "hears_after": _hears_after(turn),
        "awaits_approval": task.reason == Reason.APPROVAL,
        "taken_back": task.reason in TAKEN_BACK,
        "can_retry": can_go_on and (is_stuck or task.status in (Status.FAILED, Status.CANCELLED)),
        "can_go_on": can_go_on,
        "can_open": can_open(task),
        "can_be_picked": task.contest and task.status != Status.CANCELLED and attempts.awaits_a_pick(task.contest),
        "can_deliver": task.status == Status.DONE and where.unmerged and not task.team.is_scratch,
        "can_take_back": _can_take_back(task),
        "where": where,
        "shipments": _shipments(task) if where.unmerged and tab == "activity" else (),
        "message_form": MessageForm(task)
        if will_leave and task.status != Status.CANCELLED and not task.competes
        else None,
    }
    if tab == "attempts":
        return context | attempts.comparison(task)
    if tab != "activity":
        return context | {"tab_url": reverse(f"task-{tab}", args=[task.team.name, task.pk])}
    return context | {"stretch": latest_stretch(task, _time(request.GET.get("from", ""))), "links": _links(task)}


def _tabs(task: Task) -> dict[str, Any]:
    """The pane opens on the first."""
    if task.is_contest:  # which has no change of its own yet
        return ATTEMPTS_TAB | {"activity": TABS["activity"]}
    return TABS | ATTEMPTS_TAB if task.attempts.exists() else TABS


def _hears_after(turn: Turn | None) -> str:
    """What must end before the author at work hears a reply: its step or its run."""
    if not (turn and turn.purpose in AUTHORING and turn.run and turn.run.is_running):
        return ""
    return "step" if get_runtime(turn.run.runtime).steerable else "run"


def _can_take_back(task: Task) -> bool:
    try:
        require_revertible(task)
    except Refused:
        return False
    return True


def _shipments(task: Task) -> list[Shipment]:
    """The merge or the delivery of this task that is under way, or was refused while nobody watched."""
    unsettled = task.team.shipments.filter(Q(state__in=OPEN_SHIPMENT_STATES) | Q(needs_owner=True)).exclude(detail="")
    return [
        each
        for each in unsettled.filter(Q(task=task) | Q(task=None))
        if each.task_id or task.pk in each.task_ids or (not each.task_ids and task.status == Status.DONE)
    ]


def _links(task: Task) -> list[tuple[object, list[Task], int]]:
    """The tasks around this one: a heading, the first of them, and how many more there are."""
    groups = (
        (_("Part of"), Task.objects.filter(pk=task.parent_id or 0)),
        (_("Follows up"), Task.objects.filter(pk=task.follows_id or 0)),
        (_("Depends on"), task.depends_on.all()),
        (_("Subtasks"), task.subtasks.all()),
        (_("Blocks"), task.dependants.all()),
        (_("Followed up by"), task.follow_ups.all()),
    )
    return [
        (heading, first, tasks.count() - len(first))
        for heading, tasks in groups
        if (first := list(tasks.order_by("pk")[:MOST_SHOWN]))
    ]
