"""Every runtime, in the order of preference."""

import shutil

from employees.runtimes.base import Runtime
from employees.runtimes.claude import Claude
from employees.runtimes.codex import Codex
from employees.runtimes.command import Command
from employees.runtimes.copilot import Copilot
from employees.runtimes.files import split_command
from employees.runtimes.gemini import Gemini
from employees.runtimes.opencode import OpenCode
from jaw_web.errors import Invalid

RUNTIMES: dict[str, Runtime] = {
    runtime.name: runtime
    for runtime in (
        Claude(),
        Codex(),
        Gemini(),
        OpenCode(),
        Copilot(),
        Command(),
    )
}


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


def default_runtime() -> Runtime:
    installed = (runtime for runtime in RUNTIMES.values() if runtime.binary and is_installed(runtime))
    return next(installed, RUNTIMES["claude"])
