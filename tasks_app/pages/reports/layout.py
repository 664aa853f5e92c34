"""Places a graph without cycles in columns, from left to right."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from statistics import fmean

WIDTH, HEIGHT = 188, 80
COLUMN_GAP, ROW_GAP, MARGIN = 48, 16, 16

Link = tuple[int, int]
# A node and a column: in its own column its box, in later ones the lane that takes its links past the boxes there.
Slot = tuple[int, int]


@dataclass(frozen=True)
class Drawing:
    corners: dict[int, tuple[int, int]]
    paths: dict[Link, str]
    width: int
    height: int
    box_width: int = WIDTH
    box_height: int = HEIGHT


def lay_out(nodes: Sequence[int], links: Sequence[Link]) -> Drawing:
    before: dict[int, list[int]] = {node: [] for node in nodes}
    for first, then in links:
        before[then].append(first)
    column: dict[int, int] = {}
    for node in TopologicalSorter(before).static_order():
        column[node] = max((column[first] + 1 for first in before[node]), default=0)

    feeders: dict[Slot, list[Slot]] = {
        (node, column[node]): [(first, column[node] - 1) for first in before[node]] for node in nodes
    }
    for first, then in links:
        for passed in range(column[first] + 1, column[then]):
            feeders[first, passed] = [(first, passed - 1)]

    middle = _stack(feeders, column)
    return Drawing(
        corners={node: (_left(column[node]), middle[node, column[node]] - HEIGHT // 2) for node in nodes},
        paths={link: _path(link, column, middle) for link in links},
        width=_left(max(column.values(), default=0)) + WIDTH + MARGIN,
        height=max(middle.values(), default=0) + HEIGHT // 2 + MARGIN,
    )


def _stack(feeders: dict[Slot, list[Slot]], column: dict[int, int]) -> dict[Slot, int]:
    """Each slot's height: level with what feeds it where there is room, which keeps links short and uncrossed."""
    columns = defaultdict(list)
    for slot in feeders:
        columns[slot[1]].append(slot)
    middle: dict[Slot, int] = {}
    for number in sorted(columns):
        level = {slot: fmean([middle[feeder] for feeder in feeders[slot]] or [0]) for slot in columns[number]}
        free = MARGIN
        for slot in sorted(level, key=level.__getitem__):
            half = HEIGHT // 2 if column[slot[0]] == number else 0
            middle[slot] = max(round(level[slot]), free + half)
            free = middle[slot] + half + ROW_GAP
    return middle


def _left(column: int) -> int:
    return MARGIN + column * (WIDTH + COLUMN_GAP)


def _path(link: Link, column: dict[int, int], middle: dict[Slot, int]) -> str:
    first, then = link
    y = middle[first, column[first]]
    steps = [f"M{_left(column[first]) + WIDTH} {y}"]
    for number in range(column[first] + 1, column[then] + 1):
        arrived = number == column[then]
        x, next_y = _left(number), middle[then if arrived else first, number]
        bend = x - COLUMN_GAP // 2
        steps.append(f"C{bend} {y} {bend} {next_y} {x - 8} {next_y}H{x if arrived else x + WIDTH}")
        y = next_y
    return "".join(steps)
