"""Visiting a preview as a program does. Only browsers and curl are sure to know that `*.localhost` is loopback."""

import socket
from contextlib import suppress

import httpx

SERVE_FILES = "python -m http.server $JAW_PORT --bind 127.0.0.1"


def visit(panel, preview, path="/", method="GET", *, in_frame=False, headers=None, **options):
    host = httpx.URL(preview["url"]).netloc.decode().removeprefix("view." * in_frame)
    return panel.http.request(method, panel.url + path, headers={"Host": host} | (headers or {}), **options)


def is_listening(port):
    for address in ("127.0.0.1", "::1"):
        with suppress(OSError), socket.create_connection((address, port), 5):
            return True
    return False
