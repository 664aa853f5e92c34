"""A comment quotes its line. So the author finds it, and the diff shows it there, wherever later commits move it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tasks_app.models import Note
from tasks_app.workspaces.diff_rows import Row, legible

QUOTED_CHARACTERS = 200
QUOTE = re.compile(r"\n\n```diff\n([-+ ])(.*)\n```\Z")


@dataclass
class Comment:
    note: Note
    text: str
    code: str | None = None  # its line, as it then read
    on_removed: bool = False
    row: int | None = None  # its place among the rows of the diff
    outdated: bool = False  # no line reads like that any more

    @classmethod
    def of(cls, note: Note) -> "Comment":
        quote = QUOTE.search(note.text)
        return cls(note, note.text[: quote.start()], quote[2], quote[1] == "-") if quote else cls(note, note.text)


def with_quote(text: str, signed_line: str) -> str:
    """`signed_line` starts with its sign in the diff."""
    line = signed_line.partition("\n")[0][: 1 + QUOTED_CHARACTERS]
    return f"{text}\n\n```diff\n{line}\n```" if line.startswith(("+", "-", " ")) else text


def place(notes: Iterable[Note], rows: Iterable[Row]) -> list[Comment]:
    """Each goes to the nearest line that reads as it quotes, else to the line that now has its number."""
    comments = [Comment.of(note) for note in notes]
    by_code, by_number = defaultdict(list), defaultdict(list)
    for comment in comments:
        by_number[comment.note.line].append(comment)
        if comment.code is not None:
            by_code[comment.on_removed, _comparable(comment.code)].append(comment)
    distances: dict[int, int] = {}
    for index, row in enumerate(rows if comments else ()):
        for comment in by_code.get((row.kind == "removed", _comparable(row.text)), ()):
            distance = abs(row.line - (comment.note.line or 0))
            if distance < distances.get(comment.note.pk, distance + 1):
                comment.row, distances[comment.note.pk] = index, distance
        # Removed rows point at the line that follows them, so the last row with the number wins.
        for comment in by_number.get(row.line, ()):
            if comment.note.pk not in distances:
                comment.row = index
    for comment in comments:
        comment.outdated = comment.code is not None and comment.note.pk not in distances
    return comments


def _comparable(code: str) -> str:
    return unicodedata.normalize("NFC", legible(code[:QUOTED_CHARACTERS].rstrip())[:QUOTED_CHARACTERS]).strip()
