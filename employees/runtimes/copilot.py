"""GitHub Copilot CLI, non-interactive."""

import json
from pathlib import Path

from employees.runtimes import events
from employees.runtimes.base import Event, Launch, Progress, Request, Trouble
from employees.runtimes.fields import Fields
from employees.runtimes.files import (
    keychains,
    list_item,
    made,
    option,
    read,
    read_settings,
    real_folder,
    user_path,
    write,
)
from employees.runtimes.formats import JsonRuntime
from employees.runtimes.given_folders import given_folders
from employees.runtimes.homes import OBEYED, files_named, own_home
from employees.runtimes.ledger import open_ledger, read_ledger
from employees.runtimes.sessions import choose_session
from employees.runtimes.trouble import fail
from employees.runtimes.unpacking import unpack
from jaw_web.phrase import Phrase

USAGE_FILE = "usage.json"
OWN_LOGINS = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "COPILOT_PROVIDER_BASE_URL")
TROUBLES = {"authentication": Trouble.LOGIN, "quota": Trouble.QUOTA}


class Copilot(JsonRuntime):
    name = "copilot"
    binary = "copilot"
    account = "github"
    default_model = "claude-sonnet-4.6"
    default_effort = "high"
    models = ("auto", "claude-sonnet-5.5", "claude-opus-5.5", "gpt-5.5")
    efforts = ("low", "medium", "high", "xhigh")
    install_hint = Phrase("Install it with `npm install -g @github/copilot`.")
    login_hint = Phrase("Run `copilot login`, or set COPILOT_GITHUB_TOKEN for the panel.")
    secrets = ("COPILOT_*", "GH_TOKEN", "GITHUB_TOKEN")
    speaks_mcp = True
    takes_images = True
    steerable = True
    tested = True

    def launch(self, request: Request) -> Launch:
        folder = real_folder(request.run_dir / "instructions")
        write(folder / "jaw.instructions.md", request.instructions)
        session_id = request.session_id or choose_session(request)
        argv = [
            *(self.binary, "--output-format=json", "--no-ask-user"),
            f"--resume={session_id}" if request.session_id else f"--session-id={session_id}",
            *("-C", str(request.cwd)),  # else a resumed session works in the folder where it began
            f"--usage-output-file={request.run_dir / USAGE_FILE}",
            *option("--model", request.chosen_model),
            *option("--reasoning-effort", _effort(request)),
            *(f"--attachment={image}" for image in request.images),
            *_permission_flags(request),
        ]
        if request.mcp_url:
            server = {"type": "http", "url": request.mcp_url, "headers": {"Authorization": "Bearer ${JAW_TOKEN}"}}
            argv.append("--additional-mcp-config=" + json.dumps({"mcpServers": {"jaw": server | {"tools": ["*"]}}}))
        folders = filter(None, (list_item(folder), request.env.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS")))
        home, linked = _home(request)
        package = self._unpacked(request)
        return Launch(
            argv,
            stdin=request.task,
            env={
                "COPILOT_CUSTOM_INSTRUCTIONS_DIRS": ",".join(folders),
                "COPILOT_AUTO_UPDATE": "false",
                **(_pointing_at(home, request) if request.confined else {}),
                # On macOS it would unpack itself into ~/Library/Caches, whatever XDG_CACHE_HOME says.
                "COPILOT_PKG_CACHE_HOME": str(package or user_path(request, ".cache", "XDG_CACHE_HOME") / "copilot"),
            },
            unset=("COPILOT_ALLOW_ALL",),  # it would run the repository's hooks
            needed=files_named(request, read_settings(_state(request) / "mcp-config.json").value),
            readable=(*linked, *_borrowed_logins(request), *keychains(request), *filter(None, [package])),
            memory=open_ledger(home, "session-state/{id}/events.jsonl", session_id),
        )

    def _unpacked(self, request: Request) -> Path | None:
        """The folder of its 235 MB. If that cannot be filled, each member unpacks a copy of its own."""
        if request.unpack_dir is None:
            return None
        folder = request.unpack_dir / self.name
        env = {name: request.env[name] for name in ("HOME", "PATH") if name in request.env}
        env |= {"COPILOT_PKG_CACHE_HOME": str(folder), "COPILOT_AUTO_UPDATE": "false"}
        return folder if unpack([self.binary, "--version"], env, folder, "pkg/*/*") else None

    def logins(self, request: Request) -> tuple[Path, ...]:
        return tuple(_state(request) / name for name in ("config.json", "mcp-oauth-config"))

    def count_usage(self, progress: Progress) -> bool:
        return read_ledger(progress, _tokens)

    def read(self, data: Fields, progress: Progress) -> list[Event] | None:
        body = data["data"]
        match data["type"].text:
            case "assistant.message":
                if data["agentId"] or body["parentToolCallId"]:  # a sub-agent's words are not the answer
                    return events.thought(body["content"].text)
                return events.message(progress, body["content"].text)
            case "assistant.reasoning":
                return events.thought(body["content"].text)
            case "tool.execution_start":
                return [events.tool_call(progress, body["toolName"].text, body["toolCallId"].text, body["arguments"])]
            case "tool.execution_complete":
                output = body["result"]["content"].text or body["error"]["message"].text
                failed = not body["success"] or bool(body["shellExecution"]["exitCode"])
                return [events.tool_result(body["toolCallId"].text, output, failed=failed)]
            case "assistant.turn_retry":
                return events.retry(progress, body["reason"].text.replace("_", " "))
            case "session.error":
                trouble = TROUBLES.get(body["errorType"].text)
                return [fail(progress, body["message"].text, status=body["statusCode"].count, trouble=trouble)]
            case "abort":  # when it is stopped, it may still print a result of success
                progress.memory["aborted"] = True
                return []
            case "result":
                progress.session_id = data["sessionId"].text
                progress.finished = bool(progress.trouble) or not (data["exitCode"] or progress.memory.get("aborted"))
                return []
            case kind:
                return [] if "." in kind else None  # it has dozens of housekeeping events, all named so

    def conclude(self, progress: Progress, *, exit_code: int, stderr: str, run_dir: Path) -> None:
        super().conclude(progress, exit_code=exit_code, stderr=stderr, run_dir=run_dir)
        models = Fields.loads(read(run_dir / USAGE_FILE))["modelMetrics"].mapping.values()
        totals = [
            sum(Fields(model)["usage"][name].count for model in models) for name in ("inputTokens", "outputTokens")
        ]
        events.set_session_tokens(progress, *totals)


def _state(request: Request) -> Path:
    return user_path(request, ".copilot", "COPILOT_HOME")


def _home(request: Request) -> tuple[Path, tuple[Path, ...]]:
    """Copilot rewrites the two files that hold its settings and its login, which needs no renewing. It gets copies."""
    (users,) = made(_state(request))
    if not request.confined:
        return users, ()
    home, linked = own_home(request, "copilot", users, (*OBEYED, "*-config.json", "mcp-oauth-config", "installed-*"))
    for name in ("config.json", "settings.json"):
        write(home / name, read(users / name) or "{}")
    return home, linked


def _pointing_at(home: Path, request: Request) -> dict[str, str]:
    """Once its folder is moved, it no longer looks for the skills that all CLIs share."""
    skills = (request.env.get("COPILOT_SKILLS_DIRS"), str(user_path(request, ".agents/skills")))
    return {"COPILOT_HOME": str(home), "COPILOT_SKILLS_DIRS": ",".join(filter(None, skills))}


def _effort(request: Request) -> str:
    """It refuses an effort with the model `auto`, which is also what it takes when none is set."""
    saved = (read_settings(_state(request) / name)["model"].text for name in ("settings.json", "config.json"))
    model = request.chosen_model or request.env.get("COPILOT_MODEL") or next(filter(None, saved), "auto")
    return "" if model == "auto" else request.effort


def _borrowed_logins(request: Request) -> tuple[Path, ...]:
    """With no login of its own, Copilot takes that of the GitHub CLI."""
    config = read_settings(_state(request) / "config.json")
    if config["loggedInUsers"] or config["logged_in_users"] or any(map(request.env.get, OWN_LOGINS)):
        return ()
    folder = user_path(request, ".config", "XDG_CONFIG_HOME")
    return (Path(request.env.get("GH_CONFIG_DIR") or folder / "gh"), folder / "github-copilot")


def _tokens(entry: Fields) -> tuple[int, int]:
    spent = entry["data"]["usage"] if entry["type"].text == "session.usage_record" else Fields()
    return spent["inputTokens"].count, spent["outputTokens"].count


def _permission_flags(request: Request) -> list[str]:
    """A denial outranks any permission."""
    flags = ["--deny-tool=write", "--disable-builtin-mcps"] if request.read_only else []
    if not request.unguarded:
        return [*flags, "--allow-all"]
    folders = (f"--add-dir={folder}" for folder in given_folders(request) if folder.is_dir())
    if request.read_only:
        return [*flags, "--deny-tool=shell", "--allow-tool=jaw", *folders]
    return ["--allow-tool=write", "--allow-tool=shell", "--allow-tool=jaw", *folders]
