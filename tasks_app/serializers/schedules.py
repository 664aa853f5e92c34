"""Schedules as JSON, and what both that and the page say of one."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from typing_extensions import TypedDict

from jaw_web.api import timestamp
from jaw_web.phrase import Phrase
from tasks_app.models import Firing, Schedule, Team
from tasks_app.state.cron import next_times
from tasks_app.state.cron_words import rhythm_in_words
from tasks_app.state.schedules import standing_obstacle, title_of, with_results
from tasks_app.state.team_queries import members_of

TIMES_SHOWN = 3
NO_WORKER = Phrase("The team has no worker to take its tasks. Add one, or choose an agent for this schedule.")


class FiringJson(TypedDict):
    at: str | None
    due_at: str | None
    task: int | None
    status: str
    summary: str
    skipped: str
    times: int


class ScheduleJson(TypedDict):
    id: int
    team: str
    title: str
    task: str
    agent: str | None
    cron: str
    timezone: str
    in_words: str
    paused: bool
    next_times: list[str]
    warning: str
    results: list[FiringJson]


def coming_times(schedule: Schedule) -> list[datetime]:
    if schedule.next_at is None:
        return []
    return [schedule.next_at, *next_times(schedule.cron, schedule.timezone, schedule.next_at, TIMES_SHOWN - 1)]


def warnings_of(team: Team, schedules: Sequence[Schedule]) -> list[str]:
    """For each, why its work would not be done as things stand."""
    staffed = any(member.takes_open_tasks for member in members_of(team))
    return [standing_obstacle(each) or ("" if staffed or each.member else NO_WORKER) for each in schedules]


def schedules_json(team: Team, schedules: Sequence[Schedule]) -> list[ScheduleJson]:
    """Of schedules that come from `with_results`."""
    return [
        {
            "id": schedule.pk,
            "team": team.name,
            "title": title_of(schedule),
            "task": schedule.text,
            "agent": schedule.agent or None,
            "cron": schedule.cron,
            "timezone": schedule.timezone,
            "in_words": rhythm_in_words(schedule.cron),
            "paused": schedule.paused,
            "next_times": [each.astimezone(ZoneInfo(schedule.timezone)).isoformat() for each in coming_times(schedule)],
            "warning": warning,
            "results": [_firing_json(each) for each in schedule.results],  # type: ignore[attr-defined]
        }
        for schedule, warning in zip(schedules, warnings_of(team, schedules), strict=True)
    ]


def schedule_json(schedule: Schedule) -> ScheduleJson:
    return schedules_json(schedule.team, [with_results(schedule.team).get(pk=schedule.pk)])[0]


def _firing_json(firing: Firing) -> FiringJson:
    return {
        "at": timestamp(firing.at),
        "due_at": timestamp(firing.due_at),
        "task": firing.task_id,
        "status": firing.task.status if firing.task else "skipped",
        "summary": firing.task.summary if firing.task else "",
        "skipped": firing.skipped,
        "times": firing.times,
    }
