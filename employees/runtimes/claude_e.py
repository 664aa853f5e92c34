"""claude-e and ai-e, which drive the interactive Claude Code through a terminal and replay its transcript."""

from dataclasses import replace

from employees.runtimes.base import Event, Launch, Progress, Request
from employees.runtimes.claude import Claude, session_flags
from employees.runtimes.fields import Fields
from employees.runtimes.files import option, without_mentions
from employees.runtimes.trouble import fail
from jaw_web.phrase import Phrase


class ClaudeE(Claude):
    name = "claude-e"
    binary = "claude-e"
    install_hint = Phrase("Install Claude Code, then this helper as the cli-jaw project describes.")
    login_check = ()
    takes_images = False
    steerable = False
    tested = False
    subcommand: tuple[str, ...] = ("run",)

    def launch(self, request: Request) -> Launch:
        # The wrappers answer the trust dialog with a key that now means "exit". This keeps it from being shown.
        launch = super().launch(request)
        return replace(launch, env=launch.env | {"CLAUDE_CODE_SANDBOXED": "1"}, stdin_open_until="")

    def message(self, request: Request) -> str:
        return without_mentions(request.task, request.cwd)

    def argv(self, request: Request) -> list[str]:
        limit = request.seconds_allowed * 1000  # the keeper has the shorter limit on silence
        # The wrapper works through hooks of its own, so it is the repository's settings that are switched off.
        flags = [flag for flag in session_flags(request) if not flag.startswith(("--settings=", "--setting-sources="))]
        return [
            *(self.binary, *self.subcommand, "--jsonl", "--output-format=stream-json"),
            *(f"--idle-timeout-ms={limit}", f"--hard-timeout-ms={limit}"),
            "--claude-bin=claude",
            *option("--resume", request.session_id),
            *("--", "--setting-sources=user", *flags),
        ]

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        if data["type"].text == "jaw_runtime":
            if data["event"].text == "session_started":
                progress.session_id = data["sessionId"].text
            if data["event"].text == "stop_failure" and not progress.trouble:  # an API error, by its code
                return [fail(progress, data["error"].text)]
            return [fail(progress, data["message"].text)] if data["event"].text == "error" else []
        if data["type"].text == "assistant" and data["message"]["model"].text == "<synthetic>":
            return [fail(progress, data["message"]["content"].prose)]  # how the transcript records an API error
        if data["type"].text == "result" and progress.trouble:  # made up from the last message, always as a success
            progress.finished = True
            return []
        return super().read(data, progress)


class AiE(ClaudeE):
    name = "ai-e"
    binary = "ai-e"
    subcommand = ("claude", "run")
