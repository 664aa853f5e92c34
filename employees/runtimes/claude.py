"""Claude Code, in print mode."""

import base64
import functools
import json
import mimetypes
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from employees.runtimes import events, interjections
from employees.runtimes.base import Event, Kind, Launch, Progress, Request, Trouble
from employees.runtimes.fields import Fields
from employees.runtimes.files import cloud_logins, is_on, keychains, made, option, read, read_settings, user_path, write
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.given_folders import given_folders
from employees.runtimes.homes import OBEYED, falls_due, files_named, fill_gaps, own_home
from employees.runtimes.last_line import ends_with_marker
from employees.runtimes.resets import FARTHEST_SECONDS
from employees.runtimes.trouble import PASSING, fail, recover
from jaw_web.phrase import Phrase

READING = "Read,Grep,Glob"
WEB = "WebFetch,WebSearch"
EDITING = "Edit,Write,NotebookEdit"
# These wait for a person, outlive the run, or move the work out of the worktree.
UNATTENDED_DENIED = "AskUserQuestion,EnterPlanMode,ExitPlanMode,EnterWorktree,ExitWorktree,CronCreate,ScheduleWakeup"
INPUT_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
QUIET = ("tool_progress", "tool_use_summary", "auth_status", "prompt_suggestion", "keep_alive")
OPEN_MESSAGES = 50
GAP_FOLDERS = (
    *("agent-memory", "agents", "commands", "hooks", "output-styles", "plugins", "projects", "rules"),
    *("session-env", "shell-snapshots", "skills", "workflows"),
)
GAP_FILES = {"settings.json": "{}\n", "settings.local.json": "{}\n", "CLAUDE.md": ""}
CLOSING_BLOCK = "(End of the task.)"
LAST_WORD = '"type":"result"'  # within a string, the quotes would be escaped
MODEL_INPUT_FIELDS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
NOT_IN_TOOL_NAMES = re.compile(r"[^\w-]", re.ASCII)
HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper", "env")
IMPORT = re.compile(r"(?<!\S)@(\S+)")
CLOUDS = {"BEDROCK": "aws", "VERTEX": "google", "FOUNDRY": "azure"}


class Claude(JsonRuntime):
    name = "claude"
    binary = "claude"
    account = "anthropic"
    default_model = "claude-opus-4-8"
    default_effort = "medium"
    models = ("claude-opus-4-8", "opus", "sonnet", "haiku")
    efforts = ("low", "medium", "high", "xhigh", "max")
    install_hint = Phrase("Install it with `npm install -g @anthropic-ai/claude-code`.")
    login_hint = Phrase("Run `claude auth login`, or set ANTHROPIC_API_KEY for the panel.")
    login_check: ClassVar[tuple[str, ...]] = ("auth", "status")
    secrets = ("ANTHROPIC_*", "CLAUDE_CODE_*", "AWS_BEARER_TOKEN_BEDROCK")
    speaks_mcp = True
    takes_images = True
    steerable = True
    tested = True

    def launch(self, request: Request) -> Launch:
        # It waits in silence for a background command, and should give that up before the keeper gives it up.
        patience = str(int(request.silence_limit * 950))
        launch = Launch(
            self.argv(request),
            stdin=self.message(request),
            stdin_open_until=LAST_WORD,
            env={"DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS": patience},
            unset=("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT"),  # set if Claude started the panel
        )
        return _in_own_home(request, launch) if request.confined else launch

    def logins(self, request: Request) -> tuple[Path, ...]:
        account = _account(request)  # and the keys of MCP servers
        backups = (account.with_suffix(".json.backup"), _state(request) / "backups")
        return (_state(request) / ".credentials.json", account, *backups)

    def message(self, request: Request) -> str:
        return _user_line(0, (request.task, CLOSING_BLOCK), request.images)

    def interjection(self, number: int, text: str, images: Sequence[Path]) -> str:
        return _user_line(number, (text, "(End of the reply.)"), images)

    def argv(self, request: Request) -> list[str]:
        return [
            *(self.binary, "-p", "--output-format=stream-json", "--verbose"),
            "--include-partial-messages",  # only these carry the output tokens before the end
            "--input-format=stream-json",
            *option("--resume", request.session_id),
            *session_flags(request),
        ]

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        if planted := progress.memory.get("must_not_appear"):
            with suppress(OSError):
                Path(planted).rename(f"{planted}.set-aside")

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        kind = data["type"].text
        if kind == "system":
            return _system(data, progress)
        if kind == "assistant":
            return _assistant(data, progress)
        if kind == "user":
            results = [block for block in data["message"]["content"].each if block["type"].text == "tool_result"]
            return [
                events.tool_result(block["tool_use_id"].text, block["content"].prose, failed=bool(block["is_error"]))
                for block in results
            ]
        if kind == "result":
            return _result(data, progress)
        if kind == "stream_event":
            _partial(data, progress)
        elif kind == "command_lifecycle":
            if data["state"].text == "started":
                interjections.note_taken(data["command_uuid"].text, progress)
        elif kind == "rate_limit_event":
            limit = data["rate_limit_info"]
            progress.memory["resets_at"] = limit["resetsAt"].number if limit["status"].text == "rejected" else None
        elif kind not in QUIET:
            return None
        return []


