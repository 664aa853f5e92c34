"""The dialogs for merging and delivering, and calling either off."""

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from jaw_web.errors import Invalid, Refused
from jaw_web.pages import PageRequest, done, whole_number, whole_numbers
from tasks_app.actions import shipping
from tasks_app.actions.composer import merge_report
from tasks_app.models import Delivery, PullState, Status, Task, Team
from tasks_app.pages.board.buttons import find_task
from tasks_app.pages.whereabouts import whereabouts_of
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.landings import tasks_to_merge, unmerged_landings
from tasks_app.state.pull_requests import pull_of_delivery
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_queries import get_team
from tasks_app.workspaces.commit_messages import written_message
from tasks_app.workspaces.delivery import branch_for
from tasks_app.workspaces.forecast import forecast
from tasks_app.workspaces.team_branches import branches_of
from tasks_app.workspaces.upstream import remote_for

LISTED_TASKS = 200


@require_http_methods(["GET", "POST"])
def merge(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    if request.method == "GET":
        return render(request, "board/merge.html", _merge_choices(found, whole_numbers(request.GET.get("only", ""))))
    chosen = [whole_number(each) for each in request.POST.getlist("task")]
    if not chosen:
        raise Invalid(_("Choose at least one task."))
    for task_id in chosen:
        _keep_edited_message(request, get_task(found, task_id))
    everything = len(chosen) == whole_number(request.POST.get("ready"))
    seen = whole_number(request.POST.get("last_landing"))
    shipment = shipping.request_merge(request.caller, found, () if everything else chosen, last_landing=seen)
    try:
        return done(merge_report(shipment))
    except Refused:
        shipment.refresh_from_db()
        if shipment.is_open:  # it only waits, and its banner says for what
            return done()
        raise


@require_GET
def needs(request: PageRequest, team: str) -> HttpResponse:
    """The end of either dialog: what the chosen tasks take with them, and the button."""
    found = get_team(request.caller, team)
    chosen = {whole_number(each) for each in request.GET.getlist("task")}
    ahead = forecast(found, chosen, whole_number(request.GET.get("last_landing")) or None)
    everything = len(chosen) == whole_number(request.GET.get("ready"))
    going = 0 if ahead.held_back and not everything else len(chosen) + len(ahead.needed) - len(ahead.held_back)
    delivering = "delivering" in request.GET
    earlier = Delivery.objects.filter(task__in=chosen).first() if delivering else None
    needed = [
        task for task in ahead.needed if not earlier or task.landings.exclude(pk__in=earlier.landing_ids).exists()
    ]
    context = {
        "team": found,
        "forecast": ahead,
        "needed": [(task, verdict_label(task), written_message(task).partition("\n")[0]) for task in needed],
        "going": going,
        "delivering": delivering,
    }
    return render(request, "board/forecast.html", context)


@require_http_methods(["GET", "POST"])
def deliver(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    if request.method == "GET":
        where = whereabouts_of(task)
        pull = pull_of_delivery(where.delivery)
        context = {
            "task": task,
            "branch": branch_for(task),
            "message": written_message(task),
            "earlier": None if pull and pull.state == PullState.MERGED else where.delivery,
            "pull": pull,
            "is_behind": where.delivery_is_behind,
            "remote": remote_for(branches_of(task.team)),
        }
        return render(request, "task/deliver.html", context)
    _keep_edited_message(request, task)
    branch, how = request.POST.get("branch", "").strip() or None, request.POST.get("how")
    shipment = shipping.request_delivery(request.caller, task, branch=branch, push=how == "push", pr=how == "pr")
    shipped = async_to_sync(shipping.outcome_of)(shipment, shipping.QUICK_CHECK_SECONDS)
    if shipped is None:
        return done(_("The check runs first. The delivery goes ahead by itself if it passes."))
    pushed = Delivery.objects.get(task=task).pushed
    return render(request, "task/delivered.html", {"task": task, "delivered": shipped, "pushed": pushed})


@require_POST
def call_off(request: PageRequest, team: str, shipment_id: int) -> HttpResponse:
    shipping.call_off(request.caller, get_team(request.caller, team), shipment_id)
    return done()


def _merge_choices(team: Team, only: list[int]) -> dict[str, object]:
    last_landing = shipping.newest_landing(team)  # first, so that it covers nothing that the list lacks
    ready = tasks_to_merge(team).order_by("finished_at")
    tasks = ready.prefetch_related("gates").select_related("member")[:LISTED_TASKS]
    open_again = Task.objects.filter(pk__in=unmerged_landings(team).values("task")).exclude(status=Status.DONE)
    return {
        "team": team,
        "choices": [(task, verdict_label(task), written_message(task), not only or task.pk in only) for task in tasks],
        "ready": ready.count(),
        "open_again": open_again.order_by("pk")[:LISTED_TASKS],
        "last_landing": last_landing,
    }


def _keep_edited_message(request: PageRequest, task: Task) -> None:
    """A message that was only shown stays the author's, and so follows a later round."""
    typed, shown = (
        request.POST.get(f"{name}-{task.pk}", "").replace("\r\n", "\n").strip() for name in ("message", "shown")
    )
    if typed != shown:
        shipping.set_message(request.caller, task, typed)
