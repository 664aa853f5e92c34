"""What `jaw` says to a line that names no whole command."""

import difflib

from jaw_web.cli import catalog
from jaw_web.cli.command import COMMANDS
from jaw_web.cli.failure import USAGE, Failure
from jaw_web.cli.output import say, table, write_json

FIRST_STEPS = """
To begin:
  jaw serve
  jaw dispatch --agent Frontend --task "Implement the login page"

Every command takes --json, --port N and --help. A text of - is read from stdin.
Exit status: 0 success, 1 refused or failed, 2 usage, 3 no panel, 124 timed out."""


def explain(words: str, rest: list[str]) -> int:
    group, _, last = words.rpartition(" ")
    if not words and "--version" in rest:
        from importlib.metadata import version

        number = version("jaw-web")
        write_json({"version": number}) if "--json" in rest else say(f"jaw {number}")
    elif words not in catalog.GROUPS:
        near = difflib.get_close_matches(last, _choices(group), n=1)
        guess = f" Did you mean `{_line(group, near[0])}`?" if near else ""
        raise Failure(f"There is no command `{_line(words)}`.{guess} `{_line(group, '--help')}` lists them.", USAGE)
    elif "--help" in rest or "-h" in rest:
        say(overview(words))
    else:
        raise Failure(overview(words), USAGE)
    return 0


def overview(group: str) -> str:
    listing = table([("", name, about) for name, about in _choices(group).items()], fit=False)
    ending = f"\n`{_line(group, 'COMMAND --help')}` explains one." if group else FIRST_STEPS
    return f"usage: {_line(group, 'COMMAND ...')}\n\n{catalog.GROUPS[group]}\n\n{listing}\n{ending}"


def _choices(group: str) -> dict[str, str]:
    for module in catalog.MODULES.values():
        catalog.load(module)
    about = {**catalog.GROUPS, **catalog.SERVER_COMMANDS, **{name: each.summary for name, each in COMMANDS.items()}}
    names = ("serve", *catalog.MODULES, *about) if not group else (*COMMANDS, *catalog.GROUPS)
    return {name.rpartition(" ")[2]: about[name] for name in names if name and name.rpartition(" ")[0] == group}


def _line(*words: str) -> str:
    return " ".join(filter(None, ("jaw", *words)))
