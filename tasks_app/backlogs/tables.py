"""A CSV file as spreadsheets save it: any usual separator, with titles, empty rows and padding around the table."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from jaw_web import limits
from jaw_web.phrase import Phrase
from tasks_app.backlogs.items import Backlog, row

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
HEADER_WITHIN_CHARACTERS = 200_000
ABOVE_THE_HEADER = Phrase("These rows stand above the header, and are left out")
BAD_QUOTES = Phrase("A quotation mark is not closed, or text follows it. Write one inside a quoted cell twice.")
TOO_WIDE = Phrase("It has more cells than the header. Put quotation marks around a cell that holds the separator.")
FORMULA_GUARD = re.compile(r"^'(?=[-=+@>])")  # exports put a ' before what a spreadsheet would compute

csv.field_size_limit(limits.REQUEST_BYTES)


@dataclass(frozen=True)
class Table:
    text: str
    separator: str
    header: list[str]
    header_row: int

    def rows(self, backlog: Backlog) -> Iterator[tuple[Phrase, list[str]]]:
        """Each row that holds something, as wide as the header, and numbered as a spreadsheet shows it."""
        width = len(self.header)
        for number, cells in enumerate(_rows(self.text, self.separator), 1):
            if cells is not None and (not any(cells) or cells == self.header):
                continue
            if number < self.header_row:
                backlog.notes.add(ABOVE_THE_HEADER, row(number))
            elif cells is None or any(cells[width:]):
                backlog.mistakes.add(TOO_WIDE if cells else BAD_QUOTES, row(number))
            else:
                yield row(number), cells[:width] + [""] * (width - len(cells))


def find_table(text: str, score: Callable[[list[str]], int]) -> Table | None:
    """The header is the first of the early rows that scores best, with whichever separator."""
    candidates = [
        ((points, -number, len(cells)), Table(text, separator, cells, number))
        for separator in SEPARATORS
        for number, cells in enumerate(islice(_rows(text[:HEADER_WITHIN_CHARACTERS], separator), HEADER_WITHIN_ROWS), 1)
        if cells and (points := score(cells))
    ]
    return max(candidates, key=lambda each: each[0])[1] if candidates else None


def _rows(text: str, separator: str) -> Iterator[list[str] | None]:
    """None stands for a broken row. It is strict, since an open quote would swallow the rest of the file unseen."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield None
        else:
            yield [FORMULA_GUARD.sub("", cell).strip() if cell[:1] == "'" else cell.strip() for cell in cells]
