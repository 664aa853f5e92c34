"""Codex through its app server, which unlike `codex exec` reports usage after every request."""

from employees.runtimes import codex, events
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
        launch = bridge_launch(
            request, argv, protocol="codex", session=request.session_id, thread=thread, prompt=request.task
        )
        return codex.with_home(request, launch)

    def hear(self, method: str, params: Fields, progress: Progress) -> list[Event]:
        if params["threadId"].text != progress.session_id:  # a sub-agent's, or about the account
            return []
        match method:
            case "item/started":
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
