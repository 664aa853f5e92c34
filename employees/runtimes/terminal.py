"""Continuing an agent's session in the user's terminal, in another folder, and unconfined.

The agent could write its own CLI state, settings and hooks included. So only the transcript is taken from there, and
the CLI runs on the user's own settings. Where it can, it is told to ignore those in the agent-written folder.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from employees.runtimes.base import Request
from employees.runtimes.files import made, option, read, remove, user_path
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase

SESSION_ID = re.compile(r"\w[\w-]{7,99}", re.ASCII)  # a run reports its own, and it goes into paths here
SIGNED = re.compile(rb'"(signature|thoughtSignature|reasoningOpaque)":')  # the vendor refuses such a line if it changes
# Copilot works only in a folder that it trusts, and then runs what these name, even with `disableAllHooks`.
ALWAYS_OBEYED = {
    "copilot": re.compile(
        r"(\.claude(/settings.*)?|\.github(/(hooks|copilot|extensions)(/.*)?)?|(.*/)?\.?(mcp|lsp)\.json)", re.IGNORECASE
    )
}


@dataclass(frozen=True)
class Terminal:
    argv: list[str]
    env: dict[str, str] = field(default_factory=dict)  # set on top of the user's


@dataclass(frozen=True)
class Session:
    """In `request`, `state_dir` is the member's, `cwd` is the user's folder, and `run_dir` lasts as long as that."""

    request: Request
    id: str
    origin: Path  # where the agent worked
    is_copied: bool  # by an earlier call, and the user may have added to that copy

    def find(self, home: Path, pattern: str) -> Path:
        """The newest plain file that matches. A link is the agent's, and may lead anywhere."""
        found = [path for path in home.glob(pattern) if path.is_file() and self._is_plain(path, home)]
        if not found:
            raise Refused(Phrase("The agent's CLI no longer has that session."))
        return max(found, key=lambda path: path.stat().st_mtime)

    def home(self, name: str, users: Path) -> Path:
        """Where the agent's run kept its sessions."""
        return self.request.state_dir / name if self.request.confined else users

    def copy(self, source: Path, target: Path) -> None:
        """The copy names the user's folder for the worktree, which may hold another task by now."""
        if source == target or (self.is_copied and target.exists()):
            return
        old, new = (
            json.dumps(str(each), ensure_ascii=False)[1:-1].encode() for each in (self.origin, self.request.cwd)
        )
        made(target.parent)
        with source.open("rb") as lines, target.open("wb") as copy:
            copy.writelines(line if SIGNED.search(line) else line.replace(old, new) for line in lines)

    def users_folder(self, default: str, variable: str) -> tuple[Path, dict[str, str]]:
        """With what points the CLI there, since the user's shell may not have the panel's variables."""
        env = self.request.env
        return user_path(self.request, default, variable), {variable: env[variable]} if env.get(variable) else {}

    def _is_plain(self, path: Path, home: Path) -> bool:
        top = self.request.state_dir if home.is_relative_to(self.request.state_dir) else home
        return path.resolve() == top.resolve() / path.relative_to(top)


def _claude(session: Session) -> Terminal:
    request, (users, env) = session.request, session.users_folder(".claude", "CLAUDE_CONFIG_DIR")
    source = session.find(session.home("claude", users), f"projects/*/{session.id}.jsonl")
    session.copy(source, users / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(request.cwd)) / source.name)
    careful = ("--setting-sources=user", "--permission-mode=default")
    return Terminal(["claude", f"--resume={session.id}", *careful, *option("--model", request.chosen_model)], env)


def _codex(session: Session) -> Terminal:
    request, (users, env) = session.request, session.users_folder(".codex", "CODEX_HOME")
    source = session.find(home := session.home("codex", users), f"sessions/*/*/*/rollout-*-{session.id}.jsonl")
    session.copy(source, users / source.relative_to(home))
    untrusted = f'--config=projects={{{json.dumps(str(request.cwd), ensure_ascii=False)}={{trust_level="untrusted"}}}}'
    careful = ("--sandbox=workspace-write", "--ask-for-approval=on-request", untrusted)
    argv = ["codex", "resume", f"--cd={request.cwd}", *careful, *option("--model", request.chosen_model), session.id]
    return Terminal(argv, env)


def _gemini(session: Session) -> Terminal:
    """It imports the file as a new session of this folder."""
    request, (users, env) = session.request, session.users_folder("", "GEMINI_CLI_HOME")
    argv = ["gemini", *option("--model", request.chosen_model)]
    projects = (
        root.parent for root in users.glob(".gemini/tmp/*/.project_root") if read(root).strip() == str(request.cwd)
    )
    if session.is_copied and any(any(project.glob("chats/session-*")) for project in projects):
        return Terminal([*argv, "--resume=latest"], env)
    source = session.find(request.state_dir / "gemini", f".gemini/tmp/*/chats/session-*-{session.id[:8]}.json*")
    session.copy(source, copy := request.run_dir / source.name)
    return Terminal([*argv, f"--session-file={copy}"], env)


def _copilot(session: Session) -> Terminal:
    request, (users, env) = session.request, session.users_folder(".copilot", "COPILOT_HOME")
    home = session.home("copilot", users)
    for name in ("events.jsonl", "workspace.yaml"):
        source = session.find(home, f"session-state/{session.id}/{name}")
        session.copy(source, users / source.relative_to(home))
    argv = ["copilot", f"--resume={session.id}", "-C", str(request.cwd), *option("--model", request.chosen_model)]
    return Terminal(argv, env)


def _opencode(session: Session) -> Terminal:
    """Its sessions are rows, each tied to a folder."""
    request, copy = session.request, session.request.run_dir / "opencode.db"
    if not (session.is_copied and copy.exists()):
        source = session.find(request.state_dir, "opencode.db")
        for earlier in request.run_dir.glob("opencode.db*"):
            remove(earlier)
        try:
            with closing(sqlite3.connect(source)) as theirs, closing(sqlite3.connect(copy)) as ours, ours:
                theirs.backup(ours)
                ours.execute("UPDATE session SET directory = ?, permission = NULL", [str(request.cwd)])
        except sqlite3.Error as error:
            raise Refused(Phrase("The agent's session cannot be read: %(error)s", error=error)) from error
    env = {"OPENCODE_DB": str(copy), "OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
    return Terminal(["opencode", f"--session={session.id}", *option("--model", request.chosen_model)], env)


BY_RUNTIME: dict[str, Callable[[Session], Terminal]] = {
    "claude": _claude,
    "codex": _codex,
    "codex-app": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
    "opencode": _opencode,
}


def would_obey(runtime: str, paths: Iterable[str]) -> list[str]:
    """Those of a folder's files that can make the CLI run a program, and that it cannot be told to ignore."""
    return list(filter(ALWAYS_OBEYED[runtime].fullmatch, paths)) if runtime in ALWAYS_OBEYED else []


def in_terminal(runtime: str, request: Request, origin: Path, *, is_copied: bool) -> Terminal:
    """Copy the request's session to where the user's CLI finds it, and say how to start that."""
    session_id = request.session_id.partition("@")[0]
    if not SESSION_ID.fullmatch(session_id):
        raise Refused(Phrase("The agent's CLI no longer has that session."))
    return BY_RUNTIME[runtime](Session(request, session_id, origin, is_copied))
