"""A run's transcript, its prompt and its raw log."""

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_list_or_404, get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from employees.models import Run, RunEvent, RunPrompt
from employees.runs import transcript
from employees.runs.queries import raw_log
from jaw_web import phrase
from jaw_web.access.middleware import plain_text
from jaw_web.pages import PageRequest, whole_number
from jaw_web.streaming import one_at_a_time


@require_GET
def page(request: PageRequest, run_id: int) -> HttpResponse:
    return render(request, "transcript/page.html", {"run": _get_run(run_id)})


@require_GET
def pages(request: PageRequest, run_id: int) -> HttpResponse:
    """The pages `first` to `last`; by default the end of the transcript."""
    run = _get_run(run_id)
    end = transcript.last_page(run)
    first, last = whole_number(request.GET.get("first"), end - 1), whole_number(request.GET.get("last"), end)
    context = {"run": run, "pages": transcript.read_pages(run, first, last), "last_page": end}
    return render(request, "transcript/pages.html", context)


@require_GET
def whole_event(request: PageRequest, run_id: int, number: int) -> HttpResponse:
    """With `pieces`, a message that was streamed in that many events."""
    pieces = min(max(whole_number(request.GET.get("pieces")), 1), transcript.MESSAGE_EVENTS)
    events = RunEvent.objects.filter(run=run_id, number__gte=number, number__lt=number + pieces).order_by("number")
    return plain_text("".join(event.detail or event.text for event in get_list_or_404(events)))


@require_GET
def prompt(request: PageRequest, run_id: int) -> HttpResponse:
    stored = get_object_or_404(RunPrompt, run=run_id).sections
    sections = [section | {"title": phrase.loads(section["title"])} for section in stored]
    return render(request, "transcript/prompt.html", {"sections": sections})


@require_GET
def log(request: PageRequest, run_id: int) -> StreamingHttpResponse:
    download = content_disposition_header(as_attachment=True, filename=f"run-{run_id}.log")
    chunks = one_at_a_time(raw_log(_get_run(run_id)))
    return StreamingHttpResponse(chunks, "text/plain; charset=utf-8", headers={"Content-Disposition": download})


def _get_run(run_id: int) -> Run:
    return get_object_or_404(Run.objects.defer("answer", "progress"), pk=run_id)
