"""`jaw dispatch`: one request places the task, and one more waits for it."""

from __future__ import annotations

import os

from jaw_web.cli import cards
from jaw_web.cli.attaching import ATTACH, upload_attachments
from jaw_web.cli.call import Call, segment, working_folder
from jaw_web.cli.command import arg, command, flag, text
from jaw_web.cli.failure import FAILED
from jaw_web.cli.output import count, line, note, paragraphs, say, section, write_json
from jaw_web.cli.waiting import Waiter


@command(
    "dispatch",
    "Give an employee a task, wait, and print the result.",
    arg("--agent", "NAME", "the employee, or a member of the team", required=True),
    arg("--also", "NAME", "another employee, who makes a competing attempt; may be repeated", action="append"),
    arg("--task", "TEXT", "what to do", required=True, type=text),
    arg("--team", "TEAM", "default: the team of this repository and branch, else `scratch`"),
    arg("--phase", "PHASE", "plan, audit, build (the default) or check"),
    ATTACH,
    flag("--no-wait", "print the task and return at once"),
    more="It returns when the task ends or needs a person, and exits 0 only if the task is done.",
)
def dispatch(call: Call) -> int:
    no_wait = call.args.pop("no_wait", False)
    upload_attachments(call)
    order = {**call.args, "request_id": os.urandom(16).hex()}
    if call.panel.is_local:
        order["cwd"] = working_folder()
    elif "team" not in order and (origin := _origin()):
        order["origin"] = origin
    with Waiter(call, goes_on="If the task was placed, it goes on: see `jaw team board overview`.") as waiter:
        accepted = waiter.ask("POST", "/dispatch", order)
        task = accepted["task"]
        if accepted["warning"]:
            note(accepted["warning"])
        if no_wait:
            call.show(task, lambda _: f"{cards.sentence(task)}\nWait for it with: {_about(task, 'wait')}")
            return 0
        waiter.goes_on = f"Task {task['id']} goes on. Wait for it with: {_about(task, 'wait')}"
        waited = {"at_rest": False, "task": task}
        while not waited["at_rest"]:
            waiter.progress(_doing(waited["task"]))
            waited = waiter.poll(f"/teams/{segment(task['team'])}/tasks/{task['id']}/wait", brief=not call.as_json)
    task = waited["task"]
    if task["kind"] == "contest" and not call.as_json:
        task = call.decode(call.panel.ask("GET", f"/teams/{segment(task['team'])}/tasks/{task['id']}", {}))
    return _report(call, task)


def _origin() -> str:
    """A panel on another machine cannot see this folder, but may know its remote. No password is sent."""
    import re
    import subprocess  # only here, since it would slow every other start

    try:
        found = subprocess.run(["git", "remote", "get-url", "origin"], capture_output=True, text=True, check=False)
    except FileNotFoundError:
        return ""
    return re.sub(r"://[^/]*@", "://", found.stdout.strip())


def _report(call: Call, task: cards.Task) -> int:
    """The agent's answer alone goes to stdout, so that it can be piped."""
    done = task["status"] == "done"
    if call.as_json:
        write_json(task)
    else:
        say(task["result"] or (task["plan"] if task["reason"] == "approval" else ""))
    if not done:
        note(paragraphs(cards.sentence(task), cards.attempts(task), cards.next_step(task)))
    elif task["files"] and not call.as_json:
        note("\n" + _where_the_files_are(task))
    return 0 if done else FAILED


def _where_the_files_are(task: cards.Task) -> str:
    many = count(len(task["files"]), "file")
    if task["artifacts"]:
        return section(f"Task {task['id']} left {many} in {task['artifacts']}:", cards.files(task))
    changed = section(f"Task {task['id']} changed {many} on the branch {task['branch']}:", cards.files(task))
    merge = "" if task["parent"] else f"\nMerge it: {line('team', 'merge', task['team'], task['id'])}"
    return f"{changed}\nRead it:  {_about(task, 'diff')}{merge}"


def _doing(task: cards.Task) -> str:
    who = task["agent"] or task["kind"]
    return f"Task {task['id']}, {who}: {task.get('activity') or task['detail'] or cards.state(task)}"


def _about(task: cards.Task, verb: str) -> str:
    return line("team", "tasks", verb, task["team"], task["id"])
