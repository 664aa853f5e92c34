"""Tokens and cost, by day, team, employee and model."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import chain

from django.db.models import Case, Count, Sum, When
from django.utils import timezone
from django.utils.translation import gettext as _

from employees.models import Run
from jaw_web.templatetags.ui import usd
from tasks_app.models import PastRun

PERIODS = (7, 30, 90)
MOST_ROWS = 12


@dataclass
class Spend:
    runs: int = 0
    priced_runs: int = 0  # those whose CLI reported a cost
    input_tokens: int = 0
    output_tokens: int = 0
    known_usd: float = 0.0

    def add(self, other: "Spend") -> None:
        for name, amount in vars(other).items():
            setattr(self, name, getattr(self, name) + amount)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def unpriced_runs(self) -> int:
        return self.runs - self.priced_runs

    @property
    def cost(self) -> str:
        """In words that never pass an unknown cost off as nothing."""
        if not self.priced_runs:
            return _("Unknown")
        if not self.unpriced_runs:
            return usd(self.known_usd)
        cents = round(self.known_usd, 2)
        return f"≥ {usd(cents)}" if cents else _("Unknown")


@dataclass(frozen=True)
class Usage:
    total: Spend
    days: dict[date, Spend]
    teams: list[tuple[str, Spend]]
    employees: list[tuple[str, Spend]]
    models: list[tuple[str, Spend]]


def usage_over(days: int) -> Usage:
    dates = [timezone.localdate() - timedelta(days=back) for back in range(days)]
    midnights = [timezone.make_aware(datetime.combine(day, time.min)) for day in dates]
    sources = ((Run.objects.filter(is_agent=True), "turn__team__name"), (PastRun.objects.all(), "team_name"))
    groups = chain.from_iterable(
        runs.filter(started_at__gte=midnights[-1])
        # Comparisons stay inside SQLite, where TruncDate would call Python for every run.
        .annotate(back=Case(*(When(started_at__gte=midnight, then=back) for back, midnight in enumerate(midnights))))
        .values_list("back", team_name, "employee__name", "agent", "runtime", "model")
        .annotate(Count("pk"), Count("cost_usd"), Sum("input_tokens"), Sum("output_tokens"))
        .annotate(usd=Sum("cost_usd", default=0.0))
        for runs, team_name in sources
    )
    total = Spend()
    by_day = {day: Spend() for day in reversed(dates)}
    teams: dict[str, Spend] = defaultdict(Spend)
    employees: dict[str, Spend] = defaultdict(Spend)
    models: dict[str, Spend] = defaultdict(Spend)
    for back, team, employee, agent, runtime, model, *amounts in groups:
        for spend in (
            total,
            by_day[dates[back]],
            teams[team or _("No team")],
            employees[employee or agent],
            models[runtime if model in ("", "default") else f"{runtime} · {model}"],
        ):
            spend.add(Spend(*amounts))
    return Usage(total, by_day, _ranked(teams), _ranked(employees), _ranked(models))


def _ranked(spends: dict[str, Spend]) -> list[tuple[str, Spend]]:
    ranked = sorted(spends.items(), key=lambda named: (-named[1].tokens, -named[1].runs, named[0]))
    others = Spend()
    for _name, spend in ranked[MOST_ROWS:]:
        others.add(spend)
    return ranked[:MOST_ROWS] + ([(_("All others"), others)] if others.runs else [])
