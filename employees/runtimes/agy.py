"""Google's Antigravity CLI, in print mode."""

import re
from pathlib import Path

from employees.runtimes.base import Launch, Progress, Request
from employees.runtimes.files import made, option, prompt_argument, read, user_path
from employees.runtimes.formats import TextRuntime
from employees.runtimes.trouble import fail_from_exit

LOG_FILE = "agy.log"
CONVERSATION = re.compile(r"Created conversation ([\w-]{1,100})")


class Agy(TextRuntime):
    name = "agy"
    binary = "agy"
    account = "antigravity"
    default_model = "gemini-3.5-flash"
    models = ("gemini-3.5-flash",)
    install_hint = "Install the Antigravity CLI from https://antigravity.google; the npm package `agy` is another tool."
    login_hint = "Run `agy` once and sign in."

    def launch(self, request: Request) -> Launch:
        argv = [
            self.binary,
            *option("--model", request.chosen_model),
            *option("--conversation", request.session_id),
            f"--print-timeout={request.seconds_allowed}s",  # its own limit is five minutes
            f"--log-file={request.run_dir / LOG_FILE}",
            *([] if request.read_only and request.unguarded else ["--dangerously-skip-permissions"]),
            *(["--sandbox"] if request.unguarded else []),
            *("-p", prompt_argument(request)),
        ]
        folders = made(*(user_path(request, f".gemini/{name}") for name in ("antigravity-cli", "config")))
        return Launch(argv, writable=folders)

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        log = read(run_dir / LOG_FILE)
        if found := CONVERSATION.search(log):
            progress.session_id = found[1]
        if not progress.answer and not progress.trouble:  # it can fail with status 0, and say why only in its log
            fail_from_exit(progress, exit_code, stderr, log)
