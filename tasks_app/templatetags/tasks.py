"""`{% load tasks %}`"""

from typing import Any

from django import template

from jaw_web import limits
from tasks_app.actions import attachments
from tasks_app.pages.browser_memory import memory_key
from tasks_app.state.task_files import evidence_of

register = template.Library()
register.filter(memory_key)
register.filter("evidence", evidence_of)


@register.inclusion_tag("files/uploader.html")
def uploader() -> dict[str, Any]:
    """What static/js/attachments.js needs to refuse a file before it is sent."""
    return {
        "most": str(limits.ATTACHMENTS),
        "largest": str(limits.FILE_BYTES),
        "too_many": attachments.too_many(),
        "too_large": attachments.too_large("{name}"),
    }
