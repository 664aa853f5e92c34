"""`jaw team tasks`."""

from __future__ import annotations

import os
import sys
from functools import partial

from jaw_web.cli import cards
from jaw_web.cli.attaching import ATTACH, upload_attachments
from jaw_web.cli.call import Call
from jaw_web.cli.command import TASK, TEAM, arg, command, flag, numbers, seconds, several, text
from jaw_web.cli.failure import FAILED, TIMED_OUT, USAGE, Failure
from jaw_web.cli.imports import show_import
from jaw_web.cli.output import count, line, note, paragraphs, write_bytes, write_json
from jaw_web.cli.rosters import tally

ONE = "/teams/{team}/tasks/{id}"
UNDONE_EXPLAINED = 10
CALLER = arg("--agent", "NAME", "the member (inside a run, the caller by default)")
# A test holds these to the fields in tasks_app/state/task_draft.py, which would take too long to import.
FIELDS = (
    arg("--desc", "TEXT", "the description", dest="description", type=text),
    arg("--dod", "TEXT", "the definition of done, which verifiers judge by", type=text),
    arg("--priority", "N", "higher goes first (default 0)", type=int),
    arg("--depends-on", "ID,ID", "tasks that must be done first", type=numbers, action="extend"),
    arg("--agent", "NAME", "the member that is to do it"),
    flag("--backlog", "keep it from starting"),
)


@command("team tasks create", "Create a task.", TEAM, arg("title", "TITLE", "what to do", type=text), *FIELDS, ATTACH)
def create(call: Call) -> None:
    upload_attachments(call)
    call.relay("POST", "/teams/{team}/tasks", cards.sentence)


@command(
    "team tasks list",
    "List the tasks.",
    TEAM,
    arg("--status", "STATUS", "backlog, pending, blocked, in_progress, review, done, failed or cancelled"),
    arg("--agent", "NAME", "only this member's"),
)
def list_tasks(call: Call) -> None:
    call.relay("GET", "/teams/{team}/tasks", cards.listing)


@command("team tasks get", "Show a task, with its result, files and gates.", TEAM, TASK)
def get(call: Call) -> None:
    call.relay("GET", ONE, cards.whole)


@command("team tasks claim", "Take a task. Of many who try at once, one succeeds.", TEAM, TASK, CALLER)
def claim(call: Call) -> None:
    call.relay("POST", f"{ONE}/claim", cards.sentence)


@command(
    "team tasks complete",
    "Hand in a claimed task, which then goes through the gates.",
    TEAM,
    TASK,
    CALLER,
    arg("--result", "TEXT", "what was done", type=text),
    arg("--commit", "SHA", "the work, in place of a snapshot of the member's worktree"),
)
def complete(call: Call) -> None:
    call.relay("POST", f"{ONE}/complete", cards.sentence)


@command(
    "team tasks reply",
    "Answer a task's question, steer its run, or follow up on it.",
    TEAM,
    TASK,
    arg("text", "TEXT", "what to tell its author", type=text),
    ATTACH,
    arg("--agent", "NAME", "of competing attempts, the one to hear it (default: all)"),
    more="An agent at work hears it when its current step ends. "
    "A finished task goes on in the same session. Once it is merged into your branch, a linked task starts.",
)
def reply(call: Call) -> None:
    upload_attachments(call)
    call.relay("POST", f"{ONE}/reply", cards.sentence)


@command(
    "team tasks approve",
    "Approve a plan or a finished change.",
    TEAM,
    TASK,
    arg("--commit", "ID", "approve only if this is still its commit, or its plan's version; `get` shows it"),
)
def approve(call: Call) -> None:
    call.relay("POST", f"{ONE}/approve", cards.sentence)


@command(
    "team tasks reject",
    "Send a plan or a change back to its author.",
    TEAM,
    TASK,
    arg("--reason", "TEXT", "what must change", type=text, required=True),
    ATTACH,
)
def reject(call: Call) -> None:
    upload_attachments(call)
    call.relay("POST", f"{ONE}/reject", cards.sentence)


