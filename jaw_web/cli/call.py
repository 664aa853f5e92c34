"""One use of a command: its arguments, its panel and its form of output."""

from __future__ import annotations

import json
import os
import re
from urllib.parse import quote

from jaw_web.cli.failure import USAGE, Failure
from jaw_web.cli.output import say, write_bytes, write_json
from jaw_web.cli.panel import Panel
from jaw_web.layouts import repository_around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Call:
    def __init__(self, args: dict[str, Any]) -> None:
        self.as_json: bool = args.pop("json", False)
        self.panel = Panel(args.pop("port", None))
        self.args = args

    def path(self, route: str) -> str:
        """The route with each `{name}` filled in from the arguments."""
        return re.sub(r"{(\w+)}", lambda match: segment(self.args[match[1]]), route)

    def send(self, method: str, route: str) -> bytes:
        """Ask the panel. The arguments that the route does not name are the request's fields."""
        fields = {name: value for name, value in self.args.items() if f"{{{name}}}" not in route}
        return self.panel.ask(method, self.path(route), fields)

    def fetch(self, method: str, route: str) -> Any:
        return self.decode(self.send(method, route))

    def relay(self, method: str, route: str, describe: Callable[[Any], str]) -> None:
        """All that most commands do: ask, and print the answer."""
        answer = self.send(method, route)
        if self.as_json and answer.startswith((b"{", b"[")):
            write_bytes(answer + b"\n")  # as it came: a long list is not worth parsing to print it again
        else:
            say(describe(self.decode(answer)))

    def show(self, value: Any, describe: Callable[[Any], str]) -> None:
        if self.as_json:
            write_json(value)
        else:
            say(describe(value))

    def decode(self, answer: bytes) -> Any:
        try:
            return json.loads(answer)
        except ValueError:
            raise Failure(f"{self.panel.url} did not answer as a panel does. Check --port and JAW_URL.") from None

    def default_to_this_repository(self) -> None:
        """Settle `--repo` and `--no-repo`. With neither, the repository is the one that the call is made in."""
        if self.args.pop("no_repo", False):
            if "repo" in self.args:
                raise Failure("--repo and --no-repo contradict each other. Give one of them.", USAGE)
        elif "repo" not in self.args and self.panel.is_local and repository_around(folder := working_folder()):
            self.args["repo"] = folder  # not the repository's top, since a team works in the folder that it is made in


def segment(value: object) -> str:
    """A name as one step of a URL. The server decodes %2F before routing, so a slash would reach another route."""
    name = str(value)
    if "/" in name or not name.strip(". "):
        raise Failure(f"“{name}” is not a name: one has no slash, and is not empty. Check the arguments.")
    return quote(name, safe="", errors="replace")


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise Failure("The current folder no longer exists. Change to one that does.") from None
