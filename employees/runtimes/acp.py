"""Any agent that speaks the Agent Client Protocol."""

from dataclasses import replace
from pathlib import Path

from employees.runtimes import events
from employees.runtimes.base import Event, Kind, Launch, Progress, Request, Runtime, Trouble
from employees.runtimes.bridge import AUTH_REQUIRED
from employees.runtimes.bridged import BridgedRuntime, bridge_launch
from employees.runtimes.fields import Fields
from employees.runtimes.files import split_command
from employees.runtimes.homes import files_named
from employees.runtimes.sessions import session_in_this_folder
from employees.runtimes.trouble import fail, recover, sort_trouble
from jaw_web.phrase import Phrase

EDITING_KINDS = ("edit", "delete", "move")


class Acp(BridgedRuntime):
    name = "acp"
    binary = ""
    account = ""
    install_hint = Phrase("Check the agent that the employee's command names, such as `opencode acp`.")
    login_hint = Phrase("Log in with the agent's own command, or add its key to the employee's secret variables.")
    speaks_mcp = True
    takes_images = True
    tested = True

    def __init__(self, *known: Runtime) -> None:
        """An agent that is one of the `known` CLIs gets the same state folders and safeguards as that runtime."""
        self.known = {runtime.binary: runtime for runtime in known}

    def launch(self, request: Request) -> Launch:
        argv = split_command(request.command)
        refused = ["switch_mode", *(EDITING_KINDS if request.read_only else ())]
        if request.read_only and request.unguarded:
            refused.append("execute")
        launch = bridge_launch(
            request,
            argv,
            protocol="acp",
            session=session_in_this_folder(request),
            prompt=request.whole_prompt,
            cwd=str(request.cwd),
            mcp_url=request.mcp_url,
            model=request.chosen_model,
            effort=request.effort,
            refused_kinds=refused,
        )
        launch = replace(launch, needed=(*launch.needed, *files_named(request, request.command)))
        if cli := self.known.get(Path(argv[0]).name):
            own = cli.launch(replace(request, instructions="", mcp_url="", images=()))
            return replace(own, argv=launch.argv, stdin=launch.stdin, needed=(*own.needed, *launch.needed), memory={})
        return launch

    def hear(self, method: str, params: Fields, progress: Progress) -> list[Event]:
        if method == "jaw/ended":
            spent = params["usage"]
            events.set_run_tokens(progress, spent["inputTokens"].count, spent["outputTokens"].count)
            if complaint := progress.memory.get("complaint"):
                progress.finished = True
                return [fail(progress, complaint)]
            return turn_ended(params["stopReason"].text, progress)
        update = params["update"]
        match update["sessionUpdate"].text:
            case "agent_message_chunk":
                text = update["content"]["text"].text
                # Copilot ends a failed turn as a success, with the error as its last words.
                is_complaint = text.startswith("Error: ") and sort_trouble(text[:1000]) != Trouble.OTHER
                progress.memory["complaint"] = text[:1000].removeprefix("Error: ") if is_complaint else ""
            case "usage_update":
                if update["cost"]["currency"].text == "USD":
                    events.set_session_cost(progress, update["cost"]["amount"].number)
                total = update["cumulativeUsage"]
                events.set_session_tokens(progress, total["inputTokens"].count, total["outputTokens"].count)
        return update_events(update, progress)

    def refused(self, code: object, complaint: str, progress: Progress) -> Event:
        if code == AUTH_REQUIRED and sort_trouble(complaint) == Trouble.OTHER:
            return fail(progress, complaint, trouble=Trouble.LOGIN)
        return super().refused(code, complaint, progress)


def update_events(update: Fields, progress: Progress) -> list[Event]:
    match update["sessionUpdate"].text:
        case "agent_message_chunk":
            return events.fragment(progress, Kind.TEXT, update["content"]["text"].text)
        case "agent_thought_chunk":
            return events.fragment(progress, Kind.THINKING, update["content"]["text"].text)
        case "tool_call" | "tool_call_update" as kind:
            return tool_events(update, progress, is_new=kind == "tool_call")
    return []


def tool_events(call: Fields, progress: Progress, *, is_new: bool) -> list[Event]:
    """An agent may announce a call before it knows the input. Then the first update that says more stands for it."""
    call_id = call["toolCallId"].text[:200]
    announced = progress.memory.setdefault("announced", {})
    if is_new:
        announced[call_id] = (call["toolName"].text or call["kind"].text or "tool")[:100]
    found = []
    has_input = bool(call["rawInput"].mapping.keys() - {"cwd"})
    if call_id in announced and (has_input or call["status"].text != "pending"):
        summary = events.telling_argument(call["rawInput"]) or call["title"].text
        found.append(events.tool_call(progress, announced.pop(call_id), call_id, call["rawInput"], summary))
    return [*found, *_tool_result(call)]


def _tool_result(call: Fields) -> list[Event]:
    if call["status"].text not in ("completed", "failed"):
        return []
    output = "\n".join(block["content"].prose or block["path"].text for block in call["content"].each)
    failed = call["status"].text == "failed" or bool(call["rawOutput"]["exit_code"])
    return [events.tool_result(call["toolCallId"].text, output or call["rawOutput"].pretty, failed=failed)]


def turn_ended(reason: str, progress: Progress) -> list[Event]:
    recover(progress)
    progress.finished = True
    if reason.replace("_", "").lower() == "endturn":
        return [events.usage(progress)] if progress.input_tokens else []
    return [fail(progress, f"The agent stopped early: {reason.replace('_', ' ')}.", trouble=Trouble.OTHER)]