@command(
    "team tasks pick",
    "Choose among a task's competing attempts.",
    TEAM,
    TASK,
    arg("--agent", "NAME", "the member whose attempt wins", required=True),
    arg("--reason", "TEXT", "why, for the receipt", type=text),
    more="`get` sets the attempts side by side. The others end, and their branches are kept.",
)
def pick(call: Call) -> None:
    call.relay("POST", f"{ONE}/pick", cards.sentence)


@command("team tasks allow", "Add the access that a task asks for to the team, and resume the task.", TEAM, TASK)
def allow(call: Call) -> None:
    call.relay("POST", f"{ONE}/allow", cards.sentence)


@command(
    "team tasks deny",
    "Resume a task without the access that it asks for.",
    TEAM,
    TASK,
    arg("--reason", "TEXT", "what it should do instead", type=text),
)
def deny(call: Call) -> None:
    call.relay("POST", f"{ONE}/deny", cards.sentence)


@command("team tasks retry", "Try a failed, cancelled or blocked task again.", TEAM, TASK)
def retry(call: Call) -> None:
    call.relay("POST", f"{ONE}/retry", cards.sentence)


@command("team tasks cancel", "Cancel a task and stop its run. Its work stays on its branch.", TEAM, TASK)
def cancel(call: Call) -> None:
    call.relay("POST", f"{ONE}/cancel", cards.sentence)


@command(
    "team tasks bulk",
    "Start, assign or cancel many tasks at once.",
    TEAM,
    arg("action", "ACTION", "start, assign or cancel"),
    arg("ids", "ID", "the tasks", type=numbers, nargs="*", default=[]),
    arg("--status", "STATUS", "in place of ids: every task with this status, such as backlog"),
    arg("--agent", "NAME", "for assign: the member, or '' for any free worker"),
    more="A task that is refused does not hold up the others. It exits 1 if any was refused, and says why for each.",
)
def bulk(call: Call) -> int:
    call.args["ids"] = [each for given in call.args["ids"] for each in given]
    result = call.fetch("POST", "/teams/{team}/bulk")
    verb = {"start": "Started", "assign": "Assigned", "cancel": "Cancelled"}[call.args["action"]]
    call.show(result, lambda _: f"{verb} {count(len(result['accepted']), 'task')}.")
    for each in result["refused"]:
        note(f"Refused {each['id']}: {each['error']}")
    return FAILED if result["refused"] else 0


@command("team tasks revert", "Discard a task that is not merged yet, or revert one that is.", TEAM, TASK)
def revert(call: Call) -> None:
    call.relay("POST", f"{ONE}/revert", cards.sentence)


@command(
    "team tasks update",
    "Change anything about a task: the owner's override.",
    TEAM,
    TASK,
    arg("--status", "STATUS", "a forced `done` merges the task's commit, and is shown as unverified"),
    arg("--result", "TEXT", "the result", type=text),
    arg("--message", "TEXT", "the message of the commit as which it is merged or delivered", type=text),
    arg("--title", "TITLE", "the title", type=text),
    *FIELDS,
    more="An empty value ('') clears --agent or --depends-on.",
)
def update(call: Call) -> None:
    if call.args.pop("backlog", False) and call.args.setdefault("status", "backlog") != "backlog":
        raise Failure("--backlog and --status contradict each other. Give one of them.", USAGE)
    call.relay("PATCH", ONE, cards.sentence)


@command("team tasks receipt", "Print a task's receipt as Markdown.", TEAM, TASK)
def receipt(call: Call) -> None:
    task = call.fetch("GET", ONE)
    call.show({name: task[name] for name in ("id", "verdict", "gates", "receipt")}, lambda _: task["receipt"])


@command("team tasks diff", "Print a task's change as a patch.", TEAM, TASK)
def diff(call: Call) -> None:
    change = call.fetch("GET", f"{ONE}/diff")
    if call.as_json or sys.stdout.isatty():
        call.show(change, lambda _: change["patch"].rstrip("\n") or f"Task {change['id']} has changed no file.")
    else:
        write_bytes(change["patch"].encode())  # untouched, for `git apply`


