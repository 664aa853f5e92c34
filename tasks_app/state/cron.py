"""Cron expressions and time zones: whether they are valid, and which moments they name."""

import zoneinfo
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice

from cronsim import CronSim, CronSimError
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.errors import Invalid, TooLarge

SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
ANY_MOMENT = datetime(2000, 1, 1, tzinfo=UTC)


def clean_cron(expression: str) -> str:
    """The expression as five fields, if it names a time that comes."""
    if len(expression) > limits.CRON_CHARACTERS:
        raise TooLarge(_("A cron expression may have %(limit)s characters.") % {"limit": limits.CRON_CHARACTERS})
    fields = SHORTHANDS.get(expression.strip().lower(), expression).split()
    if len(fields) != 5:
        raise Invalid(
            _("A cron expression has five fields: minute, hour, day, month and weekday. For example: 0 9 * * 1-5")
        )
    complaints = (
        _("“%(field)s” is not a valid minute. Use 0 to 59."),
        _("“%(field)s” is not a valid hour. Use 0 to 23."),
        _("“%(field)s” is not a valid day of the month. Use 1 to 31, or L for the last."),
        _("“%(field)s” is not a valid month. Use 1 to 12, or JAN to DEC."),
        _("“%(field)s” is not a valid weekday. Use 0 to 7, or SUN to SAT."),
    )
    for place, field in enumerate(fields):
        try:
            parsed(" ".join(field if each == place else "*" for each in range(5)))
        except CronSimError:
            raise Invalid(complaints[place] % {"field": field}) from None
    cron = " ".join(fields)
    try:
        next(parsed(cron))
    except (CronSimError, StopIteration):
        raise Invalid(
            _("“%(cron)s” names a day that never comes. Check the day and the month.") % {"cron": cron}
        ) from None
    return cron


def clean_zone(name: str) -> str:
    if zone := zone_names().get(name.strip().lower()):
        return zone
    raise Invalid(
        _("There is no time zone named “%(name)s”. Give a name such as Europe/Berlin, Asia/Seoul or UTC.")
        % {"name": name[: limits.NAME_CHARACTERS]}
    )


@cache
def zone_names() -> dict[str, str]:
    """By their lower case. `localtime` is no place, but whatever the server is set to."""
    return {name.lower(): name for name in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})}


def parsed(cron: str) -> CronSim:
    return CronSim(cron, ANY_MOMENT)


def next_times(cron: str, zone: str, after: datetime, count: int) -> list[datetime]:
    """In UTC, because Python compares two times of one zone by their wall clock, which repeats."""
    return list(islice(_times(cron, zone, after), count))


def _times(cron: str, zone: str, after: datetime) -> Iterator[datetime]:
    for local in CronSim(_spelled_for_clock_changes(cron), after.astimezone(zoneinfo.ZoneInfo(zone))):
        # From within a repeated hour, cronsim also offers the times of its first pass.
        if (moment := local.astimezone(UTC)) > after:
            yield (after := moment)


def _spelled_for_clock_changes(cron: str) -> str:
    """Each time of day comes once, though the clocks skip or repeat it. What runs in every hour keeps its rhythm.

    cronsim, like Debian's cron, chooses between the two by whether the minute or the hour starts with a star.
    """
    minute, hour, *days = cron.split()
    if len(parsed(cron).hours) == 24:
        return " ".join([minute, "*", *days])
    return " ".join([minute.replace("*", "0-59"), hour.replace("*", "0-23"), *days])
