"""A run's events as a person reads them, in numbered pages.

A page always covers the same events, and an entry belongs to the page on which it starts. So a browser
can fetch any page again, in any order, and never shows an entry twice.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from employees.models import Run, RunEvent
from employees.runs.queries import events_of
from employees.runtimes.base import Kind
from employees.runtimes.fields import storable
from employees.runtimes.last_line import split_marker

PAGE_EVENTS = 25  # a browser fetches the last page of a live run up to ten times a second
MOST_PAGES = 8  # in one answer
RESULT_REACH = 20  # a tool's result joins its call if it comes within this many events
MESSAGE_EVENTS = 1000  # a message that streams on for ever is broken at multiples of this
MOST_ARGUMENTS = 12
GIST_CHARACTERS = 200
MARKDOWN_PER_PAGE = 60_000  # characters; past them a flood of output is shown in excerpts
OWN_TOOL = re.compile(r"(?:mcp_+)?jaw[._-]+(\w+)")  # each CLI has its own way to prefix the panel's tools
TOOL_ICONS = {
    "list-checks": ("todo", "plan"),
    "terminal": ("bash", "shell", "command", "exec"),
    "pencil": ("edit", "write", "patch", "create", "replace"),
    "globe": ("web", "fetch"),
    "search": ("search", "grep", "glob", "list"),
    "file-text": ("read", "view"),
}


def tool_name(tool: str) -> str:
    own = OWN_TOOL.fullmatch(tool)
    return own[1].replace("_", " ").capitalize() if own else tool


@dataclass
class Entry:
    """A whole message, a tool call with its result, or any other event by itself."""

    events: list[RunEvent]
    result: RunEvent | None = None
    is_formatted: bool = False  # as Markdown, or as a log if the run is no agent's

    @property
    def first(self) -> RunEvent:
        return self.events[0]

    @property
    def reach(self) -> int:
        """The number of the last event that could still become a part of it."""
        if self.first.kind == Kind.TOOL_CALL and self.result is None:
            return self.first.number + RESULT_REACH
        return self.events[-1].number + 1

    @cached_property
    def text(self) -> str:
        return "".join(event.text for event in self.events)

    @property
    def message(self) -> tuple[str, str, str]:
        return split_marker(self.text)

    @property
    def tool_name(self) -> str:
        return tool_name(self.first.tool)

    @property
    def tool_icon(self) -> str:
        tool = self.first.tool.lower()
        if OWN_TOOL.fullmatch(tool):
            return "users"
        return next((icon for icon, words in TOOL_ICONS.items() if any(word in tool for word in words)), "wrench")

    @property
    def gist(self) -> str:
        """What a tool call is about. Where its runtime cannot tell, that is its arguments."""
        if self.first.text != self.first.tool:
            return self.first.text
        plain = (text for _name, text in self.arguments if not text.startswith(("[", "{")))
        return " · ".join(plain)[:GIST_CHARACTERS]

    @cached_property
    def arguments(self) -> list[tuple[str, str]]:
        """A tool call's input by name, where it is a JSON object or a list of them."""
        try:
            given = json.loads(self.first.detail)
        except (ValueError, RecursionError):
            return []
        objects = given if isinstance(given, list) else [given]
        if not all(isinstance(each, dict) for each in objects) or sum(map(len, objects)) > MOST_ARGUMENTS:
            return []
        return [
            (storable(name), storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
            for each in objects
            for name, value in each.items()
        ]


@dataclass
class Page:
    number: int
    entries: list[Entry] = field(default_factory=list)
    settled: bool = False  # no later event can change it


def last_page(run: Run) -> int:
    return _page_of(max(run.event_count, 1))


def read_pages(run: Run, first: int, last: int) -> list[Page]:
    first = max(first, 0)
    last = min(last, last_page(run), first + MOST_PAGES - 1)
    if first > last:
        return []
    pages = {number: Page(number) for number in range(first, last + 1)}
    for entry in _entries(_events_around(run, first * PAGE_EVENTS, (last + 1) * PAGE_EVENTS)):
        if page := pages.get(_page_of(entry.first.number)):
            page.entries.append(entry)
    for page in pages.values():
        reach = max([(page.number + 1) * PAGE_EVENTS, *(entry.reach for entry in page.entries)])
        page.settled = not run.is_running or run.event_count >= reach
        room = MARKDOWN_PER_PAGE
        for entry in page.entries:
            if entry.first.kind == Kind.TEXT and len(entry.text) <= room:
                entry.is_formatted = True
                room -= len(entry.text)
    return list(pages.values())


def _page_of(event_number: int) -> int:
    return (event_number - 1) // PAGE_EVENTS


def _events_around(run: Run, start: int, stop: int) -> list[RunEvent]:
    """Events `start + 1` to `stop`, with the neighbours that may belong to the same entries."""
    after = max(0, start - RESULT_REACH)
    events = events_of(run, after=after, limit=stop + RESULT_REACH - after)
    beyond = [event for event in events if event.number > stop]
    if len(beyond) == RESULT_REACH and all(event.continues for event in beyond):
        events += events_of(run, after=beyond[-1].number, limit=MESSAGE_EVENTS)
    return events


def _entries(events: list[RunEvent]) -> Iterator[Entry]:
    entries: list[Entry] = []
    calls: dict[str, Entry] = {}
    for event in events:
        call = calls.pop(event.call_id, None) if event.kind == Kind.TOOL_RESULT else None
        if call and event.number - call.first.number <= RESULT_REACH:
            call.result = event
        elif entries and _goes_on(entries[-1], event):
            entries[-1].events.append(event)
        else:
            entries.append(Entry([event]))
            if event.kind == Kind.TOOL_CALL:
                calls[event.call_id] = entries[-1]
    # The run's heading has its usage.
    return (entry for entry in entries if entry.first.kind != Kind.USAGE)


def _goes_on(entry: Entry, event: RunEvent) -> bool:
    previous = entry.events[-1]
    adjacent = previous.kind == event.kind and previous.number == event.number - 1
    return event.continues and adjacent and previous.number % MESSAGE_EVENTS != 0
