"""The host names under which previews open. Browsers send every name that ends in `.localhost` to this machine.

Each preview is a site of its own, so it shares no cookie with the panel or with another. Its name cannot be guessed.
"""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.utils.crypto import salted_hmac

from jaw_web.access.guard import Scope

HOST = re.compile(r"(?P<viewer>view\.)?(?P<name>task-(?P<task>\d{1,18})-[0-9a-f]{20})\.localhost(?P<port>:\d{1,5})?")


@dataclass(frozen=True)
class PreviewHost:
    """Where a request was sent: to the project's own pages, or to the viewer that frames them."""

    name: str
    task_id: int
    port: str  # with its colon
    is_viewer: bool

    @property
    def project_origin(self) -> str:
        """Directly below `localhost`, which development servers allow by default."""
        return f"http://{self.name}.localhost{self.port}"

    @property
    def viewer_origin(self) -> str:
        """Of the same site, so that the project's cookies work in the frame."""
        return f"http://view.{self.name}.localhost{self.port}"


def preview_host(scope: Scope) -> PreviewHost | None:
    found = HOST.fullmatch(dict(scope["headers"]).get(b"host", b"").decode("latin-1").lower())
    return found and PreviewHost(found["name"], int(found["task"]), found["port"] or "", bool(found["viewer"]))


def preview_name(task_id: int) -> str:
    """The same after a restart, so that an open tab and the project's cookies stay good."""
    return f"task-{task_id}-{salted_hmac('preview', str(task_id), algorithm='sha256').hexdigest()[:20]}"


def viewer_url(task_id: int, panel: str) -> str:
    """For a browser that reaches the panel at the URL `panel`."""
    port = urlsplit(panel).port
    return PreviewHost(preview_name(task_id), task_id, f":{port}" if port else "", True).viewer_origin + "/"


def is_on_loopback(url: str) -> bool:
    """Whether the previews' names lead to the same place."""
    scheme, host = urlsplit(url).scheme, urlsplit(url).hostname or ""
    return scheme == "http" and (host in ("localhost", "127.0.0.1", "::1") or host.endswith(".localhost"))
