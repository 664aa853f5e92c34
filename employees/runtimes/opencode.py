"""opencode, through `opencode run`."""

import json
import re
from pathlib import Path
from typing import Any

from employees.keeper.toolchains import IN_DATA
from employees.runtimes import events, steps
from employees.runtimes.base import Event, Launch, Progress, Request, Trouble
from employees.runtimes.fields import Fields
from employees.runtimes.files import cloud_logins, made, option, read, read_settings, real_folder, user_path, write
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.given_folders import given_folders
from employees.runtimes.homes import files_named, fill_gaps, own_home, present, with_linked
from employees.runtimes.opencode_usage import count_step, open_database, read_database
from employees.runtimes.sessions import session_in_this_folder
from employees.runtimes.trouble import fail, recover, sort_trouble
from jaw_web.phrase import Phrase

LOGGED_ERROR = re.compile(r'message=failed ref=\S+ error="(\w+): ([^"]*)')
STREAM_ERROR = re.compile(r'^.*message="stream error".* small=false .*error\.error="(?:AI_\w+: )?(.*)"', re.MULTILINE)
TROUBLES = {
    "ProviderAuthError": Trouble.LOGIN,
    "ProviderNoProvidersError": Trouble.LOGIN,
    "ProviderModelNotFoundError": Trouble.MODEL,
    "ContextOverflowError": Trouble.SESSION,
}
LOGINS = ("auth.json", "mcp-auth.json")
CONFIG_FILES = ("config.json", "opencode.json", "opencode.jsonc")
FILE_REFERENCE = re.compile(r"\{file:([^}]+)\}")
GITIGNORE = "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore"
CLOUDS = {"amazon-bedrock": "aws", "google-vertex": "google"}
HOSTED = "opencode"  # the provider that needs no login, and gets the prompt when no other is set up


class OpenCode(JsonRuntime):
    name = "opencode"
    binary = "opencode"
    account = "opencode"
    default_model = "opencode-go/kimi-k2.6"
    models = ("opencode-go/kimi-k3", "anthropic/claude-opus-4-8", "openai/gpt-5.5")
    efforts = ("minimal", "low", "medium", "high", "max")
    install_hint = Phrase("Install it with `npm install -g opencode-ai`.")
    login_hint = Phrase("Run `opencode auth login`, and give the employee a model that `opencode models` lists.")
    secrets = (
        "OPENCODE_*",
        *(f"{vendor}_API_KEY" for vendor in ("ANTHROPIC", "OPENAI", "GEMINI", "GOOGLE_GENERATIVE_AI", "OPENROUTER")),
    )
    speaks_mcp = True
    takes_images = True
    steerable = True
    tested = True
    complains_on_stderr = True

    def launch(self, request: Request) -> Launch:
        data = _data_folder(request)
        (settings,) = made(user_path(request, ".config", "XDG_CONFIG_HOME") / "opencode")
        fill_gaps(settings, (), {".gitignore": GITIGNORE})  # it stops if it cannot write this itself
        argv = [
            *(self.binary, "run", "--format=json", "--thinking", "--auto"),
            *("--print-logs", "--log-level=ERROR"),  # the stream calls many errors just "unexpected"
            "--title=Jaw Web",  # else a model request is spent on one
            *option("--model", request.chosen_model),
            *option("--variant", request.effort),
            *option("--session", session_in_this_folder(request)),
            *(f"--file={image}" for image in request.images),
        ]
        database = request.state_dir / "opencode.db"  # the member's own, so that a change in it is this run's doing
        env = {
            "OPENCODE_DB": str(database),
            "OPENCODE_CONFIG_CONTENT": json.dumps(_config(request, settings, data)),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",  # a repository's config can name programs to run
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "PWD": str(request.cwd),  # it trusts this over the real folder
        }
        clouds = [cloud for provider, cloud in CLOUDS.items() if request.chosen_model.startswith(provider)]
        readable = (*with_linked([settings]), *cloud_logins(request, *clouds))
        texts = [read(settings / name) for name in CONFIG_FILES]
        named = [_users_config(settings).get(key) for key in ("instructions", "mcp", "plugin")]
        return Launch(
            argv,
            stdin=request.task,
            env=env | (_own_folders(request) if request.confined else {}),
            writable=present(*self.logins(request)),
            needed=files_named(request, named, *map(FILE_REFERENCE.findall, texts)),
            readable=readable,
            pulse=(database.with_name(f"{database.name}-wal"),),  # it prints nothing while a sub-agent works
            memory=open_database(database),
        )

    def count_usage(self, progress: Progress) -> bool:
        return read_database(progress)

    def overhear(self, stderr: str, progress: Progress) -> None:
        """At a usage limit it sleeps until the reset, which may be days away."""
        last = next(reversed(list(STREAM_ERROR.finditer(stderr))), None)
        if last and last[0][:100] != progress.memory.get("overheard"):
            progress.memory["overheard"] = last[0][:100]  # it starts with the time
            if sort_trouble(last[1]) == Trouble.QUOTA:
                fail(progress, last[1])
                progress.finished = True

    def note_steps(self, found: list[Event], progress: Progress) -> None:
        """It tells of a call only once that is over, so `read` goes by its own word on each step."""

    def logins(self, request: Request) -> tuple[Path, ...]:
        return tuple(_data_folder(request) / name for name in LOGINS)

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        progress.session_id = data["sessionID"].text or progress.session_id
        part = data["part"]
        match data["type"].text:
            case "step_start":
                recover(progress)
                progress.between_steps = False
                return []
            case "text":
                return events.message(progress, part["text"].text)
            case "reasoning":
                return events.thought(part["text"].text)
            case "tool_use":
                state, call_id = part["state"], part["callID"].text
                failed = state["status"].text == "error" or bool(state["metadata"]["exit"])
                return [
                    events.tool_call(progress, part["tool"].text, call_id, state["input"]),
                    events.tool_result(call_id, state["output"].text or state["error"].text, failed=failed),
                ]
            case "step_finish":
                count_step(progress, part)
                steps.end_step(progress)
                progress.finished = part["reason"].text == "stop"
                return [events.usage(progress)] if progress.finished else []
            case "error":
                error = data["error"]
                complaint = error["data"]["message"].text or error["name"].text
                trouble = TROUBLES.get(error["name"].text)
                return [fail(progress, complaint, status=error["data"]["statusCode"].count, trouble=trouble)]
        return None

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        if progress.trouble == Trouble.OTHER and (logged := LOGGED_ERROR.findall(stderr)):
            kind, complaint = logged[-1]
            fail(progress, complaint, trouble=TROUBLES.get(kind))


