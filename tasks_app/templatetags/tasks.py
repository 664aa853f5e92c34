"""`{% load tasks %}`"""

from typing import Any

from django import template
from django.db.models import QuerySet

from jaw_web import limits
from tasks_app.actions import attachments
from tasks_app.models import Attachment, Task
from tasks_app.pages.browser_memory import memory_key
from tasks_app.state.task_files import attachments_of, evidence_of

register = template.Library()
register.filter(memory_key)
register.filter("evidence", evidence_of)


@register.filter
def sent_with(task: Task) -> QuerySet[Attachment]:
    """The files of its request. Those of a reply are shown with the reply."""
    return attachments_of(task).exclude(task=task, note__isnull=False)


@register.inclusion_tag("files/uploader.html")
def uploader() -> dict[str, Any]:
    """What static/js/attachments.js needs to refuse a file before it is sent."""
    return {
        "most": str(limits.ATTACHMENTS),
        "largest": str(limits.FILE_BYTES),
        "too_many": attachments.too_many(),
        "too_large": attachments.too_large("{name}"),
    }
