"""Reading the time at which a quota comes back, from the words that the CLIs use."""

import re
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser, tz

UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[dhms])(?![a-z])"
CLOCK = r"\d{1,2}(?::\d\d){0,2} ?[ap]m\b|\d{1,2}(?::\d\d){1,2}"
DAY = r"[a-z]{3,9} \d{1,2}(?:st|nd|rd|th)?\b(?!:)(?:,? \d{4})?|\d{1,2}/\d{1,2}/\d{4}|\d{4}-\d\d-\d\d"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"

EPOCH = re.compile(r"(?:limit reached\||resets_?at\W{1,4})(\d{10})\b", re.IGNORECASE)
DURATION = re.compile(
    rf"(?:(?:again|resets?|retry) (?:in|after)|wait) (?:about |~)?((?:{AMOUNT}(?:,? and |,? ?))+)", re.IGNORECASE
)
MOMENT = re.compile(
    rf"(?:resets?|again|cycle ends)(?: at| on)? (?:(?P<day>{DAY}|{WEEKDAY})(?:,? at |,? |T)?)?(?P<clock>{CLOCK})?"
    r"(?:\.\d+)?(?P<offset>Z\b| ?UTC\b| ?[+-]\d\d:?\d\d)?(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
FARTHEST_SECONDS = 366 * UNITS["d"]
JUST_PASSED = timedelta(minutes=10)  # CLIs round to the minute, and their words may be read a little late


def reset_time(message: str, now: float) -> float | None:
    """Seconds since the epoch, or None if the message does not say."""
    moment = _stated_time(" ".join(message.split()), now)
    return moment if moment and moment - now < FARTHEST_SECONDS else None


def _stated_time(message: str, now: float) -> float | None:
    if found := EPOCH.search(message):
        return float(found[1])
    if found := DURATION.search(message):
        return now + sum(float(amount) * UNITS[unit[0]] for amount, unit in re.findall(AMOUNT, found[1].lower()))
    for found in MOMENT.finditer(message):
        if found["day"] or found["clock"]:
            try:
                return _next_moment(found, now).timestamp()
            except (ValueError, OverflowError):
                continue
    return None


def _next_moment(found: re.Match[str], now: float) -> datetime:
    present = datetime.fromtimestamp(now, _zone(found["zone"]))
    midnight = present.replace(hour=0, minute=0, second=0, microsecond=0)
    day = found["day"] or ""
    moment = parser.parse(f"{day} {found['clock'] or '00:00'}{(found['offset'] or '').upper()}", default=midnight)
    if moment >= present - JUST_PASSED or re.search(r"\d{4}", day):
        return moment
    if not day:
        return moment + timedelta(days=1)
    if day.isalpha():
        return moment + timedelta(weeks=1)
    return moment.replace(year=moment.year + 1) if present - moment > timedelta(days=30) else moment


def _zone(name: str | None) -> tzinfo:
    """Where no zone is named, the CLI means this machine's."""
    try:
        return ZoneInfo(name) if name else tz.tzlocal()
    except (KeyError, ValueError, OSError):
        return tz.tzlocal()
