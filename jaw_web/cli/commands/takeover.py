"""`jaw team tasks open`, `hand-back` and `drop-edits`."""

from __future__ import annotations

import os
import shlex
import sys

from jaw_web.cli import cards
from jaw_web.cli.call import Call
from jaw_web.cli.command import TASK, TEAM, arg, command, flag
from jaw_web.cli.failure import USAGE, Failure
from jaw_web.cli.output import note

ONE = "/teams/{team}/tasks/{id}"


@command(
    "team tasks open",
    "Take a task over, and print a folder with its files to edit.",
    TEAM,
    TASK,
    arg("--agent", "NAME", "for a contest: whose attempt to open"),
    flag("--resume", "continue the agent's session there, in this terminal"),
    more="Nothing runs on the task until you hand it back, approve it or merge it. Each of those takes your edits.",
)
def open_task(call: Call) -> None:
    starts_cli = call.args.get("resume") and not call.as_json
    if starts_cli and not (call.panel.is_local and os.isatty(0)):
        raise Failure("--resume needs a terminal on the panel's machine. With --json, it prints the command.", USAGE)
    opened = call.fetch("POST", f"{ONE}/open")
    call.show(opened, lambda _: opened["path"])  # alone on stdout, for `cd "$(…)"`
    if call.as_json:
        return
    if opened["setup"]:
        note(f"The team's set-up has not run there: {opened['setup']}")
    hand_back = shlex.join(["jaw", "team", "tasks", "hand-back", opened["team"], str(opened["id"])])
    note(f"Task {opened['id']} is yours. When you are done: {hand_back}")
    if starts_cli:
        _become(opened["resume"]["argv"], opened["resume"]["env"], opened["path"])


@command(
    "team tasks hand-back",
    "Make your edits part of a task that you opened, and let it go on.",
    TEAM,
    TASK,
    flag("--finished", "send it to its gates, though its author had not finished"),
)
def hand_back(call: Call) -> None:
    call.relay("POST", f"{ONE}/hand-back", cards.sentence)


@command("team tasks drop-edits", "Move your edits to the trash, and let the task go on without them.", TEAM, TASK)
def drop_edits(call: Call) -> None:
    call.relay(
        "POST",
        f"{ONE}/drop-edits",
        lambda task: "\n".join([cards.sentence(task), *(f"Your edits are in {each}" for each in task["trash"])]),
    )


def _become(argv: list[str], env: dict[str, str], folder: str) -> None:
    import shutil

    # Found before changing folder, since a relative entry of PATH would then lead to the agent's files.
    if not (program := shutil.which(argv[0])):
        raise Failure(f"{argv[0]} is not on this terminal's PATH. The task stays open.")
    program = os.path.abspath(program)
    sys.stdout.flush()
    try:
        os.chdir(folder)
        os.execve(program, argv, os.environ | env | {"PWD": folder})
    except OSError as error:
        raise Failure(f"{argv[0]} could not start in {folder}: {error.strerror}. The task stays open.") from None
