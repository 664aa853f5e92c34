"""The first thing any request or WebSocket meets. Being on loopback earns no trust: any web page can reach it."""

import socket
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.conf import settings

from jaw_web.address import bracketed

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Application = Callable[[Scope, Receive, Send], Awaitable[None]]

OWN_NAMES = ("localhost", "127.0.0.1", "[::1]", socket.gethostname().lower())

SECURITY_HEADERS = {
    b"content-security-policy": (
        b"default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        b"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
}

WRONG_HOST = "The panel does not answer to this Host. To reach it by another name or port, set JAW_PUBLIC_URL."
WRONG_ORIGIN = "The request comes from another site's page (its Origin is not the panel's), so it is refused."


def guarded(application: Application) -> Application:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Mapping[str, Any]) -> None:
            if message["type"] == "http.response.start":
                headers = list(message.get("headers", ()))
                present = {name.lower() for name, _ in headers}
                headers += [header for header in SECURITY_HEADERS.items() if header[0] not in present]
                message = {**message, "headers": headers}
            await send(message)

        if objection := _objection(scope):
            await refuse(scope, send_with_headers, 403, objection)
            return
        # Daphne takes `root_path` from a request header, which would let a caller dress a page up as an API path.
        scope = {**scope, "root_path": ""}
        if f"https://{_header(scope, b'host')}" == settings.JAW_PUBLIC_URL:
            scope["scheme"] = "https" if scope["type"] == "http" else "wss"
        await application(scope, receive, send_with_headers)

    return guard


async def refuse(scope: Scope, send: Send, status: int, text: str) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
        return
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"content-length", b"%d" % len(text.encode()))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": text.encode()})


def _objection(scope: Scope) -> str | None:
    host, origin = _header(scope, b"host"), _header(scope, b"origin")
    public_host = settings.JAW_PUBLIC_URL.partition("://")[2]
    local_address, port = scope["server"]
    own_hosts = {f"{name}:{port}".removesuffix(":80") for name in (*OWN_NAMES, bracketed(local_address))}
    if not host or (host != public_host and host.removesuffix(":80") not in own_hosts):
        return WRONG_HOST
    if origin is None:
        # Programs send no Origin, but a browser always does on a WebSocket, and only browsers use ours.
        return WRONG_ORIGIN if scope["type"] == "websocket" else None
    own_origin = settings.JAW_PUBLIC_URL if host == public_host else f"http://{host}"
    return None if origin and origin in (own_origin, settings.JAW_PUBLIC_URL) else WRONG_ORIGIN


def _header(scope: Scope, name: bytes) -> str | None:
    values = [value for key, value in scope["headers"] if key == name]
    return b",".join(values).decode("latin-1").lower() if values else None