def _own_folders(request: Request) -> dict[str, str]:
    """Only the general variables move opencode's folders, so the toolchains that lie beside them are linked in."""
    users = _data_folder(request)
    tools = {name.partition("/")[0] for name in IN_DATA if (users.parent / name).exists()}
    data, _ = own_home(request, "data", users.parent, tools)
    own_home(request, "data/opencode", users, LOGINS)
    state = real_folder(request.state_dir / "state")
    if recent := read(user_path(request, ".local/state", "XDG_STATE_HOME") / "opencode/model.json"):
        write(real_folder(state / "opencode") / "model.json", recent)  # with no model set, it takes the last used
    return {"XDG_DATA_HOME": str(data), "XDG_STATE_HOME": str(state)}


def _users_config(settings: Path) -> dict[str, Any]:
    return {key: value for name in CONFIG_FILES for key, value in read_settings(settings / name).mapping.items()}


def _config(request: Request, settings: Path, data: Path) -> dict[str, Any]:
    given = Fields.loads(request.env.get("OPENCODE_CONFIG_CONTENT", "")).mapping
    users = _users_config(settings)
    # Switching the repository's config off drops its instructions and skills too.
    repositorys = [path for name in ("AGENTS.md", "CLAUDE.md") if (path := request.cwd / name).is_file()][:1]
    instructions = [*repositorys, write(request.run_dir / "instructions.md", request.instructions)]
    permission = _permission(request)
    config = given | {
        "instructions": [str(path) for path in instructions],
        "permission": permission,
        "agent": {"build": {"permission": permission}},  # an agent's own rules outrank the general ones
        "default_agent": "build",
        "share": "disabled",
        "snapshot": False,
    }
    if skills := [str(path) for name in ("skill", "skills") if (path := request.cwd / ".opencode" / name).is_dir()]:
        theirs = Fields(users | given)["skills"]
        config["skills"] = theirs.mapping | {"paths": [*theirs["paths"].prose.splitlines(), *skills]}
    if not _wants_hosted(request, Fields(users | given), data):
        config["disabled_providers"] = [HOSTED, *Fields(users | given)["disabled_providers"].prose.split()]
    if request.mcp_url:
        headers = {"Authorization": "Bearer {env:JAW_TOKEN}"}
        server = {"type": "remote", "url": request.mcp_url, "oauth": False, "headers": headers, "timeout": 120_000}
        config["mcp"] = {"jaw": server}
    return config


def _data_folder(request: Request) -> Path:
    return user_path(request, ".local/share", "XDG_DATA_HOME") / "opencode"


def _permission(request: Request) -> dict[str, Any]:
    """What is denied. --auto approves the rest, since one left on "ask" would end the run in silence."""
    denied: dict[str, Any] = {"question": "deny", "plan_enter": "deny", "plan_exit": "deny"}
    if request.read_only:
        denied["edit"] = "deny"
    if request.unguarded:
        folders = (request.run_dir, request.state_dir, *given_folders(request))
        denied["external_directory"] = {"*": "deny"} | {f"{folder}/*": "allow" for folder in folders}
        if request.read_only:
            denied |= {"bash": "deny", "task": "deny"}
    return denied


def _wants_hosted(request: Request, users: Fields, data: Path) -> bool:
    chosen = (request.chosen_model or users["model"].text).startswith(f"{HOSTED}/")
    return chosen or "OPENCODE_API_KEY" in request.env or bool(read_settings(data / "auth.json")[HOSTED])
