"""Amazon's Kiro CLI, headless. Its stream, which carries ACP's updates, needs version 2.19.2."""

import sys
from pathlib import Path

from employees.runtimes import acp
from employees.runtimes.base import Event, Launch, Progress, Request
from employees.runtimes.fields import Fields
from employees.runtimes.files import made, option, user_path
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.homes import behind_own_folder, present
from employees.runtimes.trouble import fail, fail_from_exit
from jaw_web.phrase import Phrase


class Kiro(JsonRuntime):
    name = "kiro-code"
    binary = "kiro-cli"
    account = "kiro"
    default_model = "auto"
    models = ("auto",)
    install_hint = Phrase("Install it as https://kiro.dev/docs/cli says.")
    login_hint = Phrase("Run `kiro-cli login`, or set KIRO_API_KEY for the panel.")
    login_check = ("whoami",)
    secrets = ("KIRO_*",)

    def launch(self, request: Request) -> Launch:
        trust = "--trust-tools=fs_read" if request.read_only and request.unguarded else "--trust-all-tools"
        argv = [
            *(self.binary, "chat", "--no-interactive", "--output-format=stream-json", trust),
            *option("--model", request.chosen_model),
            *option("--resume-id", request.session_id),
        ]
        (login,) = self.logins(request)
        folders = made(user_path(request, ".kiro"), login.parent)
        # The user's shell runs what is in `shell` at each start.
        launch = Launch(argv, stdin=request.whole_prompt, writable=folders, settings=present(login.parent / "shell"))
        if not request.confined:
            return launch
        return behind_own_folder(request, launch, folders[0], "settings", "steering", "powers")

    def logins(self, request: Request) -> tuple[Path, ...]:
        shared = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
        return (user_path(request, shared, "XDG_DATA_HOME") / "kiro-cli/data.sqlite3",)

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        if not progress.answer and not progress.trouble:  # status 0 with no answer is no success either
            fail_from_exit(progress, exit_code, stderr)

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        body = data["data"]
        progress.session_id = body["sessionId"].text or progress.session_id  # a summary starts a new one
        match data["type"].text:
            case "sessionUpdate":
                return acp.update_events(body["update"], progress)
            case "runFinished" if body["status"].text == "success":
                return acp.turn_ended(body["stopReason"].text or "end_turn", progress)
            case "runFinished" | "runError":
                progress.finished = True
                return [fail(progress, body["message"].text or body["error"].text or body["status"].text)]
            case "runStarted" | "metadata":
                return []
        return None
