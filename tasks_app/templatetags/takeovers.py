from django import template

from tasks_app.models import Task
from tasks_app.state import takeovers
from tasks_app.workspaces.open_folders import path_of

register = template.Library()
register.filter(takeovers.has_lost)
register.filter(takeovers.can_be_approved)


@register.filter
def open_paths(task: Task) -> list[str]:
    return [str(path_of(folder)) for folder in takeovers.folders_of(task)]
