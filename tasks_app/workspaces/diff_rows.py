"""One file's patch as highlighted rows, a page at a time, so that a huge file opens as fast as a small one."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from pathlib import PurePosixPath

from django.utils.safestring import mark_safe
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.lexers.special import TextLexer
from pygments.util import ClassNotFound

PAGE_ROWS = 400
LINE_CHARACTERS = 2000
HIGHLIGHTED_CHARACTERS = 60_000  # a page beyond this is generated text, and would take too long

HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
KINDS = {"+": "added", "-": "removed", " ": "context"}
# Controls would be invisible, and the direction marks can make code read differently from how it runs.
UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069\ufeff]")
FORMATTER: "HtmlFormatter[str]" = HtmlFormatter(nowrap=True)


@dataclass(slots=True)
class Row:
    kind: str  # hunk, added, removed or context
    text: str
    old: int | None = None
    new: int | None = None
    line: int = 0  # where a comment on this row points in the new file
    html: str = ""
    cut: bool = False
    ending: str = ""  # CRLF or LF, where the changed lines differ in that


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    next_start: int | None


def page_of(patch: str, path: str, start: int = 0) -> Page:
    rows = list(islice(rows_of(patch), start, start + PAGE_ROWS + 1))
    page = Page(rows[:PAGE_ROWS], start + PAGE_ROWS if len(rows) > PAGE_ROWS else None)
    _name_mixed_endings([row for row in page.rows if row.kind in ("added", "removed")])
    for row in page.rows:
        text = row.text.removesuffix("\n").removesuffix("\r")
        row.cut = len(text) > LINE_CHARACTERS
        row.text = legible(text[:LINE_CHARACTERS])
    small = sum(len(row.text) for row in page.rows) <= HIGHLIGHTED_CHARACTERS
    lexer = _lexer_for(PurePosixPath(path).name if small else "")
    for is_header, hunk in groupby(page.rows, lambda row: row.kind == "hunk"):
        if not is_header:
            _highlight(list(hunk), lexer)
    return page


def _name_mixed_endings(changed: list[Row]) -> None:
    """Else a line whose ending alone has changed would look the same before and after."""
    endings = ["CRLF" if row.text.endswith("\r\n") else "LF" for row in changed]
    if len(set(endings)) > 1:
        for row, ending in zip(changed, endings, strict=True):
            row.ending = ending


def legible(text: str) -> str:
    return UNSEEN.sub(lambda unseen: f"<U+{ord(unseen[0]):04X}>", text)


def rows_of(patch: str) -> Iterator[Row]:
    """Lazily: a library would parse all of a million lines to show the first four hundred."""
    old = new = 0
    in_hunk = deleted = False
    for text in io.StringIO(patch, newline="\n"):
        kind = KINDS.get(text[0]) if in_hunk else None
        if kind:
            in_old, in_new = kind != "added", kind != "removed"
            yield Row(kind, text[1:], old if in_old else None, new if in_new else None, old if deleted else new)
            old, new = old + in_old, new + in_new
        elif header := HUNK_HEADER.match(text):
            old, new = int(header[1]), int(header[2])
            in_hunk, deleted = True, new == 0
            yield Row("hunk", text)
        elif not text.startswith("\\"):  # "\ No newline at end of file" lies within a hunk
            in_hunk = False


@lru_cache(maxsize=512)
def _lexer_for(file_name: str) -> Lexer:
    try:
        return get_lexer_for_filename(file_name, stripnl=False)
    except ClassNotFound:
        return TextLexer(stripnl=False)


def _highlight(hunk: list[Row], lexer: Lexer) -> None:
    """Each side as a whole, so that strings and comments that span lines keep their colour."""
    for other_side in ("added", "removed"):
        side = [row for row in hunk if row.kind != other_side]
        marked = highlight("".join(f"{row.text}\n" for row in side), lexer, FORMATTER)
        for row, html in zip(side, marked.split("\n"), strict=False):
            row.html = mark_safe(html)  # Pygments has escaped it
