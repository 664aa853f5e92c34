"""Finding links whose removal leaves a graph without cycles. `graphlib` finds only one cycle in each pass."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def links_to_drop(loose: Mapping[N, Sequence[N]], fixed: Mapping[N, Sequence[N]]) -> list[tuple[N, N]]:
    """Only loose links are chosen, and each lies on a cycle. The fixed ones alone must form none."""
    dropped: dict[tuple[N, N], None] = {}
    finished: set[N] = set()
    on_path: set[N] = set()
    # Each step: its node, whether a loose link led to it, and the links that are yet to be followed.
    path: list[tuple[N, bool, Iterator[tuple[N, bool]]]] = []

    def enter(node: N, by_loose: bool) -> None:
        links = chain(((each, False) for each in fixed.get(node, ())), ((each, True) for each in loose.get(node, ())))
        on_path.add(node)
        path.append((node, by_loose, links))

    for start in loose:
        enter(start, False)
        while path:
            node, _by_loose, links = path[-1]
            for target, is_loose in links:
                if target in finished or (is_loose and (node, target) in dropped):
                    continue
                if target not in on_path:
                    enter(target, is_loose)
                    break
                while not is_loose:  # go back to the cycle's last loose link
                    target, is_loose, _links = path.pop()
                    on_path.remove(target)
                dropped[path[-1][0], target] = None
                break
            else:
                on_path.remove(path.pop()[0])
                finished.add(node)
    return list(dropped)
