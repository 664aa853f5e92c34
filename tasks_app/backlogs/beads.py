"""Beads' `issues.jsonl`: one issue on each line."""

from typing import Any

from jaw_web.phrase import Phrase
from tasks_app.backlogs.items import Backlog, Item, described, is_link, link
from tasks_app.backlogs.records import Record, loads, record
from tasks_app.backlogs.words import is_closed, priority_of

TELLING_FIELDS = frozenset({"issue_type", "_type"})
WAITS = ("blocks", "waits-for")
OTHER_LINK = Phrase("These links are of a kind that tasks do not have, and are left out")
NO_ISSUE = Phrase("These lines hold something other than an issue, and are left out")


def read_lines(text: str) -> Backlog:
    backlog = Backlog("Beads")
    for number, line in enumerate(text.split("\n"), 1):  # not `splitlines`: JSON may hold U+2028 as it is
        if not line.strip():
            continue
        place = Phrase("Line %(line)s", line=number)
        try:
            value = loads(line)
        except (ValueError, RecursionError):
            backlog.mistakes.add(Phrase("This is not valid JSON."), place)
        else:
            add_issue(backlog, place, value)
    return backlog


def add_issue(backlog: Backlog, place: str, value: Any) -> None:
    if not (issue := record(backlog, place, value)):
        return
    if issue.text("_type") not in ("", "issue"):
        backlog.notes.add(NO_ISSUE, place)
        return
    key, title = issue.text("id"), issue.text("title")
    item = Item(place, title, key, source=backlog.source_for(key, title), source_is_unique=not key.isdigit())
    item.closed, item.parent = is_closed(backlog, issue.text("status")), issue.text("parent")
    backlog.items.append(item)
    _read_links(issue, item)
    if item.closed:
        return
    # Not the source: several beads may refer to one issue, and the reference may be added later.
    reference, priority = issue.text("external_ref"), issue.text("priority").removesuffix(".0")
    item.priority = priority_of(backlog, f"P{priority}" if priority.isdigit() else priority)
    item.dod = issue.prose("acceptance_criteria")
    item.description = described(
        issue.prose("description"),
        {
            "Design": issue.prose("design"),
            "Notes": issue.prose("notes"),
            "Comments": "\n\n---\n\n".join(issue.texts("comments", "text")),
        },
        {
            "Type": issue.text("issue_type"),
            "Labels": ", ".join(issue.texts("labels")),
            "Reference": f"<{reference}>" if is_link(reference) else reference,
        },
    )
    issue.note_the_rest()


def _read_links(issue: Record, item: Item) -> None:
    for value in issue.entries("dependencies"):
        if not (each := record(issue.backlog, issue.place, value)):
            continue
        other, kind = each.text("depends_on_id"), each.text("type") or "blocks"
        if kind in WAITS:
            item.needs.append(other)
        elif kind == "parent-child" and item.parent in ("", other):
            item.parent = other
        elif not item.closed:
            issue.backlog.notes.add(OTHER_LINK, link(item.name, f"{other} ({kind})"))
