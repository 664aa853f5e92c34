"""`jaw team tasks preview`."""

from __future__ import annotations

from jaw_web.cli.call import Call
from jaw_web.cli.command import TASK, TEAM, arg, command, flag
from jaw_web.cli.failure import Failure
from jaw_web.cli.output import line, paragraphs
from jaw_web.cli.waiting import Waiter

ROUTE = "/teams/{team}/tasks/{id}/preview"


@command(
    "team tasks preview",
    "Serve a task's commit, and print its address once it answers.",
    TEAM,
    TASK,
    arg("--agent", "NAME", "of competing attempts, the one to preview"),
    flag("--stop", "stop the preview instead"),
    more="It runs the team's --preview command, follows new commits, and stops when the task ends or nobody uses it.",
)
def preview(call: Call) -> None:
    if call.args.pop("stop", False):
        call.relay("POST", f"{ROUTE}/stop", lambda stopped: f"The preview of task {stopped['task']} is stopped.")
        return
    call.args["timeout"] = 0
    found = call.fetch("POST", ROUTE)
    call.args["id"] = found["task"]
    stopping = line("team", "tasks", "preview", call.args["team"], found["task"], "--stop")
    with Waiter(call, goes_on=f"The preview goes on starting. To stop it: `{stopping}`.") as waiter:
        while found["state"] == "starting":
            waiter.progress(found["detail"])
            found = waiter.poll(call.path(ROUTE))
    if call.as_json or found["state"] == "ready":
        call.show(found, lambda _: found["url"])
    if found["state"] != "ready":
        raise Failure(paragraphs(f"The preview has {found['state']}. {found['detail']}".strip(), found["output"]))
