"""Declaring a command, and reading its arguments. An argument's `dest` is its field in the API."""

from __future__ import annotations

import argparse
import os
import sys

from jaw_web.cli.failure import USAGE, Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from jaw_web.cli.call import Call

    Argument = tuple[str, dict[str, Any]]
    Run = Callable[[Call], int | None]

COMMANDS: dict[str, Command] = {}
SYNONYMS = {"--owner": "--agent"}  # as a template names a task's member


def command(name: str, summary: str, *arguments: Argument, more: str = "") -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        COMMANDS[name] = Command(name, summary, arguments, more, run)
        return run

    return register


def arg(name: str, metavar: str, about: str, **settings: Any) -> Argument:
    return name, {"metavar": metavar, "help": about, **settings}


def flag(name: str, about: str) -> Argument:
    return name, {"action": "store_true", "help": about}


def switch(name: str, about: str) -> Argument:
    """A flag that has a `--no-` form too."""
    return name, {"action": argparse.BooleanOptionalAction, "help": about}


def several(name: str, metavar: str, about: str, **settings: Any) -> Argument:
    """An option that may be repeated. Given once with an empty value, it stands for an empty list."""
    return arg(name, metavar, f"{about} (repeatable)", action=_AppendUnlessEmpty, **settings)


def text(value: str) -> str:
    if value != "-":
        return value
    if sys.stdin is None or sys.stdin.closed:
        raise Failure("Only one text can come from stdin. Give the others as arguments.", USAGE)
    with sys.stdin:
        return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")


def path(value: str) -> str:
    """The panel runs in another folder, so it must be told the whole path."""
    return value and os.path.abspath(os.path.expanduser(value))


def number(value: str) -> int:
    digits = value.strip().removeprefix("#")
    if not digits.isdecimal():
        raise argparse.ArgumentTypeError(f"“{value}” is not a number, such as 12")
    return int(digits)


def numbers(value: str) -> list[int]:
    return [number(each) for each in value.replace(",", " ").split()]


def seconds(value: str) -> float:
    if not 0 <= float(value) < float("inf"):
        raise ValueError
    return float(value)


def _port(value: str) -> int:
    if not 0 < number(value) < 65536:
        raise argparse.ArgumentTypeError("a port is between 1 and 65535")
    return number(value)


TEAM = arg("team", "TEAM", "the team's name")
TASK = arg("id", "ID", "the task's number", type=number)
EVERYWHERE = (flag("--json", "print one JSON value"), arg("--port", "N", "the panel's port", type=_port))


class Command:
    def __init__(self, name: str, summary: str, arguments: tuple[Argument, ...], more: str, run: Run) -> None:
        self.name, self.summary, self.arguments, self.more, self.run = name, summary, arguments, more, run

    def parse(self, argv: list[str]) -> dict[str, Any]:
        """The arguments that were given. The rest are left to the panel's defaults."""
        parser = _Parser(
            prog=f"jaw {self.name}",
            description=self.summary,
            epilog=self.more,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
            # Without a width, argparse imports shutil to measure the terminal, at every call.
            formatter_class=lambda prog: argparse.HelpFormatter(prog, width=100, max_help_position=34),
        )
        valued = set()
        for name, settings in (*self.arguments, *EVERYWHERE):
            action = parser.add_argument(name, **settings)
            if action.option_strings and action.nargs != 0:
                valued.add(name)
        return vars(parser.parse_args(_unambiguous(argv, valued, parser)))


def _unambiguous(argv: list[str], valued: set[str], parser: _Parser) -> list[str]:
    """The line as `--option=value ... -- positional ...`, in which argparse takes no text for an option."""
    options: list[str] = []
    positionals: list[str] = []
    words = iter(argv)
    for word in words:
        name = word.partition("=")[0]
        if SYNONYMS.get(name) in valued:
            name, word = SYNONYMS[name], word.replace(name, SYNONYMS[name], 1)
        if word == "--":
            positionals += words
        elif word in valued:
            value = next(words, None)
            if value is None or value in valued or value == "--json":
                parser.error(f"{word} needs a value")
            options.append(f"{word}={value}")
        elif word == "-h" or name in valued or (word[:2] == "--" and word[2:3].isalpha() and len(word.split()) == 1):
            options.append(word)
        else:
            positionals.append(word)
    return [*options, "--", *positionals] if positionals else options


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Failure(f"{self.format_usage()}{self.prog}: {message.replace('arguments: -- ', 'arguments: ')}", USAGE)


class _AppendUnlessEmpty(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, [*getattr(namespace, self.dest, ()), *([values] if values else ())])
