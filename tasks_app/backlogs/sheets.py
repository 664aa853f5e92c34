"""CSV from Vibe Kanban, Linear or Jira, or any sheet with a title column."""

import re
from collections import defaultdict

from jaw_web.phrase import Phrase
from tasks_app.backlogs.items import Backlog, Item, Unreadable, described, is_link
from tasks_app.backlogs.tables import find_table
from tasks_app.backlogs.words import CLOSED, OPEN, UNREAD_FIELDS, is_closed, plain, priority_of, words

# For each part of a task, its headings. Where a part takes one value, the first heading that has one gives it.
HEADINGS = {
    "title": "title, summary, task name, task title, issue title, task, name, subject, 제목, 요약, 작업",
    "key": "issue key, key, issue id, id, task id, identifier, number, 번호",
    "description": "description, desc, body, details, notes, 설명, 내용",
    "dod": "definition of done, dod, acceptance criteria, custom field (acceptance criteria), test strategy, 완료 조건",
    "status": "status, state, 상태",
    "category": "status category",
    "ended": "completed, completed at, done, canceled, cancelled, archived, resolved, resolution, closed at",
    "priority": "priority, 우선순위",
    "parent": "parent key, parent issue, parent, parent id, parent task, custom field (epic link), epic link",
    "needs": "depends on, dependencies, blocked by, inward issue link (blocks)",
    "blocks": "blocks, blocking, outward issue link (blocks)",
    "url": "url, issue url, link, source",
    "type": "issue type, type",
    "labels": "labels, label, tags",
    "comments": "comment, comments",
}
PARTS = {
    plain(heading): (part, rank) for part, names in HEADINGS.items() for rank, heading in enumerate(names.split(","))
}
TRACKERS = {
    "Jira": words("issue key, summary"),
    "Vibe Kanban": words("issue id, title, assignee(s)"),
    "Linear": words("id, team, title, cycle number"),
}
ENDED = re.compile(
    r"(?i)true|yes|y|x|1|100 ?%|[✓✔✅☑]\S?|.{0,20}(\d{4}|\d[-/.]\w{1,9}[-/.]\d).{0,60}"
)  # a tick, or a date
NO_TITLES = Phrase(
    "The file is neither JSON nor a sheet with a title column. Name one column Title, in a row above the tasks."
)
NUMBERED = Phrase("Priorities that are numbers are kept as they are. Here, a higher number starts first.")
KEY = re.compile(r"#?([A-Za-z]\w*-)?\d[\d.]*")


def read_sheet(text: str) -> Backlog:
    if not (table := find_table(text, _header_score)):
        raise Unreadable(NO_TITLES)
    headings = set(map(plain, table.header))
    backlog = Backlog(next((name for name, telling in TRACKERS.items() if telling <= headings), "CSV"))
    sheet = _Sheet(backlog, table.header)
    rows = list(table.rows(backlog))
    sheet.titles = {sheet.first(cells, "title") for _place, cells in rows}
    backlog.items = [sheet.item(place, cells) for place, cells in rows]
    kept = [cells for item, (_place, cells) in zip(backlog.items, rows, strict=True) if not item.closed]
    for column in sheet.unread:
        if any(cells[column] for cells in kept):
            backlog.notes.add(UNREAD_FIELDS, table.header[column][:80] or Phrase("Column %(n)s", n=column + 1))
    return backlog


def _header_score(cells: list[str]) -> int:
    parts = {PARTS[name][0] for name in map(plain, cells) if name in PARTS}
    return len(parts) + (sum(map(bool, cells)) > 1) if "title" in parts else 0


class _Sheet:
    def __init__(self, backlog: Backlog, header: list[str]) -> None:
        self.backlog = backlog
        self.titles: set[str] = set()
        self.columns: dict[str, list[int]] = defaultdict(list)  # several, since Jira repeats a column for each value
        known = sorted((PARTS[name], column) for column, name in enumerate(map(plain, header)) if name in PARTS)
        for (part, _rank), column in known:
            self.columns[part].append(column)
        if not self.columns["key"] and "#" in header:
            self.columns["key"] = [header.index("#")]
        # Beside a Title, a Name may be a person's. Beside a key, Jira has an id by which subtasks name their parent.
        for part, most in (("title", 1), ("key", 2), ("status", 1), ("priority", 1), ("url", 1)):
            del self.columns[part][most:]
        self.unread = sorted(set(range(len(header))).difference(*self.columns.values()))

    def all(self, cells: list[str], part: str) -> list[str]:
        return [cells[column] for column in self.columns[part] if cells[column]]

    def first(self, cells: list[str], part: str) -> str:
        for column in self.columns[part]:
            if cells[column]:
                return cells[column]
        return ""

    def item(self, place: str, cells: list[str]) -> Item:
        title, url = self.first(cells, "title"), self.first(cells, "url")
        key, alias, *_ = *self.all(cells, "key"), "", ""
        item = Item(place, title, key, alias, closed=self._is_closed(cells), parent=self.first(cells, "parent"))
        item.source = url if url and is_link(url) else self.backlog.source_for(key, title)
        # In a sheet of one's own, ids may be mere row numbers, and many rows may link to one page.
        item.source_is_unique = self.backlog.format in TRACKERS or not (key or item.source == url)
        item.needs, item.blocks = self._references(cells, "needs"), self._references(cells, "blocks")
        if not item.closed:
            item.priority = self._priority(self.first(cells, "priority"))
            item.dod = "\n\n".join(self.all(cells, "dod"))
            item.description = described(
                "\n\n".join(self.all(cells, "description")),
                {"Comments": "\n\n---\n\n".join(self.all(cells, "comments"))},
                {
                    "Type": ", ".join(self.all(cells, "type")),
                    "Labels": ", ".join(self.all(cells, "labels")),
                    "Reference": "" if item.source == url else url,
                },
            )
        return item

    def _is_closed(self, cells: list[str]) -> bool:
        """Teams name their own statuses, so a date of completion or Jira's category says more."""
        if (category := plain(self.first(cells, "category"))) in CLOSED or category in OPEN:
            return category in CLOSED
        has_ended = any(plain(cell) in CLOSED or ENDED.fullmatch(cell) for cell in self.all(cells, "ended"))
        return has_ended or is_closed(self.backlog, self.first(cells, "status"))

    def _priority(self, cell: str) -> int:
        if number := re.fullmatch(r"([-+]?\d{1,9})([.,]0{1,2})?", cell.replace("\N{MINUS SIGN}", "-")):
            self.backlog.notes.add(NUMBERED)
            return int(number[1])
        return priority_of(self.backlog, cell)

    def _references(self, cells: list[str], part: str) -> list[str]:
        found = []
        for cell in self.all(cells, part):
            for each in [cell] if cell in self.titles else map(str.strip, re.split(r"[,;\n]", cell)):
                are_keys = each not in self.titles and all(map(KEY.fullmatch, each.split()))
                found += each.split() if are_keys else [each]
        return found