def _state(request: Request) -> Path:
    return user_path(request, ".claude", "CLAUDE_CONFIG_DIR")


def _in_own_home(request: Request, launch: Launch) -> Launch:
    """Only the login stays in the user's folder, so that all sessions renew it under one lock."""
    (users,) = made(_state(request))
    home, linked = own_home(request, "claude", users, (*OBEYED, "settings.json", "output-styles"))
    account, settings = read_settings(_account(request)).mapping, read_settings(users / "settings.json")
    private = ("projects", "mcpServers", "githubRepoPaths")
    write(home / ".claude.json", json.dumps({key: value for key, value in account.items() if key not in private}))
    helpers = [settings[name].value for name in (*HELPERS, *["hooks"] * request.own_tools)]
    imports = IMPORT.findall(read(users / "CLAUDE.md"))
    # Empty stands for ~/.claude, and on macOS for the keychain entry that goes with it.
    login_place = request.env.get("CLAUDE_SECURESTORAGE_CONFIG_DIR", request.env.get("CLAUDE_CONFIG_DIR", ""))
    login_folder = Path(login_place or user_path(request, ".claude"))
    login = login_folder / ".credentials.json"
    expires_at = read_settings(login)["claudeAiOauth"]["expiresAt"].value  # in milliseconds
    if renews := isinstance(expires_at, int | float) and falls_due(request, expires_at / 1000):
        fill_gaps(login_folder, GAP_FOLDERS, GAP_FILES)
    # An old name for the account's file. It outranks the new one, so no empty file can hold its place.
    old_account = login_folder / ".config.json"
    return replace(
        launch,
        memory={"must_not_appear": str(old_account)} if renews and not old_account.exists() else {},
        env=launch.env | {"CLAUDE_CONFIG_DIR": str(home), "CLAUDE_SECURESTORAGE_CONFIG_DIR": login_place},
        writable=(*[login] * renews, *keychains(request)),
        readable=(login, *linked, *cloud_logins(request, *_clouds(request))),
        needed=files_named(request, helpers, imports, _own_servers(request)),
        login_folders=(login_folder,) if renews or keychains(request) else (),
    )


def _clouds(request: Request) -> list[str]:
    env = {**request.env, **read_settings(_state(request) / "settings.json")["env"].mapping}
    return [cloud for name, cloud in CLOUDS.items() if is_on(env.get(f"CLAUDE_CODE_USE_{name}"))]


