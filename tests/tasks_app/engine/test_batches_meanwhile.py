"""Batches and a red check, together with the other things that happen in a team."""

import pytest

from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from tasks_app.actions import task_reply, team_lifecycle
from tasks_app.actions import tasks as task_actions
from tasks_app.actions.task_wait import TeamActivity
from tasks_app.engine import check_results, merge_queue, queues, shipping, turn_advance
from tasks_app.models import Gate, Outcome, Purpose, Turn
from tasks_app.pages.reports.needs_you import waiting_tasks
from tasks_app.state import gates, takeovers
from tasks_app.state.receipt import receipt_markdown
from tasks_app.state.shipments import add_shipment
from tasks_app.state.transitions import reload_task
from tests.support.repos import commit, git
from tests.tasks_app.engine.test_batch_rules import GitDesk, good, passes

pytestmark = pytest.mark.django_db


@pytest.fixture
def desk(repo):
    return GitDesk(repo)


def running_check(desk):
    desk.schedule()
    return turn_advance.load(desk.team.turns.get(open=True, member=None).pk)


def agent_runs(desk):
    return desk.team.turns.filter(purpose="work").count()


def ask_for_a_merge(desk):
    with writing():
        shipment = add_shipment(desk.team, OWNER)
    shipping.advance(shipment.pk)
    return shipment


def see_through(desk, shipment):
    """Until it needs no more checks."""
    while True:
        shipping.advance(shipment.pk)
        shipment.refresh_from_db()
        if shipment.state != "checking":
            return shipment
        desk.settle()


@pytest.mark.parametrize("stage", ["checks", "merge_check"])
@pytest.mark.parametrize("deed", ["reply", "take over", "force", "pause"])
def test_the_others_land_checked_whatever_the_owner_does_to_the_culprit_in_a_batch(desk, stage, deed):
    desk.hand_in("good-0", "bad", "good-1")
    if stage == "merge_check":
        turn = running_check(desk)
        commit(desk.repo, {"mine": ""})
        desk.end(turn)
    assert running_check(desk).purpose == stage
    culprit = desk.team.tasks.get(title="bad")

    if deed == "reply":
        task_reply.reply(OWNER, culprit, "Once more")
    elif deed == "pause":
        team_lifecycle.pause(OWNER, desk.team)
        assert desk.settle() == 1
        team_lifecycle.resume(OWNER, desk.team)
    else:
        with writing():
            (gates.force_done if deed == "force" else takeovers.take_over)(culprit, OWNER)
    desk.settle()

    if deed == "force":  # which turns the branch red
        assert desk.titles(reason="check_red", rounds=0) == set(good(2))
    else:
        assert desk.titles(status="done", rounds=0) == desk.files() - {"mine"} == set(good(2))
        assert desk.files() in desk.checked


@pytest.mark.parametrize(("parallel", "at_once"), [(False, 1), (True, 2)])
def test_checks_run_one_at_a_time_unless_the_team_allows_more(repo, parallel, at_once):
    desk = GitDesk(repo, parallel_checks=parallel)
    for name in good(2):
        desk.hand_in(name)
        desk.schedule()
    assert desk.team.turns.filter(open=True, purpose="checks").count() == at_once


def test_taking_the_check_away_frees_a_batch_that_hangs(desk):
    desk.hand_in(*good(2))
    turn = running_check(desk)

    desk.edit(check_command="")
    desk.schedule()

    assert (desk.files(), Turn.objects.get(pk=turn.pk).halted) == (set(good(2)), True)


def test_the_old_commands_pass_lets_nothing_leave_after_the_check_has_changed(desk):
    desk.hand_in("good")
    desk.settle()
    commit(desk.repo, {"mine": ""})
    shipment = ask_for_a_merge(desk)
    turn = running_check(desk)

    desk.edit(check_command="false")
    desk.check = lambda files: False
    desk.end(turn, good=True)

    assert (see_through(desk, shipment).state, desk.files("main")) == ("refused", {"mine"})


def test_the_old_commands_pass_of_the_branch_lets_nothing_land_after_the_check_has_changed(desk):
    commit(desk.repo, {"sick": ""})
    desk.hand_in("good")
    desk.settle()
    commit(desk.repo, {"fix": ""})
    turn = running_check(desk)
    assert (turn.purpose, turn.task) == (Purpose.BASE_CHECK, None)

    desk.edit(check_command="false")
    desk.end(turn, good=True)

    assert not desk.team.checked_trees.exists()


@pytest.mark.parametrize("cure", ["a commit", "a task"])
def test_subtasks_go_on_when_the_branch_that_their_goal_started_from_turns_green(desk, cure):
    commit(desk.repo, {"sick": ""})
    goal = desk.add("goal")
    for name in good(2):
        desk.add(name, parent=goal.pk)
    desk.settle()
    assert desk.titles(reason="check_red") == set(good(2))

    commit(desk.repo, {"fix": ""}) if cure == "a commit" else desk.add("fix")
    next((True for _ in desk.run() if desk.titles(status="done") >= set(good(2))), None)

    assert desk.titles(status="done", rounds=0) >= set(good(2))
    goal = reload_task(goal)
    assert git(desk.repo, "diff", "--name-only", goal.base, goal.branch).split() == good(2)


