"""The cards that are selected on the board, and what is done to them all."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from jaw_web.pages import PageRequest, done, whole_numbers
from tasks_app.actions.task_bulk import change_tasks
from tasks_app.pages.board.columns import ids_in_column
from tasks_app.state.team_queries import get_team

REFUSALS_SHOWN = 200


@require_GET
def column_ids(request: PageRequest, team: str) -> HttpResponse:
    return JsonResponse({"ids": ids_in_column(get_team(request.caller, team), request.GET)})


@require_POST
def change(request: PageRequest, team: str, action: str) -> HttpResponse:
    found, ids = get_team(request.caller, team), whole_numbers(request.POST.get("ids", ""))
    result = change_tasks(request.caller, found, action, ids=ids, agent=request.POST.get("agent"))
    accepted, refused = result["accepted"], [each["id"] for each in result["refused"]]
    summary = _summary(action, len(accepted))
    if not refused:
        return done(summary)
    titles = dict(found.tasks.filter(pk__in=refused[:REFUSALS_SHOWN]).values_list("pk", "title"))
    context = {
        "summary": summary if accepted else "",
        "refused": refused,
        "refusals": [(titles.get(each["id"], ""), each) for each in result["refused"][:REFUSALS_SHOWN]],
    }
    return render(request, "board/refusals.html", context)


def _summary(action: str, number: int) -> str:
    return {
        "start": ngettext("Started %(number)s task.", "Started %(number)s tasks.", number),
        "assign": ngettext("Assigned %(number)s task.", "Assigned %(number)s tasks.", number),
        "cancel": ngettext("Cancelled %(number)s task.", "Cancelled %(number)s tasks.", number),
    }[action] % {"number": number}