def session_flags(request: Request) -> list[str]:
    """The flags that mean the same in print mode and in an interactive session."""
    settings: dict[str, Any] = {} if request.own_tools else {"disableAllHooks": True}
    instructions = request.instructions
    flags = [*option("--model", request.chosen_model), *option("--effort", request.effort)]
    servers = _own_servers(request)
    if not request.own_tools:
        flags.append("--strict-mcp-config")
    if request.unguarded:
        flags.append("--setting-sources=user")  # a repository's settings can name programs to run
        instructions += "\n\nRead the repository's CLAUDE.md or AGENTS.md first, if it has one."
        if not request.read_only and _has_sandbox(request.env.get("PATH")):
            strict = {"allowUnsandboxedCommands": False, "failIfUnavailable": True}
            settings["sandbox"] = {"enabled": True, "autoAllowBashIfSandboxed": True, **strict}
    elif request.access != "full":
        settings["sandbox"] = {"enabled": False}  # it cannot start inside the keeper's confinement
    if request.mcp_url:
        server = {"type": "http", "url": request.mcp_url, "headers": {"Authorization": "Bearer ${JAW_TOKEN}"}}
        servers["jaw"] = server | {"alwaysLoad": True}
    if servers:  # in a file, since the user's may hold keys
        flags.append(f"--mcp-config={write(request.run_dir / 'mcp.json', json.dumps({'mcpServers': servers}))}")
    return [
        *flags,
        *_permission_flags(
            request, ",".join(f"mcp__{NOT_IN_TOOL_NAMES.sub('_', name)}" for name in {"jaw": 0} | servers)
        ),
        *(f"--add-dir={folder}" for folder in (request.state_dir, *given_folders(request)) if folder.is_dir()),
        f"--disallowedTools={UNATTENDED_DENIED}",
        f"--settings={json.dumps(settings)}",
        f"--append-system-prompt-file={write(request.run_dir / 'instructions.md', instructions)}",
    ]


def _account(request: Request) -> Path:
    return user_path(request, "", "CLAUDE_CONFIG_DIR") / ".claude.json"


def _own_servers(request: Request) -> dict[str, Any]:
    """`claude mcp add` files a server under the checkout's path, where a worktree would not find it."""
    account = read_settings(_account(request)) if request.own_tools else Fields()
    scopes = [account, *(account["projects"][str(checkout)] for checkout in request.checkouts)]
    return {name: server for scope in scopes for name, server in scope["mcpServers"].mapping.items()}


def _permission_flags(request: Request, servers: str) -> list[str]:
    if request.read_only:  # without --tools, the user's own allow rules would still hold
        tools = f"{READING},{WEB}" if request.unguarded else f"{READING},{WEB},Bash,Task,Skill"
        return ["--permission-mode=dontAsk", f"--tools={tools}", f"--allowedTools={tools},{servers}"]
    if request.access == "full" and os.geteuid() != 0:  # Claude refuses this flag from root
        return ["--dangerously-skip-permissions"]
    anywhere = "" if request.unguarded else f"{READING},{EDITING},"
    return ["--permission-mode=acceptEdits", f"--allowedTools={anywhere}{WEB},Bash,Skill,{servers}"]


