"""The geometry of the usage charts, in percent, so that they fit any width with their text unscaled."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from tasks_app.pages.reports.usage import Spend

DATE_LABELS = 4
LOWEST_CEILING = 0.02  # so that no grid line stands for less than a cent


@dataclass(frozen=True)
class Bar:
    day: date
    spend: Spend
    left: float
    width: float
    height: float
    labelled: bool

    @property
    def top(self) -> float:
        return round(100 - self.height, 2)

    @property
    def middle(self) -> float:
        return round(self.left + self.width / 2, 2)


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    ceiling: float

    @property
    def is_empty(self) -> bool:
        return not any(bar.height for bar in self.bars)

    @property
    def ticks(self) -> list[tuple[int, float]]:
        """Each grid line's distance from the top, and its amount."""
        return [(0, self.ceiling), (50, self.ceiling / 2), (100, 0)]


def daily_chart(days: dict[date, Spend], amount_of: Callable[[Spend], float]) -> Chart:
    ceiling = _round_ceiling(max(map(amount_of, days.values())))
    step = 100 / len(days)
    label_every = math.ceil(len(days) / DATE_LABELS)
    bars = [
        Bar(
            day,
            spend,
            left=round((number + 0.15) * step, 2),
            width=round(0.7 * step, 2),
            height=max(round(100 * amount_of(spend) / ceiling, 2), 1) if amount_of(spend) else 0,
            labelled=(len(days) - 1 - number) % label_every == 0,
        )
        for number, (day, spend) in enumerate(days.items())
    ]
    return Chart(bars, ceiling)


def _round_ceiling(most: float) -> float:
    """The next amount up that is round, and whose half is round too."""
    if not most:
        return 2
    most = max(most, LOWEST_CEILING)
    unit = 10.0 ** math.floor(math.log10(most))
    return next(unit * factor for factor in (1, 2, 4, 6, 8, 10, 20) if unit * factor >= most)
