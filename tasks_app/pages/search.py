"""The results in the search dialog."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from jaw_web.pages import PageRequest
from tasks_app.actions.search import search


@require_GET
def results(request: PageRequest) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    return render(request, "shell/search_results.html", {"found": search(request.caller, text) if text else None})
