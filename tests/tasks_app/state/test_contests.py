"""Competing attempts, under the real rules and with no panel."""

import pytest

from employees.models import Run
from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, NotFound, Refused
from tasks_app.actions import approvals, inbox, task_override, team_lifecycle
from tasks_app.actions import tasks as task_actions
from tasks_app.actions.composer import run_composer_text
from tasks_app.actions.contests import pick
from tasks_app.actions.members import remove_member
from tasks_app.actions.task_create import dispatch
from tasks_app.actions.task_reply import reply
from tasks_app.api.runs import _visible_runs
from tasks_app.serializers.teams import members_json
from tasks_app.state import budgets
from tasks_app.state.attempts import lettered
from tasks_app.state.receipt import receipt_markdown
from tasks_app.state.task_queries import get_task
from tasks_app.state.team_activity import TeamActivity
from tasks_app.state.team_queries import members_of
from tasks_app.state.transitions import change_state, reload_task


@pytest.fixture
def rivals(desk):
    desk.hire("bo")
    return desk.contest("ann", "bo")


def stands(task):
    task = reload_task(task)
    return task.status, task.reason or task.stage


def test_a_contest_is_one_card_and_goes_on_as_its_winner(desk, rivals):
    contest, ann, bo = rivals
    after = desk.add(depends_on=[contest.pk])
    assert list(desk.team.tasks.cards().order_by("id")) == [contest, after]
    desk.step(ann)
    assert (stands(ann), stands(contest)) == (("blocked", "passed"), ("in_progress", ""))
    work = desk.step(bo).commit
    assert stands(contest) == ("blocked", "pick")
    assert list(desk.team.tasks.filter(needs_owner=True)) == [contest]

    task = pick(OWNER, contest, "BO", "It is shorter.")

    assert (task.stage, task.commit, task.member.name, task.author.name) == ("merge", work, "bo", "bo")
    assert (stands(ann), stands(after)) == (("cancelled", "lost"), ("blocked", "dependency"))
    assert "> It is shorter." in receipt_markdown(desk.land(task))
    assert stands(after) == ("pending", "")
    assert [landing.task for landing in desk.team.landings.all()] == [contest]


def test_each_attempt_meets_the_checks_and_v1_and_the_winner_then_v2_and_the_owner(desk, rivals):
    contest, ann, bo = rivals
    desk.hire("vera", gate="v1")
    desk.hire("val", gate="v2")
    desk.edit(check_command="true", approval=True)
    for attempt in (ann, bo):
        assert [desk.step(attempt).stage for _ in range(3)] == ["checks", "v1", "pick"]
    letter = next(letter for letter, attempt in lettered(contest).items() if attempt == bo)

    assert stands(desk.step(contest, answer="They are much alike.")) == ("review", "pick")
    task = desk.step(contest, answer=f"It has a test.\n\n**PICK: {letter}**")

    assert (task.stage, task.member.name) == ("v2", "bo")
    assert desk.step(task).reason == "approval"
    assert approvals.approve(OWNER, task).stage == "merge"
    assert [each.gate for each in task.gates.all()] == ["checks", "v1", "pick", "v2", "approval"]
    assert all(part in receipt_markdown(task) for part in ("> It has a test.", f"{letter}: bo", "| ann | not picked"))


def test_a_reviewer_that_names_no_attempt_leaves_the_pick_to_the_owner(desk, rivals):
    contest, ann, bo = rivals
    desk.hire("val", gate="v2")
    desk.step(ann), desk.step(bo)
    desk.step(contest, answer="VERDICT: PASS")
    assert stands(desk.step(contest, answer="PICK: C")) == ("blocked", "could_not_verify")
    assert stands(task_actions.retry(OWNER, contest)) == ("review", "pick")
    picking = desk.turn_on(contest)
    assert pick(OWNER, contest, "ann").stage == "v2"
    picking.refresh_from_db()
    assert picking.halted


def test_the_only_attempt_to_pass_needs_no_choosing(desk, rivals):
    contest, ann, bo = rivals
    desk.hire("val", gate="v2")
    desk.step(ann)
    task_actions.cancel(OWNER, bo)
    desk.schedule()
    assert (stands(contest), reload_task(contest).member.name) == (("review", "v2"), "ann")


def test_a_pick_stops_the_rivals_and_waits_for_the_winners_own_gates(desk, rivals):
    contest, ann, bo = rivals
    desk.edit(check_command="true")
    losing = desk.turn_on(bo)

    assert pick(OWNER, contest, "ann").is_contest
    desk.end(losing)
    assert stands(bo) == ("cancelled", "lost") and reload_task(bo).has_change
    reply(OWNER, contest, "Also this.")
    assert (ann.notes.count(), bo.notes.count()) == (1, 0)
    desk.step(ann), desk.step(ann, good=False), desk.step(ann)
    assert stands(contest) == ("in_progress", "")
    desk.step(ann)
    assert stands(contest) == ("review", "merge")
    assert contest.notes.filter(kind="reply").count() == 1


def test_a_pick_is_final(desk, rivals):
    contest, ann, bo = rivals
    desk.step(ann), desk.step(bo)
    pick(OWNER, contest, "ann")
    assert pick(OWNER, contest, "ann").gates.filter(gate="pick").count() == 1
    for deed in (
        lambda: pick(OWNER, contest, "bo"),
        lambda: reply(OWNER, bo, "Try again."),
        lambda: task_actions.retry(OWNER, bo),
        lambda: task_override.update(OWNER, bo, status="pending"),
        lambda: task_override.update(OWNER, ann, status="failed"),
    ):
        with pytest.raises(Refused, match="picked"):
            deed()
    assert reply(OWNER, ann, "One more thing.") == contest


