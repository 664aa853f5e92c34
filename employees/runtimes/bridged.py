"""The base of runtimes that speak JSON-RPC, through the bridge."""

import json
import shutil
import sys
from abc import abstractmethod
from pathlib import Path
from typing import Any

from employees.runtimes.base import Event, Launch, Progress, Request
from employees.runtimes.fields import Fields
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.trouble import fail

BRIDGE = Path(__file__).with_name("bridge.py")


class BridgedRuntime(JsonRuntime):
    @abstractmethod
    def hear(self, method: str, params: Fields, progress: Progress) -> list[Event]:
        """The events of one notification."""

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        method, params = data["method"].text, data["params"]
        if method == "jaw/session":
            progress.session_id = params["id"].text
            return []
        if method == "jaw/failed":
            progress.finished = True
            details = params["data"].text or params["data"]["details"].text or params["data"]["message"].text
            complaint = ": ".join(filter(None, (params["message"].text, details)))
            return [self.refused(params["code"].value, complaint, progress)]
        return self.hear(method, params, progress) if method else None

    def refused(self, code: object, complaint: str, progress: Progress) -> Event:
        return fail(progress, complaint, status=Fields(code).count)  # some agents pass the HTTP status on as the code


def bridge_launch(request: Request, argv: list[str], **order: Any) -> Launch:
    if "/" not in argv[0] and not shutil.which(argv[0], path=request.env.get("PATH")):
        return Launch(argv)  # so that the keeper finds it missing, as it does any other program
    order["images"] = [str(image) for image in request.images]
    return Launch([sys.executable, "-I", "-S", str(BRIDGE), *argv], stdin=json.dumps(order) + "\n")
