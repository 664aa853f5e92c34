"""What `gh issue list --json` prints."""

import re
from typing import Any

from jaw_web.phrase import Phrase
from tasks_app.backlogs.items import Backlog, Item, described, is_link, row
from tasks_app.backlogs.records import Record, record
from tasks_app.backlogs.words import PRIORITIES, is_closed, plain

TELLING_FIELDS = frozenset(
    {"number", "body", "url", "state", "labels", "assignees", "author", "closed", "comments", "milestone", "createdAt"}
)
NO_URL = Phrase("Without the field `url`, tasks cannot link to their issues. Add it to gh's `--json` list.")


def read_issues(issues: list[Any]) -> Backlog:
    backlog = Backlog("GitHub")
    for number, value in enumerate(issues, 1):
        if issue := record(backlog, row(number), value):
            backlog.items.append(_item(backlog, issue))
    return backlog


def _item(backlog: Backlog, issue: Record) -> Item:
    title, number, url = issue.text("title"), issue.text("number"), issue.text("url")
    labels = issue.texts("labels", "name")
    item = Item(
        issue.place,
        title,
        # Several repositories' issues may share a file, and so their numbers.
        key=_short(url) if is_link(url) else number,
        alias=number,
        description=described(
            issue.text("body"),
            {"Comments": "\n\n---\n\n".join(issue.texts("comments", "body"))},
            {"Labels": ", ".join(labels), "Milestone": ", ".join(issue.texts("milestone", "title"))},
        ),
        priority=max(
            (PRIORITIES[word] for word in map(_priority_word, labels) if word and word in PRIORITIES), default=0
        ),
        closed=is_closed(backlog, issue.text("state")) | (issue.text("closed") == "True"),
        source=url if is_link(url) else backlog.source_for(number, title),
        source_is_unique=is_link(url) or not number,
        parent=next(iter(_issues(issue, "parent")), ""),
        needs=_issues(issue, "blockedBy"),
        blocks=_issues(issue, "blocking"),
    )
    if not item.closed:
        issue.note_the_rest()
        if not is_link(url):
            backlog.notes.add(NO_URL)
    return item


def _issues(issue: Record, field: str) -> list[str]:
    return [_short(each) for each in issue.texts(field, "url", "number")]


def _short(url: str) -> str:
    """`owner/repo#12`, as GitHub writes it."""
    return re.sub(r"^https?://[^/]+/([^/]+/[^/]+)/issues/(\d+)$", r"\1#\2", url)


def _priority_word(label: str) -> str:
    """Of labels such as `P1`, `priority: high` and `low-priority`. A bare `major` may be about versions."""
    word = plain(label)
    return word.replace("priority", "") if re.search(r"priority|^(p\d|urgent|critical)$", word) else ""
