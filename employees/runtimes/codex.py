"""OpenAI's Codex CLI, through `codex exec`."""

import base64
import json
import math
import os
import re
import shutil
import tomllib
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from employees.runtimes import events
from employees.runtimes.base import Event, Kind, Launch, Progress, Request
from employees.runtimes.fields import Fields
from employees.runtimes.files import ARGUMENT_BYTES, keychains, list_item, made, option, read, read_settings, user_path
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.homes import OBEYED, falls_due, files_named, fill_gaps, obeyed_in, own_home, present
from employees.runtimes.ledger import open_ledger, read_ledger
from employees.runtimes.trouble import fail, recover, sentence
from jaw_web.phrase import Phrase

LOGINS = ("auth.json", ".credentials.json")
LONGEST_LOGIN_SECONDS = 8 * 86_400  # Codex renews an older one, expired or not
NAMING_FILES = ("mcp_servers", "model_providers", "model_instructions_file", "model_catalog_json", "agents")
GAP_FOLDERS = ("agents", "memories", "plugins", "prompts", "rules", "shell_snapshots", "skills")
GAP_FILES = {"config.toml": "", "AGENTS.md": "", "AGENTS.override.md": "", ".env": "", "hooks.json": '{"hooks": {}}\n'}
RECONNECTING = re.compile(r"Reconnecting\W*(?:\d+/\d+ \((.*)\)$)?", re.DOTALL)
SHELL_WRAPPER = re.compile(r"\S*sh -l?c (['\"]?)(.*)\1$", re.DOTALL)


class Codex(JsonRuntime):
    name = "codex"
    binary = "codex"
    account = "openai"
    default_model = "gpt-5.5"
    default_effort = "medium"
    models = ("gpt-6.2-sol", "gpt-6-luna", "gpt-5.5")
    efforts = ("low", "medium", "high", "xhigh")
    install_hint = Phrase("Install it with `npm install -g @openai/codex`.")
    login_hint = Phrase("Run `codex login`.")
    login_check = ("login", "status")
    secrets = ("OPENAI_*", "CODEX_*", "AZURE_OPENAI_*")
    speaks_mcp = True
    takes_images = True
    steerable = True
    tested = True

    def launch(self, request: Request) -> Launch:
        instructions = setting("developer_instructions", request.instructions)
        fits = len(instructions.encode(errors="replace")) <= ARGUMENT_BYTES
        argv = [
            *(program(request), "exec", "--json", "--skip-git-repo-check", f"--sandbox={sandbox_mode(request)}"),
            f"--cd={request.cwd}",  # else a resumed session works in the folder where it began
            *option("--model", request.chosen_model),
            *config_flags(request),
            *([instructions] if fits else []),
            *(("resume", request.session_id) if request.session_id else ()),  # the flags above must precede it
            *_image_flags(request),
            "-",
        ]
        launch = with_home(request, Launch(argv, stdin=request.task if fits else request.whole_prompt))
        home = Path(launch.env.get("CODEX_HOME") or _users_folder(request))
        return replace(launch, memory=open_ledger(home, "sessions/*/*/*/rollout-*-{id}.jsonl"))

    def logins(self, request: Request) -> tuple[Path, ...]:
        return tuple(_users_folder(request) / name for name in LOGINS)

    def count_usage(self, progress: Progress) -> bool:
        return read_ledger(progress, _tokens)

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        match data["type"].text:
            case "thread.started":
                progress.session_id = data["thread_id"].text
            case "item.started":
                return item_started(data["item"], progress)
            case "item.completed":
                return item_completed(data["item"], progress)
            case "turn.completed":
                recover(progress)
                progress.finished = True
                spent = data["usage"]
                events.set_session_tokens(progress, spent["input_tokens"].count, spent["output_tokens"].count)
                return [events.usage(progress)]
            case "turn.failed":
                return turn_failed(data["error"]["message"].text, progress)
            case "error" if found := RECONNECTING.match(data["message"].text):
                return events.retry(progress, found[1] or data["message"].text)
            case "error":
                return [fail(progress, data["message"].text)]
            case "turn.started" | "item.updated":
                pass
            case _:
                return None
        return []


def program(request: Request) -> str:
    """npm's `codex` is a Node script that only starts the real program, at a cost of 50 ms."""
    script = Path(shutil.which("codex", path=request.env.get("PATH")) or "codex").resolve()
    if script.parts[-4:] != ("@openai", "codex", "bin", "codex.js"):
        return "codex"
    scopes = (script.parents[1] / "node_modules/@openai", script.parents[2])  # of a global install, and of a local one
    found = [path for scope in scopes for path in scope.glob("codex-*/vendor/*/bin/codex")]
    return str(found[0]) if len(found) == 1 and os.access(found[0], os.X_OK) else "codex"


def _tokens(entry: Fields) -> tuple[int, int]:
    spent = entry["payload"]["usage"] if entry["type"].text == "token_usage_record" else Fields()
    return spent["input_tokens"].count, spent["output_tokens"].count


def setting(key: str, value: object) -> str:
    """A -c override. JSON's strings, booleans and arrays are TOML's too, but for DEL."""
    return f"--config={key}=" + json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _image_flags(request: Request) -> list[str]:
    """`-i PATH` would swallow the next argument, and a comma in a name would make two paths of it."""
    flags = []
    for number, image in enumerate(request.images):
        if "," in str(image):
            image = shutil.copyfile(image, request.run_dir / f"{number}-{image.name.replace(',', '')}")
        flags.append(f"--image={list_item(image)}")
    return flags


