"""What every format is read into."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from hashlib import sha256

from jaw_web.phrase import Phrase, joined


class Unreadable(Exception):
    """The file as a whole cannot be read. Its one argument is a `Phrase`."""


@dataclass(slots=True)
class Item:
    """One row or issue. `parent`, `needs` and `blocks` name other items by key, alias or title."""

    place: str  # where it stands in the file
    title: str
    key: str = ""
    alias: str = ""
    description: str = ""
    dod: str = ""
    priority: int = 0
    closed: bool = False
    source: str = ""
    source_is_unique: bool = True  # a mere number is not: another list has it too, and lists get renumbered
    parent: str = ""
    needs: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.key or self.place


class Findings:
    """Sentences, each said once with all that it applies to."""

    def __init__(self) -> None:
        self.about: dict[str, dict[str, None]] = defaultdict(dict)

    def __bool__(self) -> bool:
        return bool(self.about)

    def add(self, sentence: str, *subjects: str) -> None:
        self.about[sentence].update(dict.fromkeys(subjects))

    def listed(self) -> list[tuple[str, list[str]]]:
        return [(sentence, list(subjects)) for sentence, subjects in self.about.items()]


@dataclass
class Backlog:
    format: str
    items: list[Item] = field(default_factory=list)
    notes: Findings = field(default_factory=Findings)  # what is left out or changed
    mistakes: Findings = field(default_factory=Findings)  # any one of them refuses the file

    def source_for(self, key: str, title: str) -> str:
        """For an item without a URL. One without a key is known by its title."""
        return f"{self.format} {key or sha256(title.encode(errors='replace')).hexdigest()[:8]}"


def row(number: int) -> Phrase:
    return Phrase("Row %(row)s", row=number)


def link(waiter: str, awaited: str) -> Phrase:
    return joined(" → ", waiter, awaited if len(awaited) <= 80 else awaited[:80])


def is_link(text: str) -> bool:
    return bool(re.fullmatch(r"https?://\S+", text, re.IGNORECASE))


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def described(description: str, sections: dict[str, str], facts: dict[str, str]) -> str:
    """A description, followed by what a task has no field for. Agents read it, so the headings are English."""
    parts = [description, *(f"## {heading}\n\n{text}" for heading, text in sections.items() if text)]
    parts.append("\n".join(f"- {name}: {value}" for name, value in facts.items() if value))
    return "\n\n".join(filter(None, parts))
