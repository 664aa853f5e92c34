"""The scheduler, the cards and the waiters agree on whether a task can start."""

import pytest

from employees.models import Host
from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from tasks_app.actions import members, task_claim, task_override, team_lifecycle
from tasks_app.models import Team
from tasks_app.state.team_activity import TeamActivity
from tasks_app.state.transitions import reload_task
from tasks_app.state.wait_reasons import WaitReasons
from tests.tasks_app.state.desk import Desk


def ann_is_busy(desk):
    desk.turn_on(desk.add())


def both_are_busy(desk):
    desk.hire("bo")
    ann_is_busy(desk)
    task_claim.claim(OWNER, desk.add(), "bo")


def the_machine_is_full(desk):
    ann_is_busy(desk)
    desk.hire("bo")
    Host.objects.update(max_runs=1)


def the_budget_is_spent(desk):
    Team.objects.update(budget_tokens=1, spent_tokens=1)


def only_an_external_member(desk):
    nobody_is_left(desk)
    desk.hire("bo", backend="external")


def nobody_is_left(desk):
    members.remove_member(OWNER, desk.team.members.get())


@pytest.mark.parametrize(
    ("situation", "reason", "words", "moves"),
    [
        (lambda desk: None, "queued", "Starts in a moment", True),
        (ann_is_busy, "queued", "until ann is free", True),
        (both_are_busy, "queued", "a free member", True),
        (the_machine_is_full, "queued", "Waits for room", True),
        (only_an_external_member, "queued", "external member", True),
        (nobody_is_left, "no_member", "No member can take it", False),
        (the_budget_is_spent, "budget", "budget is spent", False),
        (lambda desk: team_lifecycle.pause(OWNER, desk.team), "paused", "not running", False),
        (lambda desk: desk.team.members.update(trouble="Log in", trouble_reason="login"), "login", "Log in", False),
    ],
)
def test_a_ready_task(desk, situation, reason, words, moves):
    with writing():
        situation(desk)
    task = desk.add()

    said = WaitReasons(desk.team).why(task)

    assert said[0] == reason and words in said[1]
    assert TeamActivity(desk.team).in_any([task]) == moves
    assert bool(desk.turn_on(task)) == (words == "Starts in a moment")


def test_a_card_knows_that_a_reviewer_who_wrote_part_of_a_task_cannot_judge_it(desk):
    desk.hire("vera", gate="v1")
    task = desk.step(desk.add(agent="vera"), good=False)
    task = desk.step(task_override.update(OWNER, task, status="pending", agent="ann"))

    assert WaitReasons(desk.team).why(task)[0] == "no_member"
    assert not desk.turn_on(task)
    assert reload_task(task).reason == "no_member"


@pytest.mark.django_db
@pytest.mark.parametrize(("priority", "waits"), [(5, True), (0, False)])
def test_a_member_starts_no_lesser_work_just_before_its_task_frees_an_urgent_one(priority, waits):
    desk = Desk()
    desk.hire("ann")
    first, lesser = desk.add(priority=9), desk.add()
    desk.add(priority=priority, depends_on=[first.pk])
    assert desk.step(first).stage == "merge"
    assert (desk.turn_on(lesser) is None) == waits
