"""Relaying requests and WebSockets to a preview's server. It sees the `Host` that the browser sent."""

import asyncio
import re
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpcore2
from websockets import ConnectionClosed, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from jaw_web.access.guard import Receive, Scope, Send, refuse
from tasks_app.engine.previews.preview import Status

Headers = list[tuple[bytes, bytes]]

HOP_BY_HOP = {b"connection", b"keep-alive", b"transfer-encoding", b"te", b"trailer", b"upgrade", b"expect"}
FRAME_ANCESTORS = re.compile(rb"frame-ancestors[^;,]*;?", re.IGNORECASE)
UPSTREAM_ERRORS = (httpcore2.NetworkError, httpcore2.ProtocolError)


def target_of(scope: Scope) -> str:
    """The path and the query, as they were sent."""
    target = b"/" + scope["raw_path"].removeprefix(b"/") + (b"?" + query if (query := scope["query_string"]) else b"")
    return quote(target, safe="".join(map(chr, range(33, 127))))


async def relay_request(server: Status, scope: Scope, receive: Receive, send: Send, added: Headers) -> None:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if not message.get("more_body"):
            await _until_one_ends(_exchange(server, scope, bytes(body), send, added), _until_hung_up(receive))
            return


async def relay_socket(server: Status, scope: Scope, receive: Receive, send: Send) -> None:
    await receive()  # the browser's wish to connect
    passed = [each for each in _without(scope["headers"], b"host") if not each[0].startswith(b"sec-websocket-")]
    try:
        upstream = await connect(
            f"ws://{dict(scope['headers'])[b'host'].decode()}{target_of(scope)}",
            host=server.address,  # with this, it follows no redirect to another server
            port=server.port,
            proxy=None,
            subprotocols=[*map(Subprotocol, scope["subprotocols"])] or None,
            additional_headers=[(name.decode(), value.decode("latin-1")) for name, value in passed],
            user_agent_header=None,
            compression=None,
            ping_interval=None,
            max_size=None,
        )
    except (OSError, ValueError, WebSocketException):
        await refuse(scope, send, 502, "")
        return
    async with upstream:
        await send({"type": "websocket.accept", "subprotocol": upstream.subprotocol})
        await _until_one_ends(_to_browser(upstream, send), _to_server(receive, upstream))


async def _exchange(server: Status, scope: Scope, body: bytes, send: Send, added: Headers) -> None:
    url = httpcore2.URL(scheme="http", host=server.address, port=server.port, target=target_of(scope))
    has_begun = False
    try:
        async with (
            httpcore2.AsyncHTTPConnection(url.origin) as connection,
            connection.stream(
                scope["method"], url, headers=_without(scope["headers"]), content=body or None
            ) as response,
        ):
            headers = [*_fit_for_the_frame(response.headers, server), *added]
            await send({"type": "http.response.start", "status": response.status, "headers": headers})
            has_begun = True
            async for chunk in response.aiter_stream():
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
    except UPSTREAM_ERRORS:
        if not has_begun:
            await refuse(scope, send, 502, "The preview's server did not answer.")
            return
    await send({"type": "http.response.body"})


def _fit_for_the_frame(headers: Headers, server: Status) -> Iterable[tuple[bytes, bytes]]:
    own_address = rb"^http://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):%d(/+|$)" % (server.port or 0)
    for name, value in _without(headers, b"x-frame-options"):
        if name == b"content-security-policy":
            yield name, FRAME_ANCESTORS.sub(b"", value)
        else:
            yield name, re.sub(own_address, b"/", value) if name == b"location" else value


def _without(headers: Headers, *unwanted: bytes) -> Headers:
    return [(name.lower(), value) for name, value in headers if name.lower() not in (*HOP_BY_HOP, *unwanted)]


async def _until_hung_up(receive: Receive) -> None:
    await receive()


async def _to_browser(upstream: ClientConnection, send: Send) -> None:
    with suppress(ConnectionClosed):
        async for data in upstream:
            await send({"type": "websocket.send", "text" if isinstance(data, str) else "bytes": data})
    code = upstream.close_code or 0  # Daphne sends no codes but these
    await send({"type": "websocket.close", "code": code if 3000 <= code < 5000 else 1000})


async def _to_server(receive: Receive, upstream: ClientConnection) -> None:
    while (message := await receive())["type"] == "websocket.receive":
        with suppress(ConnectionClosed):  # the other direction tells the browser
            await upstream.send(message["bytes"] if message.get("text") is None else message["text"])


async def _until_one_ends(*jobs: Coroutine[Any, Any, None]) -> None:
    tasks = [*map(asyncio.create_task, jobs)]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    for task in ended:
        task.result()
