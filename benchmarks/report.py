"""Figures as tables, for a terminal and for the docs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from benchmarks.figures import Figure


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return f"{value:,.{0 if value >= 20 or value == int(value) else 1}f} {unit}".strip()


COLUMNS: dict[str, Callable[[Figure], str]] = {
    "Work": lambda figure: figure.name,
    "Measured": lambda figure: _amount(figure.value, figure.unit),
    "p95": lambda figure: _amount(figure.p95, figure.unit),
    "On small data": lambda figure: _amount(figure.on_small_data, figure.unit),
    "The stock way": lambda figure: _amount(figure.stock, figure.unit),
    "Target": lambda figure: _amount(figure.target, figure.unit) + ", missed" * figure.missed,
    "Best peer": lambda figure: figure.peer,
}


def table(figures: Sequence[Figure]) -> str:
    """Markdown, padded so that it reads in a terminal too. A column with nothing in it is left out."""
    columns = [[title, *map(cell, figures)] for title, cell in COLUMNS.items() if any(map(cell, figures))]
    padded = []
    for title, *cells in columns:
        width = max(map(len, [title, *cells]))
        padded.append([text.ljust(width) for text in (title, "-" * width, *cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))


def with_table(page: str, part: str, figures: Sequence[Figure]) -> str:
    """The page, with a new table between the part's two comments. Its readers have no use for our targets."""
    figures = [replace(figure, target=None) for figure in figures]
    between = re.compile(rf"(<!-- {part} -->\n).*?(<!-- /{part} -->)", re.DOTALL)
    return between.sub(lambda found: f"{found[1]}\n{table(figures)}\n\n{found[2]}", page)
