"""The page that frames a preview, and says how it stands. It has no session: knowing its host name is the right."""

import io

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from jaw_web.access.guard import SECURITY_HEADERS, Receive, Scope, Send
from jaw_web.access.preview_hosts import PreviewHost
from jaw_web.asgi import static_files
from jaw_web.wording import translated
from tasks_app.engine.previews import registry
from tasks_app.engine.previews.preview import State, Status
from tasks_app.models import Task
from tasks_app.pages.previews.proxy import target_of

OWN = "/.jaw"  # every other path is the project's
LABELS = {
    State.STARTING: _("Starting"),
    State.READY: _("Running"),
    State.FAILED: _("Failed"),
    State.STOPPED: _("Stopped"),
}


def answers(scope: Scope) -> bool:
    """A program that asks for no HTML, such as curl, gets the project's own answer."""
    headers = dict(scope["headers"])
    is_a_tab = b"text/html" in headers.get(b"accept", b"") and b"upgrade-insecure-requests" in headers
    return is_a_tab or headers.get(b"sec-fetch-dest") == b"document" or scope["path"].startswith(f"{OWN}/")


async def answer(host: PreviewHost, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["path"].startswith(OWN + settings.STATIC_URL):
        await static_files({**scope, "path": scope["path"].removeprefix(OWN), "root_path": ""}, receive, send)
    else:
        await _send(await sync_to_async(_respond)(host, scope), host, send)


async def send_to_viewer(host: PreviewHost, scope: Scope, send: Send) -> None:
    """For a link of the project's that is opened in a new tab."""
    await _send(HttpResponse(status=303, headers={"Location": host.viewer_origin + target_of(scope)}), host, send)


def _respond(host: PreviewHost, scope: Scope) -> HttpResponse:
    request = ASGIRequest(scope, io.BytesIO())
    with translation.override(translation.get_language_from_request(request)):
        return _standing(host) if scope["path"] == f"{OWN}/state" else _page(host, target_of(scope))


def _page(host: PreviewHost, path: str) -> HttpResponse:
    task = Task.objects.select_related("member").filter(pk=host.task_id).first()
    return HttpResponse(
        render_to_string("previews/viewer.html", {"task": task, "host": host, "path": path, "own": OWN})
    )


def _standing(host: PreviewHost) -> HttpResponse:
    preview = registry.find(host.task_id)
    status = preview.status if preview else Status(State.STOPPED)
    shows_output = status.state in (State.STARTING, State.FAILED)
    return JsonResponse(
        {
            "state": status.state,
            "label": LABELS[status.state],
            "detail": translated(status.detail),
            "commit": status.commit[:7],
            "launch": status.ready_at,
            "output": preview.output if preview and shows_output else "",
        }
    )


async def _send(response: HttpResponse, host: PreviewHost, send: Send) -> None:
    own = {name.lower().encode(): value.encode() for name, value in response.items()}
    headers = SECURITY_HEADERS | own | {b"cache-control": b"no-store"}
    headers[b"content-security-policy"] += f"; frame-src {host.project_origin}".encode()
    await send({"type": "http.response.start", "status": response.status_code, "headers": [*headers.items()]})
    await send({"type": "http.response.body", "body": response.content})
