"""A JSON object of another tool, read field by field so that every mistake is found and no field goes unnoticed."""

import json
import re
from typing import Any

from jaw_web.phrase import Phrase
from tasks_app.backlogs.items import Backlog
from tasks_app.backlogs.words import UNREAD_FIELDS

NOT_AN_OBJECT = Phrase("This should be a set of fields, each a name with its value.")


def loads(text: str) -> Any:
    value = json.loads(text, parse_float=str)  # the dependency 3.10 is not 3.1
    if re.search(r"\\u[dD][89a-fA-F]", text):  # half of an emoji, left by a tool that cut a text, cannot be stored
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


class Record:
    def __init__(self, backlog: Backlog, place: str, fields: dict[str, Any]) -> None:
        self.backlog, self.place, self.unread = backlog, place, dict(fields)

    def text(self, name: str) -> str:
        return self._text(name, self.unread.pop(name, None))

    def prose(self, name: str) -> str:
        """A text, which a model may have written as a list of points."""
        if isinstance(self.unread.get(name), list):
            return "\n".join(f"- {point}" for point in self.texts(name))
        return self.text(name)

    def entries(self, name: str) -> list[Any]:
        """A list. One value stands for a list of one, and GraphQL's `nodes` for their list."""
        value = self.unread.pop(name, None)
        if isinstance(value, dict):
            value = value.get("nodes", value)
        return value if isinstance(value, list) else [value] if value else []

    def texts(self, name: str, *inner: str) -> list[str]:
        """A list of texts, or of objects that hold one under the first of the names `inner` that they have."""
        values = (
            next((each[key] for key in inner if each.get(key)), None) if inner and isinstance(each, dict) else each
            for each in self.entries(name)
        )
        return [text for value in values if (text := self._text(name, value))]

    def note_the_rest(self) -> None:
        if rest := [name[:80] for name, value in self.unread.items() if value]:
            self.backlog.notes.add(UNREAD_FIELDS, *rest)

    def _text(self, name: str, value: Any) -> str:
        if isinstance(value, list | dict):
            self.backlog.mistakes.add(Phrase("%(field)s: This should be text or a number.", field=name), self.place)
            return ""
        return "" if value is None else str(value).strip()


def record(backlog: Backlog, place: str, value: Any) -> Record | None:
    if isinstance(value, dict):
        return Record(backlog, place, value)
    backlog.mistakes.add(NOT_AN_OBJECT, place)
    return None
