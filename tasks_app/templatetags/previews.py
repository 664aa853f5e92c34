"""`{% load previews %}`"""

from typing import Any

from django import template

from tasks_app.models import Task
from tasks_app.pages.previews.buttons import controls

register = template.Library()


@register.inclusion_tag("previews/controls.html")
def preview_controls(task: Task) -> dict[str, Any]:
    return {"task": task, **controls(task)}
