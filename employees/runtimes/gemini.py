"""Google's Gemini CLI, headless."""

import json
import shutil
from pathlib import Path
from typing import Any

from employees.runtimes import events
from employees.runtimes.base import Event, Kind, Launch, Progress, Request, Trouble
from employees.runtimes.fields import Fields
from employees.runtimes.files import (
    cloud_logins,
    is_on,
    list_item,
    option,
    read,
    read_settings,
    real_folder,
    remove,
    user_path,
    without_mentions,
    write,
)
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.given_folders import given_folders
from employees.runtimes.homes import files_named, with_linked
from employees.runtimes.ledger import open_ledger, read_ledger
from employees.runtimes.trouble import fail, recover, sentence, sort_trouble
from jaw_web.phrase import Phrase

# What the member's home keeps for itself. The rest of the user's .gemini is linked into it.
PRIVATE = {"settings.json", "GEMINI.md", "tmp", "history", "projects.json", "bin", "state.json"}
RENEWED_LOGINS = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
NOT_LOGGED_IN = 41


class Gemini(JsonRuntime):
    name = "gemini"
    binary = "gemini"
    account = "google"
    default_model = "gemini-3-flash-preview"
    models = ("gemini-3-flash-preview", "gemini-3.1-pro-preview", "gemini-2.5-pro", "gemini-2.5-flash")
    install_hint = Phrase("Install it with `npm install -g @google/gemini-cli`.")
    login_hint = Phrase(
        "Set GEMINI_API_KEY for the panel, or run `gemini` and sign in with a Code Assist licence. "
        "A personal Google account works only with the runtime agy."
    )
    secrets = ("GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS")
    speaks_mcp = True
    takes_images = True
    steerable = True
    tested = True

    def launch(self, request: Request) -> Launch:
        users = _users_folder(request)
        home, settings = _private_home(request, users), read_settings(users / "settings.json")
        folders = (request.run_dir, *given_folders(request))
        argv = [
            *(self.binary, "--output-format=stream-json", "--skip-trust"),
            *option("--model", request.chosen_model),
            *_resume_flags(request, home),
            f"--approval-mode={'default' if request.read_only else 'auto_edit'}",
            f"--policy={write(request.run_dir / 'policy.toml', _policy(request, users))}",
            *(f"--include-directories={list_item(folder)}" for folder in folders if folder.is_dir()),
        ]
        return Launch(
            argv,
            stdin=_prompt(request),
            killed_outright=True,  # asked politely during a request, it deletes the whole run from its session
            env={"GEMINI_CLI_HOME": str(home), "NO_BROWSER": "true"},
            # The first two strip the shell's environment; the third runs the repository's hooks.
            unset=("GITHUB_SHA", "SURFACE", "GEMINI_CLI_TRUST_WORKSPACE"),
            writable=tuple(users / name for name in RENEWED_LOGINS if (users / name).is_file()),
            needed=files_named(
                request, _own_servers(request, settings), settings["hooks"].value if request.own_tools else None
            ),
            readable=(*with_linked(_shared(users)), *cloud_logins(request, *["google"] * _uses_google_cloud(request))),
            memory=open_ledger(home, ".gemini/tmp/*/chats/session-*-{id:.8}.jsonl"),
        )

    def logins(self, request: Request) -> tuple[Path, ...]:
        return tuple(_users_folder(request) / name for name in (*RENEWED_LOGINS, ".env", "mcp-oauth-tokens.json"))

    def count_usage(self, progress: Progress) -> bool:
        return read_ledger(progress, lambda entry: (entry["tokens"]["input"].count, entry["tokens"]["output"].count))

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        match data["type"].text:
            case "init":
                progress.session_id = data["session_id"].text
                return []
            case "message":
                is_agents = data["role"].text == "assistant"
                return events.fragment(progress, Kind.TEXT, data["content"].text) if is_agents else []
            case "tool_use":
                return [events.tool_call(progress, data["tool_name"].text, data["tool_id"].text, data["parameters"])]
            case "tool_result":
                output = data["output"].text or data["error"]["message"].text
                return [events.tool_result(data["tool_id"].text, output, failed=data["status"].text == "error")]
            case "error":
                progress.memory.pop("open", None)
                progress.memory["warning"] = sentence(data["message"].text)
                return [Event(Kind.ERROR, progress.memory["warning"])]
            case "result":
                recover(progress)
                progress.finished = True
                spent = data["stats"]
                events.set_run_tokens(progress, spent["input_tokens"].count, spent["output_tokens"].count)
                if data["status"].text == "success":
                    return [events.usage(progress)]
                return [fail(progress, data["error"]["message"].text or progress.memory.get("warning", ""))]
        return None

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        if progress.trouble and exit_code == NOT_LOGGED_IN:
            progress.trouble = Trouble.LOGIN.value
        elif progress.trouble == Trouble.OTHER and progress.finished and exit_code > 0:
            progress.trouble = sort_trouble("", 256 + exit_code).value  # it exits with the HTTP status modulo 256