def test_a_goal_that_conflicts_with_the_fix_stays_as_it_is_and_waiting_writes_nothing(desk):
    commit(desk.repo, {"sick": ""})
    goal = desk.add("goal")
    desk.add("good", parent=goal.pk)
    desk.settle()
    git(desk.repo, "switch", goal.branch)
    commit(desk.repo, {"README.md": "the goal's"})
    git(desk.repo, "switch", "main")
    commit(desk.repo, {"README.md": "mine", "fix": ""})
    desk.settle()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tasks_app.git.Repository.merge", None)
        assert desk.settle() == 0
    assert (desk.titles(reason="check_red"), desk.files(goal.branch)) == ({"good"}, {"sick"})


def test_attempts_wait_for_a_red_branch_too_and_are_then_checked_with_its_fix(desk):
    desk.hire("bob")
    commit(desk.repo, {"sick": ""})
    contest, *attempts = desk.contest("ann", "bob")
    desk.settle()
    assert [(each.reason, each.rounds) for each in map(reload_task, attempts)] == [("check_red", 0)] * 2
    assert waiting_tasks().count() == 1

    commit(desk.repo, {"fix": ""})
    desk.settle()

    assert (reload_task(contest).reason, agent_runs(desk)) == ("pick", 2)


def test_an_attempt_that_conflicts_with_the_fix_is_judged_where_it_started(desk):
    desk.hire("bob")
    commit(desk.repo, {"sick": ""})
    contest, first, _ = desk.contest("ann", "bob")
    desk.settle()

    commit(desk.repo, {"fix": "", first.title: "mine"})
    desk.settle()

    assert (reload_task(contest).reason, agent_runs(desk)) == ("none_passed", 2)


def test_whoever_waits_for_the_board_sees_no_rest_between_the_fix_landing_and_the_others_going_on(desk, monkeypatch):
    commit(desk.repo, {"sick": ""})
    desk.hand_in("good")
    desk.settle()
    monkeypatch.setattr(merge_queue, "_look_for_green", lambda team, may_check: False)  # that is a later transaction

    desk.add("fix")
    next(True for _ in desk.run() if desk.titles(status="done"))

    assert TeamActivity(desk.team).anywhere


def test_the_owner_is_still_asked_when_the_task_that_asked_leaves_a_paused_team(desk):
    commit(desk.repo, {"sick": ""})
    desk.hand_in(*good(2))
    desk.settle()
    team_lifecycle.pause(OWNER, desk.team)

    task_actions.cancel(OWNER, waiting_tasks().get())

    assert waiting_tasks().get().title == "good-1"


def test_a_batch_that_gave_no_answer_is_not_counted_as_a_failure(desk):
    desk.hand_in(*good(2))
    turn = running_check(desk)
    with writing():
        Turn.objects.filter(pk=turn.pk).update(open=False)
        check_results.handle_no_answer(turn)
    desk.check = lambda files: len(desk.checked) != 2

    desk.settle()

    assert desk.titles(status="done", rounds=0) == set(good(2))


@pytest.mark.parametrize(("cause", "state"), [("flaky", "done"), ("bad", "refused"), ("right", "waiting")])
def test_a_merge_asks_an_agent_for_a_repair_only_if_the_teams_work_is_at_fault(desk, cause, state):
    desk.hand_in("left")
    desk.settle()
    commit(desk.repo, {cause: ""})
    desk.check = lambda files: passes(files) and len(desk.checked) != 2
    team_lifecycle.pause(OWNER, desk.team)

    shipment = see_through(desk, ask_for_a_merge(desk))

    assert (shipment.state, desk.team.tasks.filter(kind="sync").exists()) == (state, cause == "right")
    assert ("even without" in shipment.detail) == (cause == "bad")


def test_a_long_merge_queue_does_not_hide_the_task_that_it_waits_for(desk, monkeypatch):
    monkeypatch.setattr(queues, "LOOKED_AT", 2)
    desk.hand_in("first")
    desk.settle()
    desk.hand_in(*good(2))
    turn = running_check(desk)
    commit(desk.repo, {"mine": ""})
    desk.end(turn)
    commit(desk.repo, {"first": "mine"})

    desk.settle()

    assert desk.titles(status="done") >= set(good(2))


def test_a_receipt_names_every_task_of_a_large_batch(desk):
    task = desk.add()
    with writing():
        proof = {"tree": "a" * 40, "checked_with": list(range(1001, 1032)), "flaky": True}
        gates.record(task, Gate.CHECKS, Outcome.PASS, "checks", "12 passed", **proof)
    assert "#1031. Flaky: the same files had just failed. 12 passed |" in receipt_markdown(task)
