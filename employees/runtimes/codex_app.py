"""Codex through its app server, which unlike `codex exec` reports usage after every request, and can be steered."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from employees.runtimes import codex, events, interjections
from employees.runtimes.base import Event, Launch, Progress, Request
from employees.runtimes.bridged import BridgedRuntime, bridge_launch
from employees.runtimes.fields import Fields
from employees.runtimes.trouble import recover


class CodexApp(BridgedRuntime, codex.Codex):
    name = "codex-app"

    def launch(self, request: Request) -> Launch:
        thread = {
            "cwd": str(request.cwd),
            "sandbox": codex.sandbox_mode(request),
            "approvalPolicy": "never",
            "developerInstructions": request.instructions,
            "model": request.chosen_model or None,
        }
        argv = [codex.program(request), "app-server", *codex.config_flags(request)]
        words = {"id": interjections.new_id(0), "prompt": request.task}
        launch = bridge_launch(request, argv, protocol="codex", session=request.session_id, thread=thread, **words)
        # The bridge ends with the turn, whether or not its stdin does.
        return codex.with_home(request, replace(launch, stdin_open_until='"jaw/failed"'))

    def interjection(self, number: int, text: str, images: Sequence[Path]) -> str:
        return json.dumps({"id": interjections.new_id(number), "prompt": text, "images": [*map(str, images)]}) + "\n"

    def hear(self, method: str, params: Fields, progress: Progress) -> list[Event]:
        if params["threadId"].text != progress.session_id:  # a sub-agent's, or about the account
            return []
        match method:
            case "item/started":
                interjections.note_taken(params["item"]["clientId"].text, progress)
                return codex.item_started(params["item"], progress)
            case "item/completed":
                return codex.item_completed(params["item"], progress) or []
            case "thread/tokenUsage/updated":
                total = params["tokenUsage"]["total"]
                events.set_session_tokens(progress, total["inputTokens"].count, total["outputTokens"].count)
            case "error" if params["willRetry"]:
                return events.retry(progress, params["error"]["additionalDetails"].text or "Connection error")
            case "turn/completed" if params["turn"]["status"].text == "completed":
                recover(progress)
                progress.finished = True
                return [events.usage(progress)]
            case "turn/completed":
                return codex.turn_failed(params["turn"]["error"]["message"].text or "Codex was interrupted.", progress)
        return []
