"""Which commands there are, and which module to load for each."""

from jaw_web.cli.command import COMMANDS, Command

# These work on the data folder itself, so jaw_web.server runs them.
SERVER_COMMANDS = {
    "serve": "Start the panel.",
    "worker": "Run agents on this machine for a cluster.",
    "user": "Manage who logs in with a password.",
    "backup": "Copy the database.",
    "restore": "Restore a backup.",
}

# By the first words of a command, in the order of `jaw --help`.
MODULES = {
    "open": "panel",
    "dispatch": "dispatch",
    "search": "search",
    "employee": "employees",
    "team": "teams",
    "team tasks": "tasks",
    "team tasks download": "files",
    "team tasks open": "takeover",
    "team tasks hand-back": "takeover",
    "team tasks drop-edits": "takeover",
    "team tasks preview": "previews",
    "team inbox": "inbox",
    "team schedule": "schedules",
    "team board": "board",
    "team pr": "pull_requests",
    "team workspace": "workspace",
    "team lifecycle": "teams",
    "upload": "files",
    "run": "runs",
    "template": "templates",
    "runtime": "employees",
    "doctor": "panel",
    "demo": "panel",
    "mcp": "boss",
    "skill": "boss",
}
GROUPS = {
    "": "Run a staff of AI coding CLIs.",
    "employee": "Add, edit and list employees.",
    "team": "Teams: members, tasks, messages and merging.",
    "team tasks": "A team's tasks.",
    "team inbox": "Messages between the owner and the members.",
    "team schedule": "Tasks that recur.",
    "team board": "Watch a team from the terminal.",
    "team pr": "The pull requests that deliveries opened.",
    "team workspace": "A member's worktree.",
    "team lifecycle": "Shut a team down, or remove it.",
    "run": "Launches of agents, and their transcripts.",
    "template": "Ready-made teams.",
    "runtime": "The agent CLIs that employees run on.",
    "skill": "The skill that teaches your own agent to lead a team.",
}


def split(argv: list[str]) -> tuple[str, list[str]]:
    """The words that name a command or a group, and everything else. `--json` and `--port` may come between them."""
    words: list[str] = []
    everywhere: list[str] = []
    rest = list(argv)
    while rest and " ".join(words) in GROUPS:
        if rest[0] == "--json" or rest[0].startswith("--port=") or everywhere[-1:] == ["--port"] or rest[0] == "--port":
            everywhere.append(rest.pop(0))
        elif rest[0].startswith("-"):
            break
        else:
            words.append(rest.pop(0))
    return " ".join(words), [*everywhere, *rest] if words != ["user"] else [*rest, *everywhere]


def find(words: str) -> Command | None:
    module = MODULES.get(words) or MODULES.get(words.rpartition(" ")[0])
    if module:
        load(module)
    return COMMANDS.get(words)


def load(module: str) -> None:
    __import__(f"jaw_web.cli.commands.{module}")
