"""Adding, changing, running and removing schedules. They spend money unattended, so only the owner may."""

from django.utils import timezone as clock
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused, TooLarge
from jaw_web.names import clean_text
from jaw_web.wording import translated
from tasks_app.actions.members import member_for_dispatch
from tasks_app.models import Member, Schedule, Task, Team
from tasks_app.state import schedules
from tasks_app.state.cron import clean_cron, clean_zone
from tasks_app.state.events import team_changed


def list_schedules(caller: Caller, team: Team) -> list[Schedule]:
    _require_owner(caller)
    return list(schedules.with_results(team))


def find_schedule(caller: Caller, team: Team, schedule_id: int) -> Schedule:
    _require_owner(caller)
    return schedules.get_schedule(team, schedule_id)


def add_schedule(caller: Caller, team: Team, *, cron: str, timezone: str, task: str, agent: str = "") -> Schedule:
    _require_owner(caller)
    schedule = Schedule(
        team=team, cron=clean_cron(cron), timezone=clean_zone(timezone), text=_text(task), created_by=caller.name
    )
    with writing():
        if team.schedules.count() >= limits.SCHEDULES:
            raise TooLarge(
                _("%(team)s is at its limit of %(limit)s schedules. Remove one.")
                % {"team": team, "limit": limits.SCHEDULES}
            )
        schedule.member = _member(caller, team, agent)
        schedule.next_at = schedules.next_time(schedule, clock.now())
        schedule.save()
        team_changed(team, caller, "schedule added", schedules.title_of(schedule))
    return schedule


@writing()
def edit_schedule(
    caller: Caller,
    team: Team,
    schedule_id: int,
    *,
    cron: str | None = None,
    timezone: str | None = None,
    task: str | None = None,
    agent: str | None = None,
    paused: bool | None = None,
) -> Schedule:
    """Changes what is given. After new times or a pause it counts from now, and makes up for nothing."""
    schedule = find_schedule(caller, team, schedule_id)
    times, was_paused = (schedule.cron, schedule.timezone), schedule.paused
    if cron is not None:
        schedule.cron = clean_cron(cron)
    if timezone is not None:
        schedule.timezone = clean_zone(timezone)
    if task is not None:
        schedule.text = _text(task)
    if agent is not None:
        schedule.member = _member(caller, team, agent)
    if was_paused if paused is None else paused:
        schedule.next_at = None
    elif was_paused or times != (schedule.cron, schedule.timezone):
        schedule.next_at = schedules.next_time(schedule, clock.now())
    schedule.save()
    deed = "edited" if schedule.paused == was_paused else "paused" if schedule.paused else "resumed"
    team_changed(team, caller, f"schedule {deed}", schedules.title_of(schedule))
    return schedule


@writing()
def run_schedule(caller: Caller, team: Team, schedule_id: int) -> Task:
    """Starts its task now, even if the schedule is paused. Its next time stays as it is."""
    schedule = find_schedule(caller, team, schedule_id)
    if reason := schedules.obstacle(schedule):
        raise Refused(_("The schedule cannot run now. %(reason)s") % {"reason": translated(reason)})
    return schedules.start(schedule, caller, clock.now())


@writing()
def remove_schedule(caller: Caller, team: Team, schedule_id: int) -> None:
    """The tasks that it has started stay."""
    schedule = find_schedule(caller, team, schedule_id)
    team_changed(team, caller, "schedule removed", schedules.title_of(schedule))
    schedule.delete()


def _require_owner(caller: Caller) -> None:
    caller.require_owner(_("see or change schedules"))


def _text(task: str) -> str:
    return clean_text(task, what=_("task"), limit=limits.MESSAGE_BYTES, required=True)


def _member(caller: Caller, team: Team, agent: str) -> Member | None:
    return member_for_dispatch(caller, team, agent) if agent.strip() else None