@command(
    "team tasks wait",
    "Wait until nothing more can happen without a person.",
    TEAM,
    arg("ids", "ID", "the tasks to wait for (default: all)", type=numbers, nargs="*", default=[]),
    arg("--timeout", "SECONDS", "give up after this long, with exit status 124", type=seconds),
    arg("--interval", "SECONDS", "how often the progress line is renewed", type=seconds, default=1),
    more="It exits 0 if all are done, else 1.",
)
def wait(call: Call) -> int:
    from jaw_web.cli.waiting import OutOfTime, Waiter

    team, timeout = call.args["team"], call.args.get("timeout")
    ids = [each for given in call.args["ids"] for each in given]
    in_a_run = "JAW_RUN_ID" in os.environ  # a leader that has waited is not told the results again
    goes_on = f"The work goes on: see `{line('team', 'status', team)}`."
    try:
        with Waiter(call, timeout=timeout, interval=call.args["interval"], goes_on=goes_on) as waiter:
            ask = partial(waiter.poll, call.path("/teams/{team}/wait"), ids=ids)
            waiter.progress(f"Waiting for {team}")
            # The progress line needs only counts, however large the board.
            while waiter.room and waiter.time_left and not (waited := ask(listing="none"))["at_rest"]:
                waiter.progress(tally(waited["counts"]))
            while (
                not (waited := ask(listing="all" if call.as_json or in_a_run else "undone"))["at_rest"]
                and waiter.time_left
            ):
                pass
    except OutOfTime:
        raise Failure(f"Timed out after {timeout:g} s, with the panel away. {goes_on}", TIMED_OUT) from None
    undone = [task for task in waited["tasks"] if task["status"] != "done"]
    summary = "All done." if waited["all_done"] or not undone else cards.listing(undone)
    call.show(waited["tasks"], cards.results if in_a_run else lambda _: summary)
    if not waited["at_rest"]:
        raise Failure(f"Timed out after {timeout:g} s. {goes_on}", TIMED_OUT)
    if not waited["all_done"]:
        causes = [f"Task {each['id']}: {each['detail'] or cards.state(each)}" for each in undone[:UNDONE_EXPLAINED]]
        note(paragraphs(f"Not done: {count(len(undone), 'task')}.", "\n".join(causes)))
    return 0 if waited["all_done"] else FAILED


@command(
    "team tasks import",
    "Create tasks from a file or from GitHub: all of them, or none.",
    TEAM,
    arg("file", "FILE", "the file, or - for stdin", nargs="?"),
    flag("--github", "in place of a file, read the open issues of the team's repository through `gh`"),
    several("--label", "LABEL", "with --github, only issues that have this label", dest="labels"),
    flag("--dry-run", "show what would be made and what would be left out, and make nothing"),
    more="It reads what `export` writes, CSV (Jira, Linear, Vibe Kanban, or any sheet with a Title column), "
    "`gh issue list --json`, Task Master's tasks.json and Beads' issues.jsonl. "
    "Another tool's open items arrive in the backlog, and those imported before are skipped.",
)
def import_tasks(call: Call) -> None:
    if call.args.pop("github", False) == ("file" in call.args) or call.args.keys() >= {"file", "labels"}:
        raise Failure("Give either a FILE, or --github with any --label.", USAGE)
    if "file" not in call.args:
        return show_import(call, call.fetch("POST", "/teams/{team}/import/github"))
    name = call.args["file"]
    try:
        with open(0 if name == "-" else name, "rb") as file:
            data = file.read()
    except OSError as error:
        raise Failure(f"{name} cannot be read: {error.strerror}. Check the path.") from None
    path = call.path("/teams/{team}/import") + ("?dry_run=true" if call.args.get("dry_run") else "?report=true")
    return show_import(call, call.decode(call.panel.ask("POST", path, data)))


@command("team tasks export", "Print the tasks as JSON that `import` reads.", TEAM)
def export_tasks(call: Call) -> None:
    write_json(call.fetch("GET", "/teams/{team}/export"), indent=None if call.as_json else 2)
