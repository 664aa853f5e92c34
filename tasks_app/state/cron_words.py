"""A cron expression and its times, in the reader's language."""

from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.formats import date_format
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from tasks_app.state.cron import parsed

LISTED_AT_MOST = 6


def rhythm_in_words(cron: str) -> str:
    """Such as “Every weekday at 09:00”. The library words the rarer forms, but only in English: else this is empty."""
    fields = parsed(cron)
    days = _days(fields) if len(fields.months) == 12 else ""
    if days and len(fields.hours) * len(fields.minutes) <= LISTED_AT_MOST:
        times = (f"{hour:02}:{minute:02}" for hour in sorted(fields.hours) for minute in sorted(fields.minutes))
        return _("%(days)s at %(times)s") % {"days": days, "times": ", ".join(times)}
    if days and (interval := _interval(fields)):
        return interval if days == _("Every day") else f"{days} · {interval}"
    return fields.explain() if (get_language() or "en").startswith("en") else ""


def time_in_words(moment: datetime, zone: str) -> str:
    """Such as “Monday, January 4 at 09:00”, on that zone's clock."""
    local = moment.astimezone(ZoneInfo(zone))
    this_year = local.year == timezone.now().astimezone(local.tzinfo).year
    return _("%(weekday)s, %(date)s at %(time)s") % {
        "weekday": WEEKDAYS[local.weekday()],
        "date": date_format(local, "MONTH_DAY_FORMAT" if this_year else "DATE_FORMAT"),
        "time": f"{local:%H:%M}",
    }


def _days(fields: CronSim) -> str:
    if not all(isinstance(day, int) for day in fields.weekdays):  # such as the second Monday
        return ""
    weekdays = sorted({(day - 1) % 7 for day in fields.weekdays if isinstance(day, int)})  # from Monday
    any_date, any_weekday = fields.days >= set(range(1, 32)), len(weekdays) == 7
    if (any_date and any_weekday) or (not fields.day_and and (any_date or any_weekday)):
        return _("Every day")
    if any_date and weekdays == [0, 1, 2, 3, 4]:
        return _("Every weekday")
    if any_date:
        return _("Every %(weekdays)s") % {"weekdays": ", ".join(str(WEEKDAYS[day]) for day in weekdays)}
    if any_weekday and fields.days == {CronSim.LAST}:
        return _("On the last day of each month")
    if any_weekday and min(fields.days) > 0 and len(fields.days) <= LISTED_AT_MOST:
        return _("On day %(days)s of each month") % {"days": ", ".join(map(str, sorted(fields.days)))}
    return ""


def _interval(fields: CronSim) -> str:
    minutes, hours = _step(fields.minutes, 60), _step(fields.hours, 24)
    if hours == 1 and minutes == 1:
        return _("Every minute")
    if hours == 1 and minutes == 60:
        return _("Every hour")
    if hours == 1 and minutes:
        return _("Every %(count)s minutes") % {"count": minutes}
    if hours == 1 and len(fields.minutes) <= LISTED_AT_MOST:
        return _("Every hour at minute %(minutes)s") % {"minutes": ", ".join(map(str, sorted(fields.minutes)))}
    if hours and minutes == 60:
        return _("Every %(count)s hours") % {"count": hours}
    return ""


def _step(values: set[int], whole: int) -> int:
    """The distance between values that divide the whole evenly from 0, or else 0."""
    step = whole // len(values)
    return step if values == set(range(0, whole, step)) and whole % step == 0 else 0
