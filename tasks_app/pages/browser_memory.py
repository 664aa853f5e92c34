"""The name under which a browser keeps what it knows of a task: see static/js/memory.js."""

from tasks_app.models import Task


def memory_key(task: Task) -> str:
    """With the time, since a panel on a new data folder gives out the same ids at the same address."""
    return f"{task.pk}.{task.created_at.timestamp():.0f}"
