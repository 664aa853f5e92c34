"""What answers at a preview's host names, on the panel's own port. No page of the panel is served there.

Another host name alone would not keep the owner's session from a project's code. Cookies ignore ports, so its page
could send the browser on to its own server as `127.0.0.1:$JAW_PORT`. Therefore its pages run only in a sandboxed
frame of the viewer, from which they can neither move the tab nor open another. Below a tab of another site, a browser
sends the panel's cookies nowhere.
"""

import asyncio
import hmac
import time

from jaw_web.access.guard import Receive, Scope, Send, refuse
from jaw_web.access.preview_hosts import preview_host, preview_name
from tasks_app.engine.previews import registry
from tasks_app.engine.previews.preview import State, Status
from tasks_app.pages.previews import proxy, viewer

HELD_SECONDS = 30  # a request that comes while the server restarts waits for it
TICK_SECONDS = 0.1
# What is relayed under the viewer's name is for programs. A browser must never run it there, nor keep it.
INERT = [(b"content-security-policy", b"sandbox"), (b"cache-control", b"no-store")]


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    host, headers = preview_host(scope), dict(scope["headers"])
    if host is None or not hmac.compare_digest(host.name, preview_name(host.task_id)):
        await refuse(scope, send, 404, "There is no such preview.")
        return
    if host.is_viewer and (preview := registry.find(host.task_id)):
        preview.note_use()  # not for the project's own requests, which a forgotten tab may send for ever
    is_http = scope["type"] == "http"
    if is_http and host.is_viewer and viewer.answers(scope):
        await viewer.answer(host, scope, receive, send)
    elif is_http and headers.get(b"sec-fetch-dest") == b"document":
        await viewer.send_to_viewer(host, scope, send)
    elif (status := await _settled(host.task_id)).state != State.READY:
        await refuse(scope, send, 503, f"The preview is not running. {status.detail}".strip())
    elif is_http:
        await proxy.relay_request(status, scope, receive, send, INERT if host.is_viewer else [])
    else:
        await proxy.relay_socket(status, scope, receive, send)


async def _settled(task_id: int) -> Status:
    deadline = time.monotonic() + HELD_SECONDS
    while preview := registry.find(task_id):
        if (status := preview.status).state != State.STARTING or time.monotonic() > deadline:
            return status
        await asyncio.sleep(TICK_SECONDS)
    return Status(State.STOPPED)
