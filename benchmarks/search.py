"""Searching a small and a large board, by every way in."""

import random
from collections.abc import Iterator
from itertools import accumulate

from benchmarks.figures import Figure, Stopwatch
from benchmarks.rig import mixed_board, running_panel

SIZES, IMPORTED_AT_ONCE, ROUNDS = (100, 100_000), 25_000, 7
SEARCHES = {"a rare word": "überweisung", "a word in every task": "upload", "two letters": "ba"}
READING = "Import the tasks, until all can be found"


def measure() -> Iterator[Figure]:
    small, large = map(_measure_board, SIZES)
    for few, many in zip(small, large, strict=True):
        yield Figure(many.name, many.value, target=None if many.name == READING else 100, on_small_data=few.value)


def _measure_board(size: int) -> list[Figure]:
    watch, rows = Stopwatch(), _tasks(size)
    with running_panel() as rig:
        rig.jaw("team", "init", "board", "--no-repo")
        with watch.timing(READING):
            for start in range(0, size, IMPORTED_AT_ONCE):
                rig.import_tasks("board", rows[start : start + IMPORTED_AT_ONCE])
            rig.jaw("search", "upload")
        for name, words in list(SEARCHES.items()) * ROUNDS:
            with watch.timing(f"Ctrl-K: {name}"):
                assert "#" in rig.page(f"/search/?q={words}")
            with watch.timing(f"`jaw search`: {name}"):
                rig.jaw("search", words)
            with watch.timing(f"MCP: {name}"):
                rig.tool("search", words=words)
            with watch.timing(f"The board's box: {name}"):
                rig.page(f"/teams/board/columns/?q={words}")
    return watch.medians()


def _tasks(size: int) -> list[dict[str, object]]:
    """Each has 30 more words out of 20,000, of which a few are common and most are rare, as in any language."""
    chance = random.Random(1)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    rows = mixed_board(size)
    for row in rows:
        row["description"] += " ".join(chance.choices(words, cum_weights=weights, k=30))
    rows[size // 3]["description"] += " Überweisung"
    return rows
