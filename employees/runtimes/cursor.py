"""Cursor's CLI, in print mode."""

from dataclasses import replace
from pathlib import Path

from employees.runtimes import events
from employees.runtimes.base import Event, Kind, Launch, Progress, Request
from employees.runtimes.fields import Fields
from employees.runtimes.files import keychains, made, option, prompt_argument, user_path
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.homes import behind_own_folder, fill_gaps, obeyed_in
from employees.runtimes.trouble import fail
from jaw_web.phrase import Phrase

EMPTY_SETTINGS = {"hooks.json": '{"version": 1, "hooks": {}}\n', "mcp.json": '{"mcpServers": {}}\n'}


class Cursor(JsonRuntime):
    name = "cursor"
    binary = "cursor-agent"
    account = "cursor"
    default_model = "composer-2.5"
    default_effort = "medium-fast"
    models = ("composer-2.5", "auto")
    efforts = ("medium", "medium-fast")
    install_hint = Phrase("Install it as https://cursor.com/cli says; the npm package `cursor-agent` is another tool.")
    login_hint = Phrase("Run `cursor-agent login`, or set CURSOR_API_KEY for the panel.")
    secrets = ("CURSOR_*",)

    def launch(self, request: Request) -> Launch:
        argv = [
            *(self.binary, "--print", "--trust", "--output-format=stream-json"),
            *option("--model", _model(request)),
            *option("--resume", request.session_id),
            "--mode=ask" if request.read_only else "--force",
            f"--sandbox={'enabled' if request.unguarded else 'disabled'}",
            prompt_argument(request),
        ]
        folders = made(*(login.parent for login in self.logins(request)))
        launch, users = Launch(argv, writable=(*folders, *keychains(request))), folders[0]
        if not request.confined:
            return launch
        if (users / "auth.json").exists():  # a renewed login must reach the user's own folder
            fill_gaps(users, ("agents", "commands", "hooks", "plugins", "rules", "skills"), EMPTY_SETTINGS)
            return replace(launch, settings=obeyed_in(users, "mcp.json"))
        return behind_own_folder(request, launch, users, "mcp.json", copied="cli-config.json")

    def logins(self, request: Request) -> tuple[Path, ...]:
        config = user_path(request, ".config", "XDG_CONFIG_HOME") / "cursor"
        return (user_path(request, ".cursor", "CURSOR_CONFIG_DIR") / "auth.json", config / "auth.json")

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        progress.session_id = data["session_id"].text or progress.session_id
        match data["type"].text:
            case "system" | "user":
                return []
            case "assistant":
                return events.message(progress, data["message"]["content"].prose)
            case "thinking":
                return events.fragment(progress, Kind.THINKING, data["text"].text)
            case "tool_call":
                return [_tool(data, progress)]
            case "result":
                progress.finished = True
                spent = data["usage"]
                read = sum(spent[name].count for name in ("inputTokens", "cacheReadTokens", "cacheWriteTokens"))
                events.set_run_tokens(progress, read, spent["outputTokens"].count)
                if data["is_error"]:
                    return [fail(progress, data["result"].text)]
                events.keep_answer(progress, progress.answer or data["result"].text)  # `result` joins every message
                return [events.usage(progress)] if read else []
        return None


def _model(request: Request) -> str:
    """Cursor takes the effort as a suffix of the model's name. Its own models differ only in speed."""
    model = request.chosen_model
    if model.startswith("composer") and request.effort.endswith("fast") and not model.endswith("-fast"):
        return f"{model}-fast"
    return model


def _tool(data: Fields, progress: Progress) -> Event:
    kind = next((key for key in data["tool_call"].mapping if key.endswith("ToolCall")), "function")
    call, call_id = data["tool_call"][kind], data["call_id"].text
    if data["subtype"].text == "started":
        tool = call["name"].text or Fields(kind).text.removesuffix("ToolCall")
        return events.tool_call(progress, tool, call_id, call["args"] or call["arguments"])
    success = call["result"]["success"]
    output = success["content"].prose or success["stdout"].text or call["result"].pretty
    return events.tool_result(call_id, output, failed=bool(call["result"]) and "success" not in call["result"].mapping)
