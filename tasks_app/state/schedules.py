"""What happens at a schedule's time: it starts a task, or it is skipped and says why."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.db.models import F, Prefetch, QuerySet
from django.utils.translation import gettext as _

from employees.roster.queries import find_employee
from jaw_web.access.caller import PANEL, Caller
from jaw_web.errors import NotFound
from jaw_web.live.publish import publish
from jaw_web.phrase import Phrase
from jaw_web.rows import possible_ids
from tasks_app.models import UNFINISHED, Firing, Member, Role, Schedule, Task, TaskKind, Team, TeamState
from tasks_app.state.budgets import SPENT
from tasks_app.state.cron import next_times
from tasks_app.state.messages import post
from tasks_app.state.task_draft import title_and_description
from tasks_app.state.task_insert import add_task
from tasks_app.state.team_queries import find_member
from tasks_app.state.transitions import leave_notice

FIRINGS_KEPT = 50
FIRINGS_SHOWN = 5
TEAM_STOPPED = {
    TeamState.PAUSED.value: Phrase("The team is paused."),
    TeamState.SHUT_DOWN.value: Phrase("The team is shut down."),
}


def get_schedule(team: Team, schedule_id: int) -> Schedule:
    if found := _loaded(team).filter(pk__in=possible_ids([schedule_id])).first():
        return found
    raise NotFound(_("%(team)s has no schedule %(id)s. It may have been removed.") % {"team": team, "id": schedule_id})


def with_results(team: Team) -> QuerySet[Schedule]:
    """Each has its last firings in `results`."""
    shown = ("title", "status", "reason", "summary")
    own = (field.name for field in Firing._meta.fields)
    last = Firing.objects.select_related("task").only(*own, *(f"task__{name}" for name in shown))[:FIRINGS_SHOWN]
    return _loaded(team).prefetch_related(Prefetch("firings", last, to_attr="results"))


def _loaded(team: Team) -> QuerySet[Schedule]:
    return Schedule.objects.filter(team=team).select_related("team", "member__employee")


def title_of(schedule: Schedule) -> str:
    return str(title_and_description(schedule.text)["title"])


def next_time(schedule: Schedule, after: datetime) -> datetime:
    return next_times(schedule.cron, schedule.timezone, after, 1)[0]


def standing_obstacle(schedule: Schedule) -> str:
    """Why every time is skipped until the owner does something. Empty if there is no such reason."""
    team = schedule.team
    return _agent_gone(schedule) or TEAM_STOPPED.get(team.state) or (SPENT.detail if team.over_budget else "")


def obstacle(schedule: Schedule) -> str:
    """Why it cannot start a task now. A reply or a retry may have opened an earlier task again, so all count."""
    if reason := standing_obstacle(schedule):
        return reason
    if still_open := schedule.firings.filter(task__status__in=UNFINISHED).first():
        return Phrase("Its task #%(id)s is still open.", id=still_open.task_id)
    return ""


def fire_if_due(schedule: Schedule, now: datetime) -> None:
    """However many times have passed, they count as one. Read the schedule in the same `writing()`."""
    due_at = schedule.next_at
    if due_at is None or due_at > now:
        return
    Schedule.objects.filter(pk=schedule.pk).update(next_at=next_time(schedule, now))
    if not (reason := obstacle(schedule)):
        start(schedule, PANEL, now, due_at)
    elif skip(schedule, reason, now) and _agent_gone(schedule):  # nothing else would tell the owner of this one
        tell_owner(schedule, reason)


def start(schedule: Schedule, by: Caller, now: datetime, due_at: datetime | None = None) -> Task:
    member = _taker(schedule)
    if member and member.follows_employee:
        member.save(update_fields=["employee"])
    leads = member and member.role == Role.LEADER and member.reports_to_id is None
    kind = TaskKind.GOAL if leads else TaskKind.TASK
    task = add_task(by, schedule.team, member, kind, **title_and_description(schedule.text))
    local = now.astimezone(ZoneInfo(schedule.timezone))
    leave_notice(task, f"Schedule {schedule.pk} started this task at {local:%Y-%m-%d %H:%M} ({schedule.timezone}).")
    _record(schedule, at=now, due_at=due_at, task=task)
    return task


def skip(schedule: Schedule, reason: str, now: datetime) -> bool:
    """Returns whether the reason is another than last time's."""
    last = schedule.firings.first()
    if last and last.skipped == reason:
        Firing.objects.filter(pk=last.pk).update(at=now, due_at=schedule.next_at, times=F("times") + 1)
        _announce(schedule)
        return False
    _record(schedule, at=now, due_at=schedule.next_at, skipped=reason)
    return True


def tell_owner(schedule: Schedule, reason: str) -> None:
    text = Phrase("The schedule “%(title)s” was skipped. %(reason)s", title=title_of(schedule), reason=reason)
    post(schedule.team, PANEL.name, None, text)


def _record(schedule: Schedule, **facts: object) -> None:
    Firing.objects.create(schedule=schedule, **facts)
    old = list(schedule.firings.values_list("pk", flat=True)[FIRINGS_KEPT:])
    Firing.objects.filter(pk__in=old).exclude(task__status__in=UNFINISHED).delete()
    _announce(schedule)


def _announce(schedule: Schedule) -> None:
    publish(schedule.team.topic, {"kind": "schedules"})


def _agent_gone(schedule: Schedule) -> str:
    if schedule.member and _taker(schedule) is None:
        return Phrase("%(name)s has been removed. Choose another agent for this schedule.", name=schedule.agent)
    return ""


def _taker(schedule: Schedule) -> Member | None:
    """Its member or, once that member or its employee is removed, whoever has been given the name since."""
    member = schedule.member
    if member and member.removed:
        member = find_member(schedule.team, schedule.agent)
    if member and member.follows_employee and member.employee is None:
        member.employee = find_employee(member.name)
        return member if member.employee else None
    return member
