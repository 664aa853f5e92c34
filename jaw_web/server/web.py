"""Daphne, on a socket that is already bound, with the two bounds on memory and disk that it lacks."""

import asyncio
import socket
from collections.abc import Callable
from typing import Any

from daphne.server import Server  # isort: skip  (installs the asyncio reactor, so it comes before Twisted)
from daphne.http_protocol import HTTPFactory, WebRequest
from twisted.internet import reactor

from jaw_web import limits
from jaw_web.asgi import application

TOO_LARGE = limits.REQUEST_TOO_LARGE.encode()


class BoundedRequest(WebRequest):
    """Twisted stores a whole body before the application hears of it. This answers at once, and stores no more."""

    received = 0
    refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._refuse_above_limit(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        self._refuse_above_limit(self.received)
        if not self.refused:
            super().handleContentChunk(data)

    def process(self) -> None:
        if self.refused:
            # Only now: closing on a client that is still sending would reset the connection and lose the answer.
            self.channel.loseConnection()
        else:
            super().process()

    def _refuse_above_limit(self, size: int) -> None:
        if size > limits.REQUEST_BYTES and not self.refused:
            self.refused = True
            self.channel.write(
                b"HTTP/1.1 413 Content Too Large\r\nContent-Type: text/plain\r\nConnection: close\r\n"
                b"Content-Length: %d\r\n\r\n%b" % (len(TOO_LARGE), TOO_LARGE)
            )


class BoundedFactory(HTTPFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = BoundedRequest
        return protocol


class PacedServer(Server):
    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Send no faster than the client reads; otherwise a download or a stalled tab piles up in memory."""
        await super().handle_reply(protocol, message)
        if message.get("more_body") or message["type"] == "websocket.send":
            transport, pause = protocol.transport, 0.0
            while transport is not None and transport.connected and transport.producerPaused:
                await asyncio.sleep(pause)
                pause = min(2 * pause + 0.0005, 0.1)


def run(listener: socket.socket, on_ready: Callable[[], None]) -> None:
    def adopt_listener() -> None:
        listener.setblocking(False)
        reactor.adoptStreamPort(listener.fileno(), listener.family, BoundedFactory(server))
        on_ready()

    server = PacedServer(
        application,
        endpoints=["adopted"],
        signal_handlers=False,
        ready_callable=adopt_listener,
        request_buffer_size=256 * limits.KB,
    )
    # Daphne insists on an endpoint, but its `fd:` kind knows only IPv4, and parsing one loads every Twisted plug-in.
    server.endpoints = []
    server.run()
