"""Attachments and evidence as JSON."""

from django.urls import reverse
from typing_extensions import TypedDict

from tasks_app.models import Attachment, Evidence


class FileJson(TypedDict):
    id: int
    name: str
    size: int
    image: bool
    url: str | None


class EvidenceJson(FileJson):
    task: int
    commit: str | None
    left_out: str | None


def attachment_json(file: Attachment) -> FileJson:
    url = reverse("api:download_attachment", args=[file.pk])
    return {"id": file.pk, "name": file.name, "size": file.size, "image": bool(file.image_type), "url": url}


def evidence_json(file: Evidence) -> EvidenceJson:
    return {
        "id": file.pk,
        "name": file.name,
        "size": file.size,
        "image": bool(file.image_type),
        "url": reverse("api:download_evidence", args=[file.pk]) if file.blob_id else None,
        "task": file.task_id,
        "commit": file.commit or None,
        "left_out": file.left_out or None,
    }