@functools.cache
def _has_sandbox(path: str | None) -> bool:
    """Whether Claude's own sandbox can start. Without this check it warns and runs commands unsandboxed."""
    if sys.platform == "darwin":
        return True
    bwrap = shutil.which("bwrap", path=path)
    if not bwrap or not shutil.which("socat", path=path):
        return False
    trial = [bwrap, "--ro-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "true"]
    return subprocess.run(trial, capture_output=True, check=False).returncode == 0


def _user_line(number: int, texts: Sequence[str], images: Sequence[Path]) -> str:
    """Claude inlines the files that the last block names with @, so a user's words are never the last block."""
    content = [*map(_image_block, images), *({"type": "text", "text": text} for text in texts)]
    its_id = interjections.new_id(number)
    return json.dumps({"type": "user", "uuid": its_id, "message": {"role": "user", "content": content}}) + "\n"


def _image_block(image: Path) -> dict[str, Any]:
    data = base64.b64encode(image.read_bytes()).decode()
    media_type = mimetypes.guess_type(image)[0] or "image/png"
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _system(data: Fields, progress: Progress) -> list[Event]:
    subtype = data["subtype"].text
    if subtype == "api_retry":
        status = data["error_status"].count
        cause = data["error"].text.replace("_", " ")
        return events.retry(progress, f"{cause} (HTTP {status})" if status else "Connection error", status)
    if subtype == "background_tasks_changed":
        progress.memory["background"] = bool(data["tasks"])
    if subtype == "status" and data["status"].text == "requesting" and not progress.trouble:
        progress.finished = False  # it goes on after a result, with what a background command has brought
    if subtype == "init":
        progress.session_id = data["session_id"].text
        if any(server["status"].text == "failed" for server in data["mcp_servers"].each):
            return [Event(Kind.ERROR, "Claude could not reach the panel's tools, and goes on without them.")]
    return []


def _assistant(data: Fields, progress: Progress) -> list[Event]:
    body = data["message"]
    if data["error"]:  # an API error dressed as a message; the result repeats it
        progress.memory["cause"] = data["error"].text[:100]
        return []
    _count(progress, body["id"].text, body["usage"])
    found: list[Event] = []
    for block in body["content"].each:
        match block["type"].text:
            case "text" if data["parent_tool_use_id"]:  # a sub-agent's words are not the answer
                found += events.thought(block["text"].text)
            case "text":
                found += events.message(progress, block["text"].text)
            case "thinking":
                found += events.thought(block["thinking"].text)
            case "tool_use":
                found.append(events.tool_call(progress, block["name"].text, block["id"].text, block["input"]))
    return found


def _partial(data: Fields, progress: Progress) -> None:
    event = data["event"]
    if event["type"].text == "message_start":
        recover(progress)
        progress.memory["message"] = event["message"]["id"].text[:100]
        _count(progress, progress.memory["message"], event["message"]["usage"])
    elif event["type"].text == "message_delta":
        _count(progress, data["api_message_id"].text or progress.memory.get("message", ""), event["usage"])


def _count(progress: Progress, message_id: str, usage: Fields) -> None:
    """A message's usage comes several times as it grows. Add only what is new."""
    seen = progress.memory.setdefault("counted", {})
    before = seen.pop(message_id[:100], [0, 0])
    now = [max(before[0], input_tokens(usage)), max(before[1], usage["output_tokens"].count)]
    events.add_usage(progress, now[0] - before[0], now[1] - before[1])
    seen[message_id[:100]] = now
    if len(seen) > OPEN_MESSAGES:
        del seen[next(iter(seen))]


def input_tokens(usage: Fields) -> int:
    return sum(usage[name].count for name in INPUT_FIELDS)


def _count_sub_agents(result: Fields, progress: Progress) -> None:
    """`usage` leaves them out, and the stream shows only the start of their messages."""

    def total(by_model: Fields) -> tuple[int, int]:
        models = [Fields(model) for model in by_model.mapping.values()]
        sent = sum(model[name].count for model in models for name in MODEL_INPUT_FIELDS)
        return sent, sum(model["outputTokens"].count for model in models)

    if "model_usage_since_last_result" in result.mapping:
        before, new = progress.memory.get("results", (0, 0)), total(result["model_usage_since_last_result"])
        progress.memory["results"] = [before[0] + new[0], before[1] + new[1]]
        events.set_run_tokens(progress, *progress.memory["results"])
    else:  # older versions
        events.set_session_tokens(progress, *total(result["modelUsage"]))


def _result(data: Fields, progress: Progress) -> list[Event]:
    progress.listening = False  # the keeper has closed its input
    events.set_run_tokens(progress, input_tokens(data["usage"]), data["usage"]["output_tokens"].count)
    _count_sub_agents(data, progress)
    events.set_session_cost(progress, data["total_cost_usd"].number)
    if not data["is_error"]:  # `subtype` says "success" either way
        recover(progress)
        events.keep_answer(progress, data["result"].text or progress.answer)
        # With an end marker, what still runs is a server or the like, and nothing to wait for.
        progress.finished = ends_with_marker(progress.answer) or not progress.memory.get("background")
        return [events.usage(progress)]
    progress.finished = True
    known = {"authentication_failed": Trouble.LOGIN, "billing_error": Trouble.QUOTA}
    trouble = None if PASSING.search(data["result"].text) else known.get(progress.memory.get("cause", ""))
    if progress.memory.get("cause") == "rate_limit" and progress.memory.get("resets_at"):
        trouble, progress.resets_at = Trouble.QUOTA, min(progress.memory["resets_at"], time.time() + FARTHEST_SECONDS)
    complaint = data["result"].text or data["errors"].prose or data["subtype"].text.replace("_", " ")
    return [fail(progress, complaint, status=data["api_error_status"].count, trouble=trouble)]
