"""`jaw mcp` and `jaw skill`: what makes the user's own agent the boss."""

import json
import os
import shlex
import shutil
from pathlib import Path

from jaw_web.cli.call import Call
from jaw_web.cli.command import command, path, several
from jaw_web.cli.failure import Failure
from jaw_web.cli.output import paragraphs, section

SKILL_NAME = "jaw-team"
SKILL_FILE = Path(__file__).parents[3] / "tasks_app" / "tools" / "SKILL.md"

# For each CLI's program: the variable that moves its settings folder, and where that folder is otherwise.
SETTINGS_FOLDERS = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude"),
    "codex": ("CODEX_HOME", "~/.codex"),
    "gemini": ("", "~/.gemini"),
    "opencode": ("OPENCODE_CONFIG_DIR", "~/.config/opencode"),
    "copilot": ("COPILOT_HOME", "~/.copilot"),
    "cursor-agent": ("", "~/.cursor"),
}


@command("mcp", "Print the settings that connect your own agent as the boss.", more="They hold the boss token.")
def mcp(call: Call) -> None:
    call.send("GET", "/employees")  # settings that do not work are better refused here than by the agent
    url, token = f"{call.panel.url}/mcp", call.panel.token
    settings = {"mcpServers": {"jaw": {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}}}
    header = f"Authorization: Bearer {token}"
    add = shlex.join(["mcp", "add", "--scope", "user", "--transport", "http", "jaw", url, "--header", header])
    codex = f'[mcp_servers.jaw]\nurl = "{url}"\nhttp_headers = {{ Authorization = {json.dumps(f"Bearer {token}")} }}'
    call.show(
        settings,
        lambda _: paragraphs(
            "These settings hold the boss token. Keep them out of your repositories.",
            section("Claude Code:", f"claude {add}"),
            section("Gemini CLI:", f"gemini {add}"),
            section("Codex, in ~/.codex/config.toml:", codex),
            section("Others:", json.dumps(settings, indent=2)),
        ),
    )


@command("skill show", "Print the skill.")
def show(call: Call) -> None:
    text = SKILL_FILE.read_text(encoding="utf-8")
    call.show({"name": SKILL_NAME, "text": text}, lambda _: text.rstrip())


@command(
    "skill install",
    "Copy the skill into the skill folders of your agent CLIs.",
    several("--dir", "DIR", "a skills folder to use in place of those", type=path),
)
def install(call: Call) -> None:
    folders = [Path(each) for each in call.args.get("dir", ())] or _skill_folders()
    if not folders:
        raise Failure("No agent CLI was found on this machine. Install one, or name a skills folder with --dir.")
    files = [folder / SKILL_NAME / "SKILL.md" for folder in folders]
    for file in files:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(SKILL_FILE, file)
        except OSError as error:
            raise Failure(f"{file} cannot be written: {error.strerror}. Name another folder with --dir.") from None
    installed = list(map(str, files))
    call.show({"name": SKILL_NAME, "installed": installed}, lambda _: section("Installed:", "\n".join(installed)))


def _skill_folders() -> list[Path]:
    found = []
    for program, (variable, usual) in SETTINGS_FOLDERS.items():
        folder = Path(os.environ.get(variable) or usual).expanduser()
        if folder.is_dir() or shutil.which(program):
            found.append(folder / "skills")
    return found
