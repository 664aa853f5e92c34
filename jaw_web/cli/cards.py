"""How tasks read in a terminal."""

from __future__ import annotations

from jaw_web.cli.output import count, fields, line, paragraphs, section, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Task = dict[str, Any]

FILES_LISTED = 20


def hold_up(task: Task) -> str | None:
    return task["reason"] or (task["stage"] if task["status"] == "review" else None)


def state(task: Task) -> str:
    why = hold_up(task)
    return f"{task['status']} ({why})" if why else task["status"]


def sentence(task: Task) -> str:
    with_whom = f", {task['agent']}" if task["agent"] else ""
    return f"Task {task['id']} [{state(task)}{with_whom}] {task['title']}" + (
        f"\n{task['detail']}" if task["detail"] else ""
    )


def listing(tasks: list[Task]) -> str:
    rows = [(each["id"], state(each), each["priority"], each["agent"], each["title"]) for each in tasks]
    return table(rows, "ID", "STATUS", "PRIORITY", "AGENT", "TITLE", empty="No tasks.")


def results(tasks: list[Task]) -> str:
    return paragraphs(*(section(sentence(each), each["result"]) or sentence(each) for each in tasks)) or "No tasks."


def whole(task: Task) -> str:
    facts = {
        "status": state(task),
        "why": task["detail"],
        "agent": task["agent"],
        "priority": task["priority"],
        "depends on": task["depends_on"],
        "parent": task["parent"],
        "subtasks": task["subtasks"],
        "attempt at": task["attempt_at"],
        "branch": task["branch"],
        "commit": task["commit"],
        "merged as": task["merged_commit"],
        "delivered to": task["delivery"] and task["delivery"]["branch"],
        "pull request": _pull_request(task),
        "verdict": task["verdict"],
        "artifacts": task["artifacts"],
        "runs": task["runs"],
    }
    return paragraphs(
        f"Task {task['id']}: {task['title']}\n{fields(facts)}",
        section("Description", task["description"]),
        section("Definition of done", task["dod"]),
        section("Plan", task["plan"]),
        section("Notes", "\n".join(map(_note, task["notes"]))),
        section("Result", task["result"]),
        section("Commit message", task["message"] if task["files"] else ""),
        section("Files", files(task)),
        section("Attachments", "\n".join(each["name"] for each in task["attachments"])),
        section("Evidence", table([(each["name"], each["left_out"] or "") for each in task["evidence"]])),
        section("Gates", gates(task["gates"])),
        section("Attempts", attempts(task)),
        next_step(task),
    )


def gates(results: list[dict[str, Any]]) -> str:
    """A row for each. A text of several lines stands below its row. The output of a check that passed is left out."""
    rows = [(each["gate"], each["outcome"], each["commit"][:10], each["by"]) for each in results]
    texts = ["" if (each["gate"], each["outcome"]) == ("checks", "pass") else each["text"].strip() for each in results]
    return "\n".join(
        section(row, text) if "\n" in text else f"{row}  {text}".rstrip()
        for row, text in zip(table(rows, fit=False).splitlines(), texts, strict=True)
    )


def _pull_request(task: Task) -> str | None:
    if not (pull := task.get("pull_request")):
        return task["delivery"] and task["delivery"]["url"]
    return (
        f"{pull['url']} ({', '.join(filter(None, (pull['state'], pull['ci'] and 'CI ' + pull['ci'], pull['review'])))})"
    )


def attempts(task: Task) -> str:
    rows = [
        (
            each["id"],
            each["agent"],
            each["state"],
            ", ".join(f"{gate} {outcome}" for gate, outcome in each["gates"].items()),
            f"{count(len(each['files']), 'file')} +{each['added']} -{each['removed']}",
            f"{each['seconds']:.0f} s",
            f"{each['tokens']:,}" + ("" if each["cost_usd"] is None else f" (${each['cost_usd']:.2f})"),
            each["detail"],
        )
        for each in task.get("attempts", ())
    ]
    return table(rows, "ID", "AGENT", "STATE", "GATES", "CHANGE", "TIME", "TOKENS", "WHY") if rows else ""


def _note(note: dict[str, Any]) -> str:
    heard = f", heard {note['heard_at']}" if note["heard_at"] and note["kind"] in ("reply", "comment") else ""
    return f"{note['by']} ({note['kind']}{heard}): {note['text']}"


def files(task: Task) -> str:
    more = len(task["files"]) - FILES_LISTED
    return "\n".join([*task["files"][:FILES_LISTED], *([f"and {more:,} more"] if more > 0 else [])])


def next_step(task: Task) -> str:
    def do(verb: str) -> str:
        return line("team", "tasks", verb, task["team"], task["id"])

    if task["reason"] == "question":
        return f"Answer with: {do('reply')} TEXT"
    if task["reason"] in ("pick", "attempts"):
        read = line("team", "tasks", "diff", task["team"])
        return f"Read one with: {read} ID\nPick with:     {do('pick')} --agent NAME"
    if task["reason"] == "access":
        return f"Allow it with: {do('allow')}\nOr refuse it: {do('deny')}"
    if task["reason"] == "approval":
        shown = f" --commit {task['version'][:10]}" if task["version"] else ""
        return f"Approve with: {do('approve')}{shown}\nOr send it back: {do('reject')} --reason TEXT"
    return f"Try again with: {do('retry')}" if task["status"] == "failed" else ""
