"""`jaw employee` and `jaw runtime`."""

from __future__ import annotations

from jaw_web.cli.call import Call
from jaw_web.cli.command import arg, command, path, several, switch, text
from jaw_web.cli.output import fields, paragraphs, section, table
from jaw_web.cli.rosters import runs_on

NAME = arg("name", "NAME", "the employee's name")
PROFILE = (
    arg("--runtime", "RUNTIME", "the CLI it runs on: see `jaw runtime list`"),
    arg("--model", "MODEL", "`default` leaves the choice to the CLI"),
    arg("--effort", "EFFORT", "the reasoning effort"),
    arg("--role", "ROLE", "its specialty, such as frontend, which picks the role's skill"),
    arg("--instructions", "TEXT", "added to each of its prompts", type=text),
    several("--skill", "SKILL", "a skill to add to its prompts", dest="skills"),
    arg("--command", "'PROGRAM ARGS'", "the program of the runtimes `command` and `acp`", type=text),
    arg("--access", "ACCESS", "read-only, workspace (the default) or full"),
    several("--writable", "DIR", "another folder that it may write", type=path),
    several("--env", "NAME", "a secret-looking variable that it may inherit"),
    switch("--own-tools", "give it your own MCP servers and hooks"),
    arg("--fallback", "EMPLOYEE", "who carries on when its quota runs out"),
    arg("--timeout", "SECONDS", "how long one run may take", type=int),
    arg("--silence", "SECONDS", "how long a run may print nothing", type=int),
)


@command("employee list", "List the employees.")
def list_employees(call: Call) -> None:
    call.relay("GET", "/employees", _roster)


@command("employee help", "List the employees, and what can be done with them.")
def help_with_employees(call: Call) -> None:
    from jaw_web.cli.help import overview

    call.relay("GET", "/employees", lambda employees: paragraphs(_roster(employees), overview("employee")))


@command("employee show", "Show one employee.", NAME)
def show(call: Call) -> None:
    call.relay("GET", "/employees/{name}", _whole)


@command("employee add", "Add an employee.", NAME, *PROFILE)
def add(call: Call) -> None:
    call.relay("POST", "/employees", lambda employee: f"Added {_in_short(employee)}.")


@command(
    "employee edit",
    "Change an employee.",
    NAME,
    arg("--rename", "NAME", "its new name"),
    *PROFILE,
    more="A repeatable option replaces the whole list; an empty value ('') clears it, or a text.",
)
def edit(call: Call) -> None:
    call.args["employee"] = call.args.pop("name")
    if "rename" in call.args:
        call.args["name"] = call.args.pop("rename")
    call.relay("PATCH", "/employees/{employee}", lambda employee: f"Changed {_in_short(employee)}.")


@command("employee remove", "Remove an employee. Its runs stay on record.", NAME)
def remove(call: Call) -> None:
    call.relay("DELETE", "/employees/{name}", lambda employee: f"Removed {employee['name']}.")


@command("employee reset", "Restore the default employees, and leave your own alone.")
def reset(call: Call) -> None:
    call.relay("POST", "/roster/reset", _roster)


@command(
    "employee prompt",
    "Print the prompt that an employee's tasks start with.",
    NAME,
    arg("--phase", "PHASE", "plan, audit, build (the default) or check"),
)
def prompt(call: Call) -> None:
    call.relay("GET", "/employees/{name}/prompt", lambda parts: paragraphs(*(each["text"] for each in parts)))


@command("runtime list", "List the runtimes, and which are installed where the panel runs.")
def list_runtimes(call: Call) -> None:
    call.relay("GET", "/runtimes", _runtimes)


def _roster(employees: list[dict]) -> str:
    columns = ("name", "runtime", "model", "effort", "access", "role")
    rows = [[each[column] or None for column in columns] for each in employees]
    return table(rows, *map(str.upper, columns), empty="No employees. `jaw employee reset` restores the defaults.")


def _in_short(employee: dict) -> str:
    return f"{employee['name']} ({runs_on(employee)}, {employee['access']} access)"


def _whole(employee: dict) -> str:
    instructions = employee.pop("instructions", "")
    return paragraphs(fields(employee), section("Instructions", instructions))


def _runtimes(runtimes: list[dict]) -> str:
    rows = [
        (
            each["name"],
            each["binary"] or None,
            "yes" if each["installed"] else "no",
            each["default_model"],
            each["default_effort"] or None,
            "the real CLI" if each["tested"] else "documented output only",
        )
        for each in runtimes
    ]
    return table(rows, "NAME", "BINARY", "INSTALLED", "MODEL", "EFFORT", "TESTED AGAINST", fit=False)