def _users_folder(request: Request) -> Path:
    return user_path(request, "", "GEMINI_CLI_HOME") / ".gemini"


def _uses_google_cloud(request: Request) -> bool:
    method = read_settings(_users_folder(request) / "settings.json")["security"]["auth"]["selectedType"].text
    return method in ("vertex-ai", "compute-default-credentials") or is_on(request.env.get("GOOGLE_GENAI_USE_VERTEXAI"))


def _prompt(request: Request) -> str:
    """Its file tools reach only the workspace, of which the run's folder is a part."""
    copies = [
        shutil.copyfile(image, request.run_dir / f"{number}-{image.name}")
        for number, image in enumerate(request.images)
    ]
    lines = (f"\nLook at this image with read_file: {copy}" for copy in copies)
    return without_mentions(request.task, request.cwd) + "".join(lines)


def _resume_flags(request: Request, home: Path) -> list[str]:
    """Sessions belong to a folder. One that began in another is imported from its file."""
    for chat in home.glob(".gemini/tmp/*/chats/session-*") if request.session_id else ():
        is_wanted = chat.stem.endswith(request.session_id[:8])
        if is_wanted and read(chat.parents[1] / ".project_root").strip() != str(request.cwd.resolve()):
            return [f"--session-file={chat}"]
    return option("--resume", request.session_id)


def _policy(request: Request, users: Path) -> str:
    servers = ["jaw", *_own_servers(request, read_settings(users / "settings.json"))]
    denied = ["enter_plan_mode", "exit_plan_mode"]  # headless, leaving plan mode switches all approvals off
    allowed = ["google_web_search", "web_fetch", "activate_skill"]
    allowed += ["list_background_processes", "read_background_output"]
    if request.read_only:
        denied += ["write_file", "replace"]
    (denied if request.read_only and request.unguarded else allowed).append("run_shell_command")
    return (
        f'[[rule]]\ntoolName = {json.dumps(denied)}\ndecision = "deny"\npriority = 999\n\n'
        f'[[rule]]\ntoolName = {json.dumps(allowed)}\ndecision = "allow"\npriority = 500\nallowRedirection = true\n\n'
    ) + "".join(
        f'[[rule]]\nmcpName = {json.dumps(name)}\ntoolName = "*"\ndecision = "allow"\npriority = 500\n\n'
        for name in servers
    )


def _own_servers(request: Request, users: Fields) -> dict[str, Any]:
    return users["mcpServers"].mapping if request.own_tools else {}


def _shared(users: Path) -> list[Path]:
    return [path for path in users.glob("*") if path.name not in PRIVATE and not path.name.startswith("antigravity")]


def _private_home(request: Request, users: Path) -> Path:
    """Gemini takes an MCP server only from its settings. A home of links keeps the user's login and settings whole."""
    home = real_folder(request.state_dir / "gemini")
    own = real_folder(home / ".gemini")
    for link in own.iterdir():
        if link.is_symlink():
            link.unlink()
    for source in _shared(users):
        remove(own / source.name)
        (own / source.name).symlink_to(source)
    remove(home / ".agents")
    (home / ".agents").symlink_to(users.with_name(".agents"))  # skills that all CLIs share
    write(own / "settings.json", json.dumps(_settings(request, read_settings(users / "settings.json"))))
    write(own / "GEMINI.md", f"{read(users / 'GEMINI.md')}\n\n{request.instructions}".strip())
    return home


def _settings(request: Request, users: Fields) -> dict[str, Any]:
    names = users["context"]["fileName"]
    server = {"httpUrl": request.mcp_url, "headers": {"Authorization": "Bearer ${JAW_TOKEN}"}}
    changes: dict[str, dict[str, Any]] = {
        "context": {
            "fileName": list(dict.fromkeys(["GEMINI.md", *names.prose.splitlines()])),
            # Else `@word` inlines any file with that word in its name.
            "fileFiltering": users["context"]["fileFiltering"].mapping | {"enableRecursiveFileSearch": False},
        },
        "general": {"enableAutoUpdate": False, "maxAttempts": 4},  # ten attempts are over three silent minutes
        "hooksConfig": {} if request.own_tools else {"enabled": False},
        "mcp": _allowed_servers(request, users),
        "tools": {"sandbox": False} if request.confined else {},
    }
    merged = {section: users[section].mapping | values for section, values in changes.items()}
    servers = _own_servers(request, users) | ({"jaw": server} if request.mcp_url else {})
    return users.mapping | merged | {"mcpServers": servers}


def _allowed_servers(request: Request, users: Fields) -> dict[str, list[str]]:
    if not request.own_tools:
        return {"allowed": ["jaw"], "excluded": []}
    allowed = users["mcp"]["allowed"].prose.splitlines()
    return {"allowed": [*allowed, "jaw"]} if allowed else {}
