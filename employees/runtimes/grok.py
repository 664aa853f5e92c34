"""xAI's Grok Build CLI, headless."""

from pathlib import Path

from employees.runtimes import acp, events
from employees.runtimes.base import Event, Kind, Launch, Progress, Request
from employees.runtimes.claude import input_tokens
from employees.runtimes.fields import Fields
from employees.runtimes.files import made, option, user_path, write
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.homes import obeyed_in
from employees.runtimes.sessions import choose_session, session_in_this_folder
from employees.runtimes.trouble import fail
from jaw_web.phrase import Phrase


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
        (state,) = made(user_path(request, ".grok", "GROK_HOME"))
        return Launch(argv, writable=(state,), settings=obeyed_in(state, "*.toml", "bin", "downloads", "memory"))

    def logins(self, request: Request) -> tuple[Path, ...]:
        return (user_path(request, ".grok", "GROK_HOME") / "auth.json",)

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
