"""What is measured, and the clock that measures it."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float  # the median, where there are several samples
    unit: str = "ms"
    p95: float | None = None
    target: float | None = None  # the most that `value` may be
    peer: str = ""
    on_small_data: float | None = None
    stock: float | None = None  # the same work, done the library's documented way

    @property
    def missed(self) -> bool:
        return self.target is not None and self.value > self.target


def summary(name: str, samples: Sequence[float], target: float | None = None, peer: str = "") -> Figure:
    return Figure(name, statistics.median(samples), p95=p95(samples), target=target, peer=peer)


def p95(samples: Sequence[float]) -> float:
    return sorted(samples)[math.ceil(0.95 * len(samples)) - 1]


class Stopwatch:
    """Samples in milliseconds, by name."""

    def __init__(self) -> None:
        self.samples: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        began = time.time()
        yield
        self.note(name, began, time.time())

    def note(self, name: str, began: float, ended: float) -> None:
        """Times are from the wall clock, since agents stamp theirs with it."""
        self.samples[name].append(1000 * (ended - began))

    def medians(self) -> list[Figure]:
        return [Figure(name, statistics.median(samples)) for name, samples in self.samples.items()]
