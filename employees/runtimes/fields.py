"""Reading JSON whose shape is the CLI's to change: a missing or mistyped field is an empty one."""

from __future__ import annotations

import json
import re
from typing import Any

LARGEST_NUMBER = 10**12  # no real count, cost or time is larger, and sums of these fit a database column
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Drop what databases and UTF-8 refuse: NULs and lone surrogates."""
    return UNSTORABLE.sub("", text)


class Fields:
    def __init__(self, value: Any = None) -> None:
        self.value = value

    @classmethod
    def loads(cls, text: str) -> Fields:
        try:
            return cls(json.loads(text))
        except (ValueError, RecursionError):
            return cls()

    def __getitem__(self, key: str) -> Fields:
        return Fields(self.mapping.get(key))

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def mapping(self) -> dict[str, Any]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def each(self) -> list[Fields]:
        return [Fields(item) for item in self.value] if isinstance(self.value, list) else []

    @property
    def text(self) -> str:
        return storable(self.value) if isinstance(self.value, str) else ""

    @property
    def number(self) -> float | None:
        is_number = isinstance(self.value, int | float) and 0 <= self.value <= LARGEST_NUMBER
        return float(self.value) if is_number else None

    @property
    def count(self) -> int:
        return int(self.number or 0)

    @property
    def prose(self) -> str:
        """The text of a string, a content block or a list of blocks."""
        parts = (block.text or block["text"].text for block in self.each or [self])
        return "\n".join(part for part in parts if part)

    @property
    def pretty(self) -> str:
        if not self or isinstance(self.value, str):
            return self.text
        try:
            return storable(json.dumps(self.value, ensure_ascii=False, indent=2))
        except RecursionError:
            return ""
