"""One HTTP exchange."""

from __future__ import annotations

import socket
from urllib.parse import urlsplit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from io import BufferedIOBase

CONNECT_SECONDS = 10
CHUNK_BYTES = 1 << 20


class NotConnected(OSError):
    """The request never left, so it is certain that nothing was done."""


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "::1") or (host.startswith("127.") and host.replace(".", "").isdecimal())


def exchange(
    method: str, url: str, headers: dict[str, str], body: bytes, *, timeout: float | None, local: bool
) -> tuple[int, Iterator[bytes]]:
    """The status and the body's pieces. Raises OSError if the answer does not come, or is cut short."""
    if local and url.startswith("http:"):
        return _over_socket(method, url, headers, body, timeout)
    return _through_urllib(method, url, headers, body, timeout, local)


def _over_socket(
    method: str, url: str, headers: dict[str, str], body: bytes, timeout: float | None
) -> tuple[int, Iterator[bytes]]:
    """The usual case: the panel on this machine. Importing http.client would take longer than the rest of the call.

    In HTTP/1.0 an answer is never chunked and ends with the connection, which leaves only a header to parse.
    """
    parts = urlsplit(url)
    fields = {"Host": parts.netloc, "Content-Length": len(body), **headers}
    head = [f"{method} {url.split(parts.netloc, 1)[1]} HTTP/1.0", *(f"{name}: {fields[name]}" for name in fields)]
    try:
        connection = socket.create_connection((parts.hostname, parts.port or 80), CONNECT_SECONDS)
    except OSError as error:
        raise NotConnected(error.strerror or error) from error
    with connection:  # the file keeps it open
        connection.settimeout(timeout)
        connection.sendall("\r\n".join([*head, "", ""]).encode() + body)
        answer = connection.makefile("rb")
    first = answer.readline(1024).split()
    if len(first) < 2 or not first[0].startswith(b"HTTP/") or not first[1].isdigit():
        raise ConnectionError("the connection ended without an answer")
    length = None
    while (line := answer.readline()) not in (b"\r\n", b"\n"):
        if not line:
            raise ConnectionError("the answer was cut short")
        if line.lower().startswith(b"content-length:"):
            length = int(line.partition(b":")[2])
    return int(first[1]), _pieces(answer, length)


def _through_urllib(
    method: str, url: str, headers: dict[str, str], body: bytes, timeout: float | None, local: bool
) -> tuple[int, Iterator[bytes]]:
    """A remote panel, with TLS and the user's proxy settings."""
    from http.client import HTTPException
    from urllib import error, request

    outgoing = request.Request(url, body or None, method=method)
    for name, value in headers.items():
        outgoing.add_unredirected_header(name, value)  # the token must not follow a redirect
    opener = request.build_opener(request.ProxyHandler({} if local else None))
    try:
        answer = opener.open(outgoing, timeout=timeout)
    except error.HTTPError as refusal:
        return refusal.code, iter([refusal.read()])
    except error.URLError as failure:
        raise NotConnected(failure.reason) from failure
    except HTTPException as failure:
        raise ConnectionError(failure) from failure

    def pieces() -> Iterator[bytes]:
        try:
            yield from _pieces(answer, answer.length)
        except HTTPException as failure:
            raise ConnectionError(failure) from failure

    return answer.status, pieces()


def _pieces(answer: BufferedIOBase, length: int | None) -> Iterator[bytes]:
    received = 0
    with answer:
        while received != length and (piece := answer.read1(CHUNK_BYTES)):
            received += len(piece)
            yield piece
    if length not in (None, received):
        raise ConnectionError("the answer was cut short")
