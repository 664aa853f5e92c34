"""Attachments and evidence on their way to and from the browser."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_GET, require_POST

from jaw_web.file_contents import file_response
from jaw_web.pages import PageRequest, whole_number
from tasks_app.actions import attachments
from tasks_app.models import Attachment, Evidence


def chosen_files(request: PageRequest) -> list[int]:
    """The uploads that a form was sent with."""
    return [whole_number(each) for each in request.POST.getlist("attachments")]


@require_POST
def upload(request: PageRequest) -> HttpResponse:
    made = attachments.upload(request.caller, request.GET.get("name", ""), request.body)
    return render(request, "files/chosen.html", {"file": made})


@require_GET
def attachment(request: PageRequest, file_id: int) -> HttpResponse:
    return _serve(request, attachments.readable_attachments(request.caller, [file_id])[0])


@require_GET
def evidence(request: PageRequest, file_id: int) -> HttpResponse:
    return _serve(request, attachments.readable_evidence(request.caller, file_id))


def _serve(request: PageRequest, file: Attachment | Evidence) -> HttpResponse:
    """Each use is revalidated, since after a restore an id may stand for another file."""
    etag = f'"{file.blob_id}"'
    response = get_conditional_response(request, etag=etag) or file_response(file.name, file.read())
    response["ETag"], response["Cache-Control"] = etag, "private, no-cache"
    return response
