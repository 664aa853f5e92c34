"""Finding the panel, and asking it something."""

from __future__ import annotations

import json
import os
from urllib.parse import urlencode, urlsplit

from jaw_web import home, limits
from jaw_web.cli import transport
from jaw_web.cli.failure import USAGE, Failure, Unreachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PROXY_WITHOUT_PANEL = (502, 503, 504)


class Panel:
    """The address and the token are looked up for each request, since a restart may change them."""

    def __init__(self, port: int | None) -> None:
        self.port = port

    @property
    def url(self) -> str:
        url = _named_url() or home.read_panel_url()
        if self.port:
            parts = urlsplit(url or "http://127.0.0.1")
            host = parts.hostname or ""
            return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{self.port}"
        if url is None:
            raise Unreachable(f"No panel is running on {home.data_folder()}. Start one with `jaw serve`.", sent=False)
        return url

    @property
    def is_local(self) -> bool:
        """Whether it runs on this machine, and so sees the same folders."""
        return transport.is_loopback(self.url) or _named_url() in ("", home.read_panel_url())

    @property
    def token(self) -> str:
        if "JAW_TOKEN" in os.environ:
            token = os.environ["JAW_TOKEN"]
        else:  # the token in the data folder is this machine's, and never goes to another
            token = (home.read_boss_token() if self.is_local else os.environ.get("JAW_BOSS_TOKEN")) or ""
        if not token.strip().isprintable():
            raise Failure("The token holds a line break or a control character. Set JAW_TOKEN again.", USAGE)
        return token.strip()

    def ask(self, method: str, path: str, fields: dict[str, Any] | bytes, timeout: float | None = None) -> bytes:
        return b"".join(self.stream(method, path, fields, timeout))

    def stream(
        self, method: str, path: str, fields: dict[str, Any] | bytes, timeout: float | None = None
    ) -> Iterator[bytes]:
        url, body = self.url, b""
        if isinstance(fields, bytes):
            body = fields
        elif method != "GET":
            body = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
        elif fields:
            path += "?" + urlencode(fields, doseq=True, errors="replace")
        if len(body) > limits.REQUEST_BYTES:
            raise Failure(limits.REQUEST_TOO_LARGE)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            status, pieces = transport.exchange(
                method, f"{url}/api{path}", headers, body, timeout=timeout, local=self.is_local
            )
            if status in PROXY_WITHOUT_PANEL:
                raise ConnectionError(f"status {status}")
            if status != 200:
                raise Failure(_refusal(url, status, b"".join(pieces)))
            yield from pieces
        except transport.NotConnected as error:
            advice = "Start it with `jaw serve`." if self.is_local else "Check JAW_URL."
            raise Unreachable(f"No panel answers at {url} ({error}). {advice}", sent=False) from error
        except OSError as error:
            advice = "Once it is back, see whether the command took effect."
            raise Unreachable(f"The panel at {url} did not finish its answer ({error}). {advice}", sent=True) from error


def _named_url() -> str:
    url = os.environ.get("JAW_URL", "").strip().rstrip("/")
    try:
        parts = urlsplit(url)
        if not url or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            return url
    except ValueError:
        pass
    raise Failure("JAW_URL is not an address. Set it like this: http://127.0.0.1:3457", USAGE)


def _refusal(url: str, status: int, body: bytes) -> str:
    try:
        return str(json.loads(body)["error"])
    except (ValueError, KeyError, TypeError):
        said = body.decode(errors="replace").strip()
    if said and "<" not in said:
        return said[:500]
    return f"{url} answered with status {status}, and not as a panel does. Check --port and JAW_URL."
