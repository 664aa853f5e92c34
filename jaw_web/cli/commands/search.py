"""`jaw search`."""

from __future__ import annotations

from jaw_web.cli import cards
from jaw_web.cli.call import Call
from jaw_web.cli.command import arg, command, number
from jaw_web.cli.output import table


@command(
    "search",
    "Find tasks in every team by their words.",
    arg("words", "WORDS", "a task must have all of them; #12 is the task with that id", nargs="+"),
    arg("--team", "TEAM", "only this team's tasks"),
    arg("--limit", "N", "how many to show (default 20)", type=number),
    more="It looks in titles, descriptions, definitions of done, conversations, results and changed files' names.",
)
def search(call: Call) -> None:
    call.args["q"] = " ".join(call.args.pop("words"))
    call.relay("GET", "/search", _listing)


def _listing(tasks: list[cards.Task]) -> str:
    rows = [(each["team"], each["id"], cards.state(each), _title_and_excerpt(each)) for each in tasks]
    return table(rows, "TEAM", "ID", "STATUS", "TITLE", empty="No task matches.")


def _title_and_excerpt(task: cards.Task) -> str:
    return f"{task['title']} ({task['found_in']}: {task['excerpt']})" if task["excerpt"] else task["title"]