def sandbox_mode(request: Request) -> str:
    if not request.unguarded:
        return "danger-full-access"  # Codex's own sandbox cannot start inside the keeper's
    return "read-only" if request.read_only else "workspace-write"


def config_flags(request: Request) -> list[str]:
    # A login shell reads /etc/profile, which on Debian replaces the run's PATH, and so loses `jaw`.
    settings: dict[str, object] = {"approval_policy": "never", "allow_login_shell": False}
    if request.effort:
        settings["model_reasoning_effort"] = request.effort
    if sandbox_mode(request) == "workspace-write":
        roots = (request.cwd / ".git", request.state_dir, *request.writable)
        settings["sandbox_workspace_write.writable_roots"] = [str(root) for root in roots if root.is_dir()]
        settings["sandbox_workspace_write.network_access"] = True
        settings["sandbox_workspace_write.exclude_slash_tmp"] = True  # the run has a TMPDIR of its own
    if request.mcp_url:
        server = {"url": request.mcp_url, "bearer_token_env_var": "JAW_TOKEN", "default_tools_approval_mode": "approve"}
        always = {"required": True, "omit_tools_from": ["deferred"]}  # else some models must search for the tools
        settings |= {f"mcp_servers.jaw.{key}": value for key, value in (server | always).items()}
    return [setting(key, value) for key, value in settings.items()]


def _users_folder(request: Request) -> Path:
    return user_path(request, ".codex", "CODEX_HOME")


def with_home(request: Request, launch: Launch) -> Launch:
    """Codex follows the link to its login, so all sessions renew that under one lock."""
    (users,) = made(_users_folder(request))
    if not request.confined:
        return launch
    try:
        config = tomllib.loads(read(users / "config.toml"))
    except tomllib.TOMLDecodeError:
        config = {}  # Codex will say what is wrong
    login = users / "auth.json"
    if config.get("cli_auth_credentials_store") in ("keyring", "auto") and not login.exists():
        # A keyring has the login under this folder's name.
        return replace(launch, writable=(users, *keychains(request)), settings=obeyed_in(users, "*.toml"))
    if renews := falls_due(request, _renewal_time(read_settings(login))):
        fill_gaps(users, GAP_FOLDERS, GAP_FILES)
    patterns = [pattern for pattern in OBEYED if pattern != "skills"]
    home, linked = own_home(request, "codex", users, (*patterns, "*.toml", ".env", *LOGINS))
    _, skills = own_home(request, "codex/skills", users / "skills", ["[!.]*"])  # it unpacks its own beside them
    return replace(
        launch,
        env={"CODEX_HOME": str(home)},
        writable=present(*[login] * renews, users / ".credentials.json"),
        login_folders=(users,) if renews else (),
        readable=(*linked, *skills),
        needed=files_named(request, *map(config.get, NAMING_FILES)),
    )


def _renewal_time(login: Fields) -> float:
    """When its token expires. One that does not say is taken to be due."""
    if not login["tokens"]:
        return math.inf  # an API key, or no login
    with suppress(ValueError, IndexError):
        claims = base64.urlsafe_b64decode(login["tokens"]["access_token"].text.split(".")[1] + "==")
        refreshed_at = datetime.fromisoformat(login["last_refresh"].text).timestamp()
        return min(Fields.loads(claims.decode())["exp"].number or 0, refreshed_at + LONGEST_LOGIN_SECONDS)
    return 0


def turn_failed(complaint: str, progress: Progress) -> list[Event]:
    shown = progress.error
    event = fail(progress, complaint)
    progress.finished = True
    return [] if event.text == shown else [event]


def _item_type(item: Fields) -> str:
    """`exec` writes command_execution where the app server writes commandExecution."""
    return item["type"].text.replace("_", "").lower()


def item_started(item: Fields, progress: Progress) -> list[Event]:
    call_id = item["id"].text
    match _item_type(item):
        case "commandexecution":
            command = item["command"].text
            wrapped = SHELL_WRAPPER.match(command)
            return [events.tool_call(progress, "shell", call_id, item["command"], wrapped[2] if wrapped else command)]
        case "filechange":
            paths = ", ".join(change["path"].text for change in item["changes"].each)
            return [events.tool_call(progress, "edit", call_id, item["changes"], paths)]
        case "mcptoolcall":
            tool = f"{item['server'].text}.{item['tool'].text}"
            return [events.tool_call(progress, tool, call_id, item["arguments"])]
        case "websearch" | "collabtoolcall" | "collabagenttoolcall":
            return [events.tool_call(progress, item["tool"].text or "web_search", call_id, item)]
    return []


def item_completed(item: Fields, progress: Progress) -> list[Event] | None:
    match _item_type(item):
        case "agentmessage":
            return events.message(progress, item["text"].text)
        case "reasoning" | "plan":
            return events.thought(item["text"].text or item["summary"].prose)
        case "todolist":
            return events.thought("\n".join(f"- {step['text'].text}" for step in item["items"].each))
        case "error":  # a warning: the turn goes on
            return [Event(Kind.ERROR, sentence(item["message"].text))]
        case "commandexecution" | "filechange" | "mcptoolcall" | "websearch" | "collabtoolcall" | "collabagenttoolcall":
            output = item["aggregated_output"].text or item["aggregatedOutput"].text
            output = output or item["result"]["content"].prose or item["error"]["message"].text
            return [events.tool_result(item["id"].text, output, failed=item["status"].text in ("failed", "declined"))]
        case "usermessage" | "contextcompaction" | "imageview":
            return []
    return None
