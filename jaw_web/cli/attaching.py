"""`--attach FILE`. The command reads the file itself, so a run can attach only what it may read."""

from __future__ import annotations

import os
from urllib.parse import urlencode

from jaw_web import limits
from jaw_web.cli.call import Call
from jaw_web.cli.command import several
from jaw_web.cli.failure import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ATTACH = several("--attach", "FILE", "a file for the agent, such as a screenshot", dest="attachments")


def upload_attachments(call: Call) -> None:
    """Replace the paths among the arguments with the ids of their uploads."""
    if paths := call.args.pop("attachments", None):
        call.args["attachments"] = [each["id"] for each in upload(call, paths)]


def upload(call: Call, paths: list[str]) -> list[dict[str, Any]]:
    if len(paths) > limits.ATTACHMENTS:
        raise Failure(f"At most {limits.ATTACHMENTS} files can be attached at once. Send fewer.")
    files = [(os.path.basename(path), _read(path)) for path in paths]  # all are read before any is sent
    routes = ((f"/attachments?{urlencode({'name': name}, errors='replace')}", content) for name, content in files)
    return [call.decode(call.panel.ask("POST", route, content)) for route, content in routes]


def _read(path: str) -> bytes:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise Failure(f"{path} cannot be attached: {error.strerror}. Check the path.") from None
    if len(content) > limits.FILE_BYTES:
        raise Failure(f"{path} is over the limit of {limits.FILE_BYTES // limits.MB} MB. Attach a smaller file.")
    return content
