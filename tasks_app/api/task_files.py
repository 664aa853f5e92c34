from django.http import HttpResponse
from ninja import Router

from jaw_web.api import Id, Request
from jaw_web.file_contents import file_response
from tasks_app.actions import attachments
from tasks_app.serializers.task_files import FileJson, attachment_json

router = Router(tags=["Files"])

RAW_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


@router.post("/attachments", response=FileJson, openapi_extra=RAW_BODY)
def upload(request: Request, name: str) -> FileJson:
    """The body is the file. Give its `id` in the `attachments` of a task, a dispatch, a reply or a message."""
    return attachment_json(attachments.upload(request.auth, name, request.body))


@router.get("/attachments/{id}")
def download_attachment(request: Request, id: Id) -> HttpResponse:
    [file] = attachments.readable_attachments(request.auth, [id])
    return file_response(file.name, file.read())


@router.get("/evidence/{id}")
def download_evidence(request: Request, id: Id) -> HttpResponse:
    file = attachments.readable_evidence(request.auth, id)
    return file_response(file.name, file.read())
