"""A task's preview as JSON."""

from typing_extensions import TypedDict

from jaw_web.access.preview_hosts import is_on_loopback, viewer_url
from jaw_web.address import panel_url, public_url
from tasks_app.engine.previews import registry
from tasks_app.engine.previews.preview import State, Status


class PreviewJson(TypedDict):
    task: int
    state: str  # starting, ready, failed or stopped
    detail: str
    url: str | None  # while it is starting or ready
    commit: str
    port: int | None  # its $JAW_PORT, once it is ready
    output: str


def preview_json(task_id: int) -> PreviewJson:
    preview = registry.find(task_id)
    status = preview.status if preview else Status(State.STOPPED)
    panel = public_url() if is_on_loopback(public_url()) else panel_url()
    return {
        "task": task_id,
        "state": status.state.value,
        "detail": status.detail,
        "url": viewer_url(task_id, panel) if status.state in (State.STARTING, State.READY) else None,
        "commit": status.commit,
        "port": status.port,
        "output": preview.output if preview else "",
    }
