"""A comment quotes its line. So the author finds it, and the diff shows it there, wherever later commits move it."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tasks_app.models import Note
from tasks_app.workspaces.diff_rows import Row, legible

QUOTED_CHARACTERS = 200
LINES_ABOVE = 3
SIGNS = ("+", "-", " ")
QUOTE = re.compile(r"\n\n```diff\n((?:[-+ ].*\n)*)([-+ ])(.*)\n```\Z")


@dataclass
class Comment:
    note: Note
    text: str
    code: str | None = None  # its line, as it then read
    on_removed: bool = False
    above: tuple[str, ...] = ()  # the lines before it, which tell it from others that read the same
    row: int | None = None  # its place among the rows of the diff
    outdated: bool = False  # no line reads like that any more

    @classmethod
    def of(cls, note: Note) -> "Comment":
        if not (quote := QUOTE.search(note.text)):
            return cls(note, note.text)
        above = tuple(line[1:] for line in quote[1].split("\n")[:-1])
        return cls(note, note.text[: quote.start()], quote[3], quote[2] == "-", above)


def with_quote(text: str, signed_line: str, above: Sequence[str] = ()) -> str:
    """Each line starts with its sign in the diff."""
    lines = [line.partition("\n")[0][: 1 + QUOTED_CHARACTERS] for line in (*above[-LINES_ABOVE:], signed_line)]
    quote = "\n".join(lines)
    return f"{text}\n\n```diff\n{quote}\n```" if all(line.startswith(SIGNS) for line in lines) else text


def place(notes: Iterable[Note], rows: Iterable[Row]) -> list[Comment]:
    """Each goes to the line that best matches its quote, the nearest first, else to the one that now has its number."""
    comments = [Comment.of(note) for note in notes]
    by_code, by_number = defaultdict(list), defaultdict(list)
    for comment in comments:
        by_number[comment.note.line].append(comment)
        if comment.code is not None:
            by_code[comment.on_removed, _comparable(comment.code)].append(comment)
    best: dict[int, tuple[int, int]] = {}
    above: deque[str] = deque(maxlen=LINES_ABOVE)
    for index, row in enumerate(rows if comments else ()):
        code = _comparable(row.text)
        for comment in by_code.get((row.kind == "removed", code), ()) if row.kind != "hunk" else ():
            alike = sum(
                _comparable(then) == now for then, now in zip(comment.above[::-1], reversed(above), strict=False)
            )
            rank = (-alike, abs(row.line - (comment.note.line or 0)))
            if comment.note.pk not in best or rank < best[comment.note.pk]:
                comment.row, best[comment.note.pk] = index, rank
        # Removed rows point at the line that follows them, so the last row with the number wins.
        for comment in by_number.get(row.line, ()):
            if comment.note.pk not in best:
                comment.row = index
        if row.new:
            above.append(code)
    for comment in comments:
        comment.outdated = comment.code is not None and comment.note.pk not in best
    return comments


def as_in_the_whole(comments: Sequence[Comment], rows: Sequence[Row], whole: Sequence[Row]) -> list[Comment]:
    """For `rows` that show only what is new. A comment whose line stands is on that very line, or is left out."""
    index_of = {row.new: index for index, row in enumerate(rows) if row.new}
    kept = []
    for comment, in_whole in zip(comments, place([each.note for each in comments], whole), strict=True):
        if in_whole.outdated or in_whole.row is None:
            kept.append(comment)
        elif (line := whole[in_whole.row].new) in index_of:
            kept.append(replace(in_whole, row=index_of[line]))
    return kept


def _comparable(code: str) -> str:
    return unicodedata.normalize("NFC", legible(code[:QUOTED_CHARACTERS].rstrip())[:QUOTED_CHARACTERS]).strip()
