"""Printing. Everything meant for a person passes through `harmless`, since much of it was written by agents."""

from __future__ import annotations

import json
import os
import re
import sys
import unicodedata
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# Whole escape sequences, so that they leave no litter; then every other control, and the overrides of text direction.
_CONTROLS = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
NARROWEST_LAST_COLUMN = 20


def harmless(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else re.sub(_CONTROLS, "", text)


def say(text: str) -> None:
    if text:
        print(harmless(text))


def note(text: str) -> None:
    sys.stdout.flush()
    print(harmless(text), file=sys.stderr)


def write_bytes(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)


def write_json(value: object, indent: int | None = None) -> None:
    write_bytes(json.dumps(value, ensure_ascii=False, indent=indent).encode(errors="replace") + b"\n")


def terminal_width(stream: int = 1) -> int | None:
    return (os.get_terminal_size(stream).columns or 80) if os.isatty(stream) else None


def width(text: str) -> int:
    """In terminal cells: a Korean syllable takes two."""
    if text.isascii():
        return len(text)
    return sum(map(_cells, text))


@cache
def _cells(character: str) -> int:
    # The vowels and finals of decomposed Hangul, like accents, join the character before them.
    if unicodedata.category(character) in ("Mn", "Me", "Cf") or "\u1160" <= character <= "\u11ff":
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(harmless(text).split())


def clip(text: str, cells: int) -> str:
    if width(text) <= cells:
        return text
    text = text[:cells]
    while text and width(text) >= cells:
        text = text[:-1]
    return text + "…"


def table(rows: Iterable[Sequence[object]], *headings: str, empty: str = "", fit: bool = True) -> str:
    """Aligned columns. On a terminal the last one is cut to fit."""
    columns = [_printable(column) for column in zip(*rows, strict=True)]
    if not columns:
        return empty
    for column, heading in zip(columns, headings, strict=False):
        column.insert(0, heading)
    used = 0
    for column in columns[:-1]:
        widths = list(map(len if "".join(column).isascii() else width, column))
        widest = max(widths)
        column[:] = [cell + " " * (widest - cells) for cell, cells in zip(column, widths, strict=True)]
        used += widest + 2
    if fit and (room := terminal_width()):
        columns[-1] = [clip(cell, max(room - used, NARROWEST_LAST_COLUMN)) for cell in columns[-1]]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _printable(column: Sequence[object]) -> list[str]:
    cells = ["-" if value is None else str(value) for value in column]
    return cells if "".join(cells).isprintable() else list(map(one_line, cells))


def fields(values: dict[str, object]) -> str:
    """A `label  value` line for each value that says something."""
    rows = [
        (label, ", ".join(map(str, value)) if isinstance(value, list) else value)
        for label, value in values.items()
        if value not in (None, "", [])
    ]
    return table(rows, fit=False)


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def section(heading: str, text: str | None) -> str:
    return f"{heading}\n  " + text.replace("\n", "\n  ") if text else ""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spend(tokens: int, usd: float | None) -> str:
    return count(tokens, "token") + ("" if usd is None else f", ${usd:,.2f}")


def line(*words: object) -> str:
    """A `jaw` command, ready to paste."""
    import shlex

    return " ".join(["jaw", *(word if word.isalnum() else shlex.quote(word) for word in map(str, words))])
