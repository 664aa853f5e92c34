"""The task pane: by itself, and as a page with the board beside it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_GET

from jaw_web.pages import PageRequest
from tasks_app.actions.tasks import NOT_FOR_RETRY
from tasks_app.models import AUTHORING, Delivery, GateResult, NoteKind, Reason, Status, Task, Turn
from tasks_app.pages.board.board import render_page
from tasks_app.pages.board.buttons import find_task
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.landings import has_left, is_unmerged
from tasks_app.state.wait_reasons import WaitReasons

TABS = {"activity": _("Activity"), "changes": _("Changes"), "receipt": _("Receipt"), "files": _("Files")}
MOST_SHOWN = 50  # of each kind of entry or linked task
# A question wants an answer, and subtasks end by themselves.
NO_RETRY = (*NOT_FOR_RETRY, Reason.SUBTASKS, Reason.QUESTION)


@dataclass(frozen=True)
class Moment:
    """An entry of the Activity tab. `kind` names its template."""

    at: datetime
    kind: str
    thing: object
    label: str = ""
    verdict: GateResult | None = None


@require_GET
def page(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    return render_page(request, task.team, **_pane(request, task))


@require_GET
def fragment(request: PageRequest, team: str, task_id: int) -> HttpResponse:
    task = find_task(request.caller, team, task_id)
    return render(request, "task/pane.html", {"team": task.team, **_pane(request, task)})


def _pane(request: PageRequest, task: Task) -> dict[str, Any]:
    tab = request.GET["tab"] if request.GET.get("tab") in TABS else "activity"
    reason, detail = WaitReasons(task.team).why(task)
    turns = list(task.turns.select_related("run", "setup").order_by("-pk")[:MOST_SHOWN])
    runs = [run for turn in turns for run in (turn.run, turn.setup) if run]
    authors_runs = [turn.run for turn in turns if turn.run and turn.purpose in AUTHORING]
    is_stuck = task.status == Status.BLOCKED and task.reason not in NO_RETRY
    unmerged = is_unmerged(task)
    context = {
        "task": task,
        "tab": tab,
        "tabs": TABS,
        "reason": reason,
        "reason_label": Reason(reason).label if reason else "",
        "detail": detail,
        "verdict": verdict_label(task),
        # Until it is done, the newest run tells what is going on. Then the author's tells what was done.
        "open_run": next(iter(authors_runs if task.status == Status.DONE else runs), None),
        "running": next((run for run in runs if run.is_running and not run.stop_requested), None),
        "awaits_approval": task.reason == Reason.APPROVAL,
        "can_retry": is_stuck or task.status in (Status.FAILED, Status.CANCELLED),
        "can_deliver": task.status == Status.DONE and unmerged,
        "can_discard": unmerged and task.reason != Reason.REVERTED,
        "can_revert": task.status == Status.DONE and not task.root_id and not unmerged and task.landings.exists(),
        "has_left": has_left(task),
        "delivery": Delivery.objects.filter(task=task).first(),
    }
    if tab != "activity":
        return context | {"tab_url": reverse(f"task-{tab}", args=[task.team.name, task.pk])}
    return context | {"moments": _moments(task, turns), "links": _links(task)}


def _moments(task: Task, turns: list[Turn]) -> list[Moment]:
    """Newest first, so that what is happening now needs no scrolling."""

    gates = list(task.gates.order_by("-pk")[:MOST_SHOWN])
    verdicts = {gate.turn_id: gate for gate in gates}
    with_run = {turn.pk for turn in turns if turn.run}
    # A gate's own entry has its findings.
    notes = list(task.notes.exclude(kind=NoteKind.FINDINGS).order_by("-pk")[:MOST_SHOWN])
    if task.reason == Reason.QUESTION and notes and notes[0].kind == NoteKind.QUESTION:
        del notes[0]  # it heads the pane until it is answered
    moments = [
        *(Moment(turn.setup.started_at, "run", turn.setup, str(_("Set-up"))) for turn in turns if turn.setup),
        *(
            Moment(turn.run.started_at, "run", turn.run, turn.get_purpose_display(), verdicts.get(turn.pk))
            for turn in turns
            if turn.run
        ),
        *(Moment(note.created_at, "note", note) for note in notes),
        *(Moment(gate.created_at, "gate", gate) for gate in gates if gate.turn_id not in with_run),
    ]
    return sorted(moments, key=lambda moment: moment.at, reverse=True)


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