def test_nothing_gets_round_the_pick(desk, rivals):
    contest, ann, _bo = rivals
    desk.step(ann)
    for task, change in [
        (ann, {"status": "done"}),
        (ann, {"agent": "bo"}),
        *((contest, {"status": status}) for status in ("done", "pending", "backlog", "blocked")),
        (contest, {"agent": "ann"}),
    ]:
        with pytest.raises(Refused):
            task_override.update(OWNER, reload_task(task), **change)
    for task in (contest, ann):
        with pytest.raises(Refused), writing():
            change_state(reload_task(task), landing=True)
    for links in ({"depends_on": [ann.pk]}, {"parent": ann.pk}, {"parent": contest.pk}):
        with pytest.raises((Refused, Invalid)):
            desk.add(**links)


def test_the_owner_can_force_a_picked_attempt_that_failed(desk, rivals):
    contest, ann, _bo = rivals
    desk.edit(check_command="true", max_rounds=1)
    desk.step(ann), desk.step(ann, good=False)
    assert stands(pick(OWNER, contest, "ann")) == ("failed", "none_passed")
    task = desk.land(task_override.update(OWNER, reload_task(contest), status="done"))
    assert (task.status, task.forced, task.commit) == ("done", True, reload_task(ann).commit)


def test_when_all_fail_the_task_fails_once_and_retry_or_a_reply_goes_on(desk, rivals):
    contest, ann, bo = rivals
    desk.edit(check_command="true", max_rounds=1)
    for attempt in (ann, bo):
        desk.step(attempt), desk.step(attempt, good=False)
    assert stands(contest) == ("failed", "none_passed")
    assert list(desk.team.tasks.filter(needs_owner=True)) == [contest]

    reply(OWNER, bo, "Only you.")
    assert [stands(each)[0] for each in rivals] == ["in_progress", "failed", "pending"]
    task_actions.cancel(OWNER, contest)
    assert [stands(each)[0] for each in rivals] == ["cancelled", "failed", "cancelled"]
    task_actions.retry(OWNER, contest)
    assert [stands(each)[0] for each in rivals] == ["in_progress", "pending", "pending"]


def test_a_reply_or_an_edit_reaches_every_attempt(desk, rivals):
    contest, ann, bo = rivals
    desk.step(ann)
    assert stands(desk.step(bo, good=False)) == ("blocked", "question")
    assert stands(contest) == ("blocked", "attempts")
    assert stands(reply(OWNER, contest, "The blue one.")) == ("in_progress", "")
    task_override.update(OWNER, contest, dod="It is blue.")
    for attempt in map(reload_task, (ann, bo)):
        assert (attempt.status, attempt.dod) == ("pending", "It is blue.")
        assert attempt.notes.filter(text="The blue one.", told=False).exists()


def test_a_contest_rides_out_a_spent_budget_a_pause_and_a_removed_member(desk, rivals):
    contest, ann, bo = rivals
    desk.edit(budget_tokens=10)
    with writing():
        budgets.spend(desk.team_id, 11, None)
    for turn in (desk.turn_on(ann), desk.turn_on(bo)):
        desk.end(turn)
    assert stands(contest) == ("blocked", "attempts")
    team_lifecycle.pause(OWNER, desk.team)
    desk.edit(budget_tokens=100)
    assert stands(contest) == ("in_progress", "")
    assert not TeamActivity(desk.team).in_any([reload_task(contest)])
    team_lifecycle.resume(OWNER, desk.team)
    assert TeamActivity(desk.team).in_any([reload_task(contest)])
    remove_member(OWNER, bo.member)
    desk.step(ann)
    assert (stands(contest), stands(bo)) == (("blocked", "pick"), ("cancelled", ""))


def test_rivals_neither_see_nor_reach_each_other(desk, rivals):
    contest, ann, bo = rivals
    desk.hire("cy")
    as_ann, _as_bo = (Caller(each.member.name, desk.start(desk.turn_on(each)).pk) for each in (ann, bo))
    team = desk.team

    assert get_task(team, ann.pk, as_ann) == ann
    with pytest.raises(NotFound):
        get_task(team, bo.pk, as_ann)
    assert [each["task"] for each in members_json(members_of(team), as_ann)] == [ann.pk, None, None]
    assert [message.recipient for message in inbox.broadcast(as_ann, team, "Hello")] == ["cy"]
    for deed in (lambda: inbox.send(as_ann, team, "bo", "Hello"), lambda: pick(as_ann, contest, "ann")):
        with pytest.raises(Forbidden):
            deed()
    pick(OWNER, contest, "ann")
    assert inbox.send(as_ann, team, "bo", "Hello")
    desk.step(ann)
    assert get_task(team, ann.pk, as_ann) == contest


def test_a_rivals_runs_are_hidden_with_its_set_up(desk, rivals):
    _contest, ann, bo = rivals
    own, _rivals = (desk.start(desk.turn_on(each)) for each in (ann, bo))
    with writing():
        bo.turns.update(setup=Run.objects.create(agent="set-up", runtime="command", keeper_pid=0, keeper_started=0))
    assert list(_visible_runs(Caller("ann", own.pk))) == [own]


def test_who_may_compete(desk):
    desk.hire("Bo Peep")
    desk.hire("vera", gate="v1")
    for also, refusal in [(["ANN"], "named twice"), (["vera"], "Only workers"), (["nobody"], "nobody")]:
        with pytest.raises(Refused, match=refusal):
            dispatch(OWNER, desk.team, agent="ann", also=also, text="Go")
    assert not desk.team.tasks.exists()

    contest = run_composer_text(OWNER, desk.team, "@ann, @bo peep @media rules are too narrow")
    assert contest.title == "@media rules are too narrow"
    assert [each.member.name for each in contest.attempts.order_by("id")] == ["ann", "Bo Peep"]
