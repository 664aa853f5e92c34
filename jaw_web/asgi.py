"""The web application: pages, the token API, MCP, static files and the WebSocket. `jaw serve` runs it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from channels.auth import AuthMiddlewareStack
from django.apps import apps
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import convert_exception_to_response
from django.db import close_old_connections, reset_queries
from django.http import HttpRequest, HttpResponseBase
from django.utils.module_loading import import_string
from servestatic import ServeStaticASGI

from jaw_web.access.guard import Application, Receive, Scope, Send, guarded, refuse
from jaw_web.access.middleware import is_token_path
from jaw_web.access.preview_hosts import preview_host
from jaw_web.live.consumer import LiveConsumer


class RequestThreads(ThreadPoolExecutor):
    """Long-lived threads for the synchronous parts of all requests.

    Left alone, Django starts a thread and opens a connection for each request, and holds both while an async
    view waits. Here successive parts of a request may run on different threads. That is sound because the only
    state a thread keeps is its connection, and no transaction spans two parts.
    """

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        def part() -> Any:
            reset_queries()
            close_old_connections()
            return fn(*args, **kwargs)

        return super().submit(part)


class PageHandler(ASGIHandler):
    """Takes a page through its middleware and view in one go, where Django would change threads for each of them."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


class TokenHandler(ASGIHandler):
    """Django with no middleware: a call that carries a token has no use for sessions, CSRF or a locale."""

    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware: list[Any] = []
        self._template_response_middleware: list[Any] = []
        self._exception_middleware: list[Any] = []
        self._middleware_chain = convert_exception_to_response(self._get_response_async)  # type: ignore[attr-defined]


class LazyApplication:
    """Imports an application at its first request, off the event loop. The MCP SDK takes a second to load."""

    def __init__(self, dotted_name: str) -> None:
        self.dotted_name = dotted_name
        self.application: Application | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.application is None:
            self.application = await sync_to_async(import_string)(self.dotted_name)
        await self.application(scope, receive, send)


def _static_files() -> Any:
    # Each use is revalidated by ETag, so an upgrade never leaves a browser with yesterday's script.
    files = ServeStaticASGI(None, autorefresh=True, max_age=0, allow_all_origins=False)
    for folder in [*(Path(app.path) / "static" for app in apps.get_app_configs()), *settings.STATICFILES_DIRS]:
        if folder.is_dir():
            files.add_files(folder, prefix=settings.STATIC_URL)
    return files


_threads = RequestThreads(16 if settings.JAW_CLUSTER else 32, thread_name_prefix="request")
_pages: Any = PageHandler()
_api: Any = TokenHandler()
_mcp = LazyApplication("tasks_app.tools.server.application")
_previews = LazyApplication("tasks_app.pages.previews.gateway.application")
static_files = _static_files()
_socket = AuthMiddlewareStack(LiveConsumer.as_asgi())


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    # Never left: it ends with this connection's task, and tasks that outlive a request may go on using it.
    await ThreadSensitiveContext(executor=_threads).__aenter__()
    await (_previews if preview_host(scope) else _panel)(scope, receive, send)


@guarded
async def _panel(scope: Scope, receive: Receive, send: Send) -> None:
    path = scope["path"]
    if scope["type"] == "websocket":
        await (_socket(scope, receive, send) if path == "/ws/" else refuse(scope, send, 404, ""))
    elif is_token_path(path):
        await _api(scope, receive, send)
    elif path in ("/mcp", "/mcp/"):
        await _mcp(scope, receive, send)
    elif path.startswith(settings.STATIC_URL):
        await static_files(scope, receive, send)
    else:
        await _pages(scope, receive, send)
