"""What happens at a schedule's time, on a clock that the test sets."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone

from employees.roster.actions import add_employee, edit_employee, remove_employee
from jaw_web import limits
from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, NotFound, Refused, TooLarge
from tasks_app.actions import schedules as actions
from tasks_app.actions.members import remove_member
from tasks_app.actions.team_lifecycle import pause, resume
from tasks_app.actions.teams import create_team
from tasks_app.engine.schedule_clock import ScheduleClock
from tasks_app.models import Message, Schedule, Status, Task, Team
from tasks_app.serializers.schedules import schedule_json, schedules_json
from tasks_app.state import schedules
from tasks_app.state.transitions import move, reload_task


@pytest.fixture
def at(monkeypatch):
    """Sets the clock to a time in June, and has two workers look at it. Returns the new tasks."""
    clocks = ScheduleClock(), ScheduleClock()

    def at(day, hour=9, minute=0):
        known = list(Task.objects.values_list("pk", flat=True))
        monkeypatch.setattr(timezone, "now", lambda: datetime(2026, 6, day, hour, minute, tzinfo=UTC))
        for clock in clocks:
            clock.fire_due_schedules()
        return list(Task.objects.exclude(pk__in=known))

    return at


@pytest.fixture
def add(desk, at):
    at(1, 8)
    usual = {"cron": "0 9 * * *", "timezone": "UTC", "task": "Update the packages\nOne at a time."}
    return lambda **fields: actions.add_schedule(OWNER, desk.team, **usual | fields)


@writing()
def cancel(task):
    move(reload_task(task), Status.CANCELLED, OWNER)


def skips(schedule):
    return [(each.skipped, each.times) for each in schedule.firings.filter(task=None)]


def test_a_time_starts_one_task_in_its_zone(add, at):
    add(cron="0 18 * * *", timezone="Asia/Seoul", agent="ann")
    assert at(1, 8, 59) == []
    [task] = at(1)
    assert (task.title, task.member.name, task.status) == ("Update the packages", "ann", "pending")
    assert "2026-06-01 18:00 (Asia/Seoul)" in task.notes.get().text
    cancel(task)
    assert at(1, 9, 1) == []
    assert len(at(2)) == 1


def test_missed_times_run_once(add, at):
    schedule = add()
    [task] = at(9, 14)
    cancel(task)
    assert at(9, 15) == []
    assert (schedule.firings.get().was_late, schedule_json(schedule)["next_times"][0]) == (
        True,
        "2026-06-10T09:00:00+00:00",
    )


def test_none_starts_while_an_earlier_task_is_open(add, at, desk):
    schedule = add()
    [first] = at(1)
    assert at(2) == at(3) == []
    assert skips(schedule) == [(f"Its task #{first.pk} is still open.", 2)]
    with pytest.raises(Refused, match="still open"):
        actions.run_schedule(OWNER, desk.team, schedule.pk)

    cancel(first)
    cancel(*at(4))
    with writing():
        move(reload_task(first), Status.PENDING, OWNER)
    assert at(5) == []


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"state": "paused"}, "The team is paused."),
        ({"state": "shutdown"}, "The team is shut down."),
        ({"budget_tokens": 5, "spent_tokens": 5}, "The team's budget is spent. Raise it to carry on."),
    ],
)
def test_a_stopped_team_skips_its_times_and_says_why(add, at, desk, facts, reason):
    schedule = add()
    with writing():
        Team.objects.filter(pk=desk.team_id).update(**facts)
    assert at(1) == []
    shown = schedule_json(schedule)
    assert shown["warning"] == shown["results"][0]["skipped"] == reason
    with pytest.raises(Refused, match=reason):
        actions.run_schedule(OWNER, desk.team, schedule.pk)


def test_a_skipped_time_is_not_made_up_for(add, at, desk):
    add()
    pause(OWNER, desk.team)
    at(1)
    resume(OWNER, desk.team)
    assert at(1, 10) == []
    assert len(at(2)) == 1


def test_pausing_resuming_editing_and_running_by_hand(add, at, desk):
    schedule = add()

    def edit(**changes):
        return actions.edit_schedule(OWNER, desk.team, schedule.pk, **changes).next_at

    assert edit(paused=True) is edit(cron="0 10 * * *") is None
    assert at(3, 12) == []
    cancel(actions.run_schedule(OWNER, desk.team, schedule.pk))
    assert edit(paused=False) == edit(task="Another") == datetime(2026, 6, 4, 10, tzinfo=UTC)
    assert edit(timezone="Europe/Berlin") == datetime(2026, 6, 4, 8, tzinfo=UTC)
    assert [task.title for task in at(4, 8)] == ["Another"]

    actions.remove_schedule(OWNER, desk.team, schedule.pk)
    assert (at(5), Task.objects.count()) == ([], 2)


def test_a_removed_member_skips_it_until_the_name_is_given_again(add, at, desk):
    schedule = add(agent="ann")
    remove_member(OWNER, schedule.member)
    assert at(1) == at(2) == []
    assert skips(schedule) == [("ann has been removed. Choose another agent for this schedule.", 2)]
    assert "ann has been removed" in Message.objects.get(member=None).body

    successor = desk.hire("Ann")
    assert [task.member for task in at(3)] == [successor]


def test_it_follows_a_renamed_employee_and_stops_for_a_removed_one(add, at):
    employee = add_employee(OWNER, "Night", command="true")
    schedule = add(agent="night")
    edit_employee(OWNER, employee, name="Owl")
    [task] = at(1)
    assert (task.member.employee, schedule_json(schedule)["agent"]) == (employee, "Owl")

    cancel(task)
    remove_employee(OWNER, employee)
    assert at(2) == []
    assert "has been removed" in schedule_json(schedule)["warning"]


def test_a_leader_gets_a_goal_and_a_team_without_workers_is_warned(add, at, desk):
    desk.hire("leader")
    add(agent="leader")
    assert [task.kind for task in at(1)] == ["goal"]
    remove_member(OWNER, desk.team.members.get(name="ann"))
    assert "no worker" in schedule_json(add())["warning"]


def test_a_broken_schedule_is_paused_and_holds_up_no_other(add, at):
    broken, _sound = add(), add(task="Sound")
    with writing():
        Schedule.objects.filter(pk=broken.pk).update(timezone="Gone/Away")
    assert [task.title for task in at(1)] == ["Sound"]
    shown = schedule_json(broken)
    assert shown["paused"]
    assert "Gone/Away" in shown["results"][0]["skipped"]


def test_the_history_and_the_number_of_schedules_are_bounded(add, at, monkeypatch):
    monkeypatch.setattr(schedules, "FIRINGS_KEPT", 2)
    monkeypatch.setattr(limits, "SCHEDULES", 1)
    schedule = add()
    for day in (1, 2, 3):
        cancel(*at(day))
    assert [each.at.day for each in schedule.firings.all()] == [3, 2]
    with pytest.raises(TooLarge, match="limit of 1 schedules"):
        add()


def test_only_the_owner_reaches_a_schedule_and_only_through_its_team(add, desk):
    schedule, agent = add(), Caller("ann", run_id=1)
    with pytest.raises(Forbidden):
        actions.add_schedule(agent, desk.team, cron="* * * * *", timezone="UTC", task="More")
    with pytest.raises(Forbidden):
        actions.list_schedules(agent, desk.team)
    other = create_team(OWNER, "other", repo=None)
    for action in (actions.edit_schedule, actions.run_schedule, actions.remove_schedule):
        with pytest.raises(Forbidden):
            action(agent, desk.team, schedule.pk)
        with pytest.raises(NotFound):
            action(OWNER, other, schedule.pk)


def test_waiting_asks_the_database_nothing_and_a_list_asks_it_three_times(add, at, desk, django_assert_num_queries):
    team, clock = desk.team, ScheduleClock()
    for _ in range(3):
        add(agent="ann")
    at(1)
    clock.fire_due_schedules()
    with django_assert_num_queries(0):
        clock.fire_due_schedules()
    with django_assert_num_queries(3):
        schedules_json(team, actions.list_schedules(OWNER, team))
