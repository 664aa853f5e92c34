"""xAI's Grok Build CLI, headless."""

import math
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from employees.runtimes import acp, events
from employees.runtimes.base import Event, Kind, Launch, Progress, Request
from employees.runtimes.claude import input_tokens
from employees.runtimes.fields import Fields
from employees.runtimes.files import made, option, read, read_settings, user_path, write
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.homes import OBEYED, falls_due, files_named, fill_gaps, own_home, present
from employees.runtimes.sessions import choose_session, session_in_this_folder
from employees.runtimes.trouble import fail
from jaw_web.phrase import Phrase

SETTINGS = ("*.toml", "settings.json", "lsp.json", "*hooks*", "personas", "workflows", "mcp_credentials.json")
GAP_FOLDERS = ("agents", "commands", "hooks", "memory", "personas", "plugins", "rules", "skills", "workflows")
GAP_FILES = {"AGENTS.md": "", "config.toml": "", "sandbox.toml": "", "trusted_folders.toml": "", "lsp.json": "{}\n"}


class Grok(JsonRuntime):
    name = "grok"
    binary = "grok"
    account = "xai"
    default_model = "grok-build"
    models = ("grok-build", "grok-4.6")
    install_hint = Phrase("Install it with `npm install -g @xai-official/grok`.")
    login_hint = Phrase("Run `grok login`, or set XAI_API_KEY for the panel.")
    secrets = ("XAI_*", "GROK_*")
    tested = True

    def launch(self, request: Request) -> Launch:
        session_id = session_in_this_folder(request)
        argv = [
            *(self.binary, "--output-format=streaming-json", "--no-auto-update", "--always-approve"),
            "--verbatim",
            f"--prompt-file={write(request.run_dir / 'task.md', request.whole_prompt)}",
            f"--resume={session_id}" if session_id else f"--session-id={choose_session(request)}",
            *option("--model", request.chosen_model),  # no effort: its default model refuses one
            "--disallowed-tools=ask_user_question,enter_plan_mode,exit_plan_mode",
        ]
        if request.read_only:
            argv += ["--deny=Edit", "--deny=Write", *(["--deny=Bash"] if request.unguarded else [])]
        elif request.unguarded:
            argv.append("--sandbox=workspace")
        return _in_own_home(request, argv) if request.confined else Launch(argv)

    def logins(self, request: Request) -> tuple[Path, ...]:
        return _login(request), _users_folder(request) / "mcp_credentials.json"

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        match data["type"].text:
            case "text":
                return events.fragment(progress, Kind.TEXT, data["data"].text)
            case "thought":
                return events.fragment(progress, Kind.THINKING, data["data"].text)
            case "tool_call" | "tool_call_update" as kind:
                return acp.tool_events(data, progress, is_new=kind == "tool_call")
            case "usage":
                events.add_usage(progress, input_tokens(data["usage"]), data["usage"]["output_tokens"].count)
                return []
            case "end":
                progress.session_id = data["sessionId"].text
                progress.cost_usd = data["total_cost_usd"].number
                events.set_run_tokens(progress, input_tokens(data["usage"]), data["usage"]["output_tokens"].count)
                return [] if progress.trouble else acp.turn_ended(data["stopReason"].text, progress)
            case "error":
                complaint = data["message"].text
                return [fail(progress, Fields.loads(complaint.removeprefix("Internal error: ")).text or complaint)]
            case "available_commands" | "plan":
                return []
        return None


def _users_folder(request: Request) -> Path:
    return user_path(request, ".grok", "GROK_HOME")


def _login(request: Request) -> Path:
    return Path(request.env.get("GROK_AUTH_PATH") or _users_folder(request) / "auth.json")


def _in_own_home(request: Request, argv: list[str]) -> Launch:
    """Only the login stays in the user's folder, so that all sessions renew it under one lock."""
    (users,), login = made(_users_folder(request)), _login(request)
    if renews := falls_due(request, _expiry(read_settings(login))):
        fill_gaps(users, GAP_FOLDERS, GAP_FILES)
    home, linked = own_home(request, "grok", users, (*OBEYED, *SETTINGS, "installed-plugins", "bin", "downloads"))
    return Launch(
        argv,
        env={"GROK_HOME": str(home), "GROK_AUTH_PATH": str(login)},
        writable=present(login, login.with_name(f"{login.name}.lock")) if renews else (),
        readable=(login, *linked),
        needed=files_named(request, read(users / "config.toml")),
        login_folders=(login.parent,) if renews else (),
    )


def _expiry(logins: Fields) -> float:
    """Of the login that ends first. One that names no end, such as a key, is never renewed."""
    moments = [math.inf]
    for name in logins.mapping:
        with suppress(ValueError):
            moments.append(datetime.fromisoformat(logins[name]["expires_at"].text).timestamp())
    return min(moments)
