"""`jaw team schedule`."""

from __future__ import annotations

import os
import time

from jaw_web.cli import cards
from jaw_web.cli.call import Call
from jaw_web.cli.command import TEAM, arg, command, number, text
from jaw_web.cli.failure import USAGE, Failure
from jaw_web.cli.output import fields, one_line, paragraphs, section, table

SCHEDULE = arg("id", "ID", "the schedule's number", type=number)
CRON = "minute, hour, day, month and weekday, in quotes: '0 9 * * 1-5' is every weekday at 09:00"
ROUTE = "/teams/{team}/schedules/{id}"


@command(
    "team schedule add",
    "Have a task created at recurring times.",
    TEAM,
    arg("--cron", "EXPR", CRON, required=True),
    arg("--task", "TEXT", "what to do each time", type=text, required=True),
    arg("--agent", "NAME", "a member or an employee (default: any free worker)"),
    arg("--timezone", "ZONE", "such as Asia/Seoul (default: this machine's)"),
)
def add(call: Call) -> None:
    if "timezone" not in call.args:
        call.args["timezone"] = _own_zone()
    call.relay("POST", "/teams/{team}/schedules", _whole)


@command("team schedule list", "List the schedules, with their next times and last results.", TEAM)
def list_all(call: Call) -> None:
    call.relay("GET", "/teams/{team}/schedules", _listing)


@command("team schedule show", "Show a schedule, its next times and its last results.", TEAM, SCHEDULE)
def show(call: Call) -> None:
    call.relay("GET", ROUTE, _whole)


@command(
    "team schedule edit",
    "Change a schedule.",
    TEAM,
    SCHEDULE,
    arg("--cron", "EXPR", CRON),
    arg("--task", "TEXT", "what to do each time", type=text),
    arg("--agent", "NAME", "a member or an employee, or '' for any free worker"),
    arg("--timezone", "ZONE", "such as Asia/Seoul"),
)
def edit(call: Call) -> None:
    call.relay("PATCH", ROUTE, _whole)


@command("team schedule pause", "Have a schedule start nothing until it is resumed.", TEAM, SCHEDULE)
def pause(call: Call) -> None:
    call.args["paused"] = True
    call.relay("PATCH", ROUTE, lambda schedule: f"Schedule {schedule['id']} is paused.")


@command("team schedule resume", "Have a paused schedule go on from its next time.", TEAM, SCHEDULE)
def resume(call: Call) -> None:
    call.args["paused"] = False
    call.relay("PATCH", ROUTE, _whole)


@command("team schedule run", "Start a schedule's task now.", TEAM, SCHEDULE)
def run(call: Call) -> None:
    call.relay("POST", f"{ROUTE}/run", cards.sentence)


@command("team schedule remove", "Remove a schedule. The tasks that it has started stay.", TEAM, SCHEDULE)
def remove(call: Call) -> None:
    call.relay("DELETE", ROUTE, lambda answer: f"Removed schedule {answer['removed']}.")


def _own_zone() -> str:
    """That of the user who types, which need not be the panel's."""
    named = os.environ.get("TZ", "").removeprefix(":")
    if named and not os.path.isabs(named):
        return named  # tzlocal would pass over one that it does not know, where the panel refuses it by name
    import tzlocal

    try:
        found = tzlocal.get_localzone_name()
    except (LookupError, ValueError):
        found = None
    if not found and (time.timezone or time.daylight):
        raise Failure("This machine's time zone has no name. Give one, such as --timezone Asia/Seoul.", USAGE)
    return found or "UTC"


def _listing(schedules: list[dict]) -> str:
    rows = [
        (
            each["id"],
            each["cron"],
            each["timezone"],
            "paused" if each["paused"] else _clock(each["next_times"][0]),
            each["agent"],
            _outcome(each["results"][0]) if each["results"] else None,
            each["title"],
        )
        for each in schedules
    ]
    notes = [(each["id"], each["warning"] or _last_skip(each)) for each in schedules]
    return paragraphs(
        table(rows, "ID", "CRON", "ZONE", "NEXT", "AGENT", "LAST", "TASK", empty="The team has no schedules."),
        "\n".join(f"Schedule {schedule_id}: {note}" for schedule_id, note in notes if note),
    )


def _last_skip(schedule: dict) -> str:
    reason = schedule["results"] and schedule["results"][0]["skipped"]
    return f"The last time was skipped. {reason}" if reason else ""


def _whole(schedule: dict) -> str:
    facts = {
        "When": f"{schedule['in_words']} ({schedule['cron']})",
        "Zone": schedule["timezone"],
        "Agent": schedule["agent"] or "any free worker",
        "Next": "paused" if schedule["paused"] else [_clock(each) for each in schedule["next_times"]],
    }
    results = [
        (_clock(each["at"], schedule["timezone"]), _outcome(each), one_line(each["skipped"] or each["summary"]))
        for each in schedule["results"]
    ]
    return paragraphs(
        f"Schedule {schedule['id']}: {schedule['title']}\n{fields(facts)}",
        section("Task", schedule["task"] != schedule["title"] and schedule["task"]),
        section("Last results", table(results, fit=False)),
        schedule["warning"],
    )


def _outcome(result: dict) -> str:
    if result["task"]:
        return f"#{result['task']} {result['status']}"
    return "skipped" if result["times"] == 1 else f"skipped {result['times']} times"


def _clock(timestamp: str, zone: str = "") -> str:
    from datetime import datetime
    from zoneinfo import ZoneInfo

    moment = datetime.fromisoformat(timestamp)
    return f"{moment.astimezone(ZoneInfo(zone)) if zone else moment:%a %Y-%m-%d %H:%M}"
