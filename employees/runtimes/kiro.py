"""Amazon's Kiro CLI, headless."""

import re
import sys
from pathlib import Path

from employees.runtimes import events
from employees.runtimes.base import Event, Launch, Progress, Request
from employees.runtimes.fields import Fields
from employees.runtimes.files import made, option, user_path
from employees.runtimes.formats import TextRuntime
from employees.runtimes.trouble import fail_from_exit
from jaw_web.phrase import Phrase

TOOL = re.compile(r"\(using tool: ([\w@/-]{1,100})[^()]{0,200}\)")
FOOTER = re.compile(r"\s*▸ (Credits|Time): ")


class Kiro(TextRuntime):
    name = "kiro-code"
    binary = "kiro-cli"
    account = "kiro"
    default_model = "auto"
    models = ("auto",)
    install_hint = Phrase("Install it as https://kiro.dev/docs/cli says.")
    login_hint = Phrase("Run `kiro-cli login`, or set KIRO_API_KEY for the panel.")
    login_check = ("whoami",)
    secrets = ("KIRO_*",)
    resumes = False  # a headless run never tells its session's id

    def launch(self, request: Request) -> Launch:
        trust = "--trust-tools=fs_read" if request.read_only and request.unguarded else "--trust-all-tools"
        argv = [self.binary, "chat", "--no-interactive", trust, *option("--model", request.chosen_model)]
        (login,) = self.logins(request)
        return Launch(argv, stdin=request.whole_prompt, writable=made(user_path(request, ".kiro"), login.parent))

    def logins(self, request: Request) -> tuple[Path, ...]:
        shared = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
        return (user_path(request, shared, "XDG_DATA_HOME") / "kiro-cli/data.sqlite3",)

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        if not progress.answer and not progress.trouble:  # status 0 with no answer is no success either
            fail_from_exit(progress, exit_code, stderr)

    def parse_lines(self, lines: list[str], progress: Progress) -> list[Event]:
        return super().parse_lines([re.sub(r"^((?:\x1b\[[\d;]*m)*)> ", r"\1", line) for line in lines], progress)

    def special(self, line: str, progress: Progress) -> list[Event] | None:
        if found := TOOL.search(line):
            return [events.tool_call(progress, found[1], "", Fields(), line[: found.start()])]
        return [] if FOOTER.match(line) else None
