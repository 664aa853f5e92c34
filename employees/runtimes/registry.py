"""Every runtime, in the order of preference."""

import os
import shutil
from pathlib import Path

from employees.runtimes.acp import Acp
from employees.runtimes.agy import Agy
from employees.runtimes.base import Request, Runtime
from employees.runtimes.claude import Claude
from employees.runtimes.claude_e import AiE, ClaudeE
from employees.runtimes.codex import Codex
from employees.runtimes.codex_app import CodexApp
from employees.runtimes.command import Command
from employees.runtimes.copilot import Copilot
from employees.runtimes.cursor import Cursor
from employees.runtimes.files import split_command
from employees.runtimes.gemini import Gemini
from employees.runtimes.grok import Grok
from employees.runtimes.kiro import Kiro
from employees.runtimes.opencode import OpenCode
from jaw_web.errors import Invalid

CLIS: tuple[Runtime, ...] = (
    Claude(),
    Codex(),
    Gemini(),
    OpenCode(),
    Copilot(),
    Grok(),
    CodexApp(),
    Cursor(),
    Agy(),
    Kiro(),
    ClaudeE(),
    AiE(),
)
RUNTIMES: dict[str, Runtime] = {runtime.name: runtime for runtime in (*CLIS, Acp(*CLIS), Command())}


def get_runtime(name: str) -> Runtime:
    try:
        return RUNTIMES[name.strip().lower()]
    except KeyError:
        raise Invalid(f"There is no runtime {name!r}. Choose one of: {', '.join(RUNTIMES)}.") from None


def is_installed(runtime: Runtime, command: str = "") -> bool:
    """Look on the PATH; nothing is launched. A runtime whose program the user names needs nothing of its own."""
    if runtime.binary or not command:
        return not runtime.binary or shutil.which(runtime.binary) is not None
    try:
        program = split_command(command)[0]
    except Invalid:
        return False
    in_worktree = "/" in program and not program.startswith("/")  # only the launch can tell
    return in_worktree or shutil.which(program) is not None


def all_logins(request: Request) -> tuple[Path, ...]:
    return tuple({login for runtime in CLIS for login in runtime.logins(request)})


def login_folders() -> set[Path]:
    """The CLIs' state folders on this machine, which their runs can write."""
    home = Path.home()
    logins = all_logins(Request("", "", cwd=home, state_dir=home, run_dir=home, env=os.environ))
    return {login.parent for login in logins} - {home}
