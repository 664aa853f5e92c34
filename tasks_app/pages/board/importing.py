"""The Import dialog. The file is sent once for its preview and once to be imported, so nothing is kept in between."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods

from jaw_web import limits
from jaw_web.errors import Invalid, Refused
from jaw_web.pages import PageRequest, done
from jaw_web.phrase import Phrase, joined
from tasks_app.actions.task_import import import_tasks
from tasks_app.serializers.imports import planned_json
from tasks_app.state.task_draft import TaskDraft
from tasks_app.state.team_queries import get_team

SHOWN = 100  # tasks, and items of each note


@require_http_methods(["GET", "POST"])
def import_file(request: PageRequest, team: str) -> HttpResponse:
    found = get_team(request.caller, team)
    if request.method == "GET":
        return render(request, "board/import.html")
    if "confirmed" in request.POST:
        count = len(import_tasks(request.caller, found, _chosen(request)).tasks)
        return done(ngettext("Imported %(count)s task.", "Imported %(count)s tasks.", count) % {"count": f"{count:,}"})
    try:
        imported = import_tasks(request.caller, found, _chosen(request), dry_run=True)
    except Refused as refusal:  # shown in place of the last file's preview
        return render(request, "board/import_preview.html", {"refusal": refusal})
    context = {
        "imported": imported,
        "count": len(imported.drafts),
        "starting": sum(not (draft.backlog or draft.status) for draft in imported.drafts),
        "planned": list(map(_row, imported.drafts[:SHOWN])),
        "notes": [(text, len(about), about[:SHOWN]) for text, about in imported.notes.listed()],
    }
    return render(request, "board/import_preview.html", context)


def _chosen(request: PageRequest) -> bytes:
    if not (file := request.FILES.get("file")):
        raise Invalid(_("Choose a file to import."))
    return bytes(file.read(limits.REQUEST_BYTES + 1))


def _row(draft: TaskDraft) -> dict[str, Any]:
    waits = Phrase("Waits for %(tasks)s.", tasks=joined(", ", *map(_named, draft.depends_on)))
    return {**planned_json(draft), "part_of": _named(draft.parent or ""), "waits": waits}


def _named(reference: int | str) -> str:
    return f"#{reference}" if isinstance(reference, int) else reference
