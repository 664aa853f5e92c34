"""Seats and their employees, and putting another in a seat."""

import pytest

from employees.models import Employee, Host, Run
from employees.roster.actions import add_employee, edit_employee, remove_employee
from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, Refused
from tasks_app.actions.contests import pick
from tasks_app.actions.members import member_for_dispatch, replace_member, spawn
from tasks_app.actions.tasks import dismiss
from tasks_app.engine import turn_advance, turn_finish, turn_start
from tasks_app.models import Team, Turn
from tasks_app.pages.reports.track_record import track_record
from tasks_app.state.transitions import reload_task
from tests.support.forms import Form
from tests.tasks_app.state.desk import Desk

TEAM_TAB = "/teams/desk/settings/"


@pytest.fixture
def desk(db):
    desk = Desk()
    with writing():
        Host.objects.update(runtimes=["command", "claude"])
    return desk


def fails(desk, task, trouble="missing_binary"):
    turn = desk.turn_on(task)
    with writing():
        facts = {"runtime": turn.member.runtime, "keeper_pid": 0, "keeper_started": 0, "error": "No."}
        turn.run = Run.objects.create(status="failed", trouble=trouble, **facts)
        Turn.objects.filter(pk=turn.pk).update(run=turn.run)
    turn_finish.close(turn, snapshot=None, tree="")
    return reload_task(task)


def test_a_seat_on_its_employees_runtime_has_its_model(desk):
    add_employee(OWNER, "Bo", runtime="claude", model="opus", effort="max")
    same = spawn(OWNER, desk.team, "bo", runtime="Claude")
    other = spawn(OWNER, desk.team, "other", employee="Bo", runtime="codex")
    assert (same.model, same.effort, other.model) == ("opus", "max", "default")


def test_both_pages_say_that_a_seat_keeps_its_copy_and_it_can_take_the_edit(desk, admin_client):
    bo = add_employee(OWNER, "Bo", runtime="claude")
    seat = spawn(OWNER, desk.team, "Bo")
    assert "Differs" not in admin_client.get(TEAM_TAB).text
    edit_employee(OWNER, bo, model="opus", timeout=5)
    assert "desk / Bo" in admin_client.get("/roster/edit/Bo/").text
    assert "Differs from the employee Bo in: Model, Time limit (seconds)." in admin_client.get(TEAM_TAB).text

    Form(admin_client, "/teams/desk/settings/members/Bo/replace/?employee=Bo").submit()
    seat.refresh_from_db()
    assert (seat.model, seat.timeout) == ("opus", 5)
    assert "Differs" not in admin_client.get(TEAM_TAB).text


def test_a_dispatchs_seat_shows_no_old_settings_once_its_employee_is_removed(desk, admin_client):
    bo = add_employee(OWNER, "Bo", runtime="claude", model="first")
    with writing():
        seat = member_for_dispatch(OWNER, desk.team, "Bo")
    task = desk.add(agent="Bo")
    remove_employee(OWNER, edit_employee(OWNER, bo, model="second"))
    seat.refresh_from_db()
    assert seat.profile.model == "second"
    page = admin_client.get(TEAM_TAB).text
    assert "Its employee has been removed" in page and "claude second" not in page

    assert desk.turn_on(task) is None
    replace_member(OWNER, seat, model="third")
    assert desk.turn_on(task).member == seat


def test_a_dispatchs_seat_follows_again_once_it_is_its_employee_again(desk):
    add_employee(OWNER, "Bo", runtime="claude")
    with writing():
        seat = member_for_dispatch(OWNER, desk.team, "Bo")
    assert replace_member(OWNER, seat, model="opus").profile.model == "opus"
    assert replace_member(OWNER, seat, employee="Bo").follows_employee


def test_the_chart_shows_the_stand_in_of_an_idle_seat(desk, admin_client):
    spawn(OWNER, desk.team, "bo", runtime="codex", stand_in={"runtime": "claude", "model": "opus"})
    page = admin_client.get(TEAM_TAB).text
    assert "Stand-in: claude opus" in page and "codex is not installed." in page


@pytest.mark.parametrize("trouble", ["missing_binary", "login", "model"])
def test_the_card_offers_a_replacement_after_which_its_task_goes_on(desk, admin_client, trouble):
    seat = spawn(OWNER, desk.team, "bo", runtime="codex", model="gone", brief="Be brief", run_brief=False)
    dismissed = dismiss(OWNER, fails(desk, desk.add(agent="bo"), trouble))
    task = fails(desk, desk.add(agent="bo"), trouble)
    url = "/teams/desk/settings/members/bo/replace/"
    for page in ("/needs-you/", f"/teams/desk/tasks/{task.pk}/", TEAM_TAB):
        assert url in admin_client.get(page).text

    Form(admin_client, f"{url}?runtime=claude").submit()
    member = desk.turn_on(task).member
    assert (member, member.runtime, member.model, member.trouble) == (seat, "claude", "default", "")
    assert (member.brief, reload_task(dismissed).status) == ("Be brief", "failed")


def test_a_verifier_that_could_not_run_is_replaced_and_judges(desk, admin_client):
    desk.hire("ann")
    judge = spawn(OWNER, desk.team, "judge", role="reviewer", runtime="codex")
    task = fails(desk, desk.step(desk.add()))
    assert task.reason == "could_not_verify"
    assert "Replace judge" in admin_client.get("/needs-you/").text
    replace_member(OWNER, judge, runtime="claude")
    assert desk.step(task).stage == "merge"


def test_a_run_under_way_is_stopped_and_its_task_stays_with_the_seat(desk):
    ann, task = desk.hire("ann"), desk.add()
    turn = desk.turn_on(task)
    desk.hire("idle")
    replace_member(OWNER, ann, runtime="claude")
    turn.refresh_from_db()
    assert turn.halted
    desk.end(turn)
    assert desk.turn_on(task).member == ann


def test_earlier_work_stays_on_the_earlier_employees_record(desk):
    first, second = (add_employee(OWNER, name, command="true") for name in ("First", "Second"))
    seat = spawn(OWNER, desk.team, "seat", employee="First")
    task = desk.landed()
    with writing():
        Run.objects.update(employee=first)
    replace_member(OWNER, seat, employee="Second")
    assert (track_record(first).tasks, track_record(second).tasks) == ([task], [])


def test_an_attempt_goes_on_with_the_replacement_and_a_win_stays_with_whoever_earned_it(desk):
    first, second, third = (add_employee(OWNER, name, command="true") for name in ("First", "Second", "Third"))
    seat = spawn(OWNER, desk.team, "seat", employee="First")
    desk.hire("rival")
    contest, attempt, _rival = desk.contest("seat", "rival")
    cut_off = desk.turn_on(attempt)
    desk.start(cut_off)

    replace_member(OWNER, seat, employee="Second")
    desk.end(turn_advance.load(cut_off.pk))
    assert desk.step(attempt).reason == "passed"
    with writing():
        Run.objects.update(employee=second)
        Run.objects.filter(turn=cut_off).update(employee=first)
    pick(OWNER, contest, "seat")
    replace_member(OWNER, seat, employee="Third")

    records = map(track_record, (first, second, third))
    assert [(each.wins, each.contests) for each in records] == [(0, 0), (1, 1), (0, 0)]


def test_another_employee_does_not_resume_a_session_that_has_the_old_ones_instructions(desk):
    first, _ = (add_employee(OWNER, name, runtime="claude") for name in ("First", "Second"))
    seat = spawn(OWNER, desk.team, "seat", employee="First")
    turn = desk.turn_on(desk.add())
    run = desk.start(turn)
    with writing():
        Run.objects.update(employee=first, runtime="claude", session_id="s", host=turn.host)
    turn.member = replace_member(OWNER, seat, model="opus")
    assert turn_start._session_to_resume(turn, "claude") == run
    turn.member = replace_member(OWNER, seat, employee="Second")
    assert turn_start._session_to_resume(turn, "claude") is None


def test_a_refused_replacement_changes_nothing(desk):
    seat = spawn(OWNER, desk.team, "bo", runtime="claude")
    run = desk.start(desk.turn_on(desk.add()))
    with pytest.raises(Forbidden):
        replace_member(Caller("bo", run_id=run.pk), seat, model="opus")
    with pytest.raises(Refused, match="change nothing"):
        replace_member(OWNER, seat, runtime="claude")
    with pytest.raises(Invalid, match="needs a command"):
        replace_member(OWNER, seat, runtime="command")
    with pytest.raises(Refused, match="external"):
        replace_member(OWNER, spawn(OWNER, desk.team, "out", backend="external"), model="opus")
    seat.refresh_from_db()
    assert (seat.runtime, seat.model, seat.turns.get().halted) == ("claude", "default", False)


@pytest.mark.parametrize(
    ("fields", "reviewers"),
    [({}, "big"), ({"reviewer_model": "wise"}, "wise"), ({"reviewer_runtime": "codex"}, "default")],
)
def test_new_team_takes_a_model(db, admin_client, fields, reviewers):
    form = {"runtime": "claude", "model": "big"} | fields
    admin_client.post("/new-team/", form | {"template": "leader-worker-reviewer", "name": "led"})
    admin_client.post("/new-team/", form | {"name": "alone"})
    seats = set(Team.objects.get(name="led").members.values_list("role", "model"))
    assert seats == {("leader", "big"), ("worker", "big"), ("reviewer", reviewers)}
    assert Team.objects.get(name="alone").members.get().model == "big"
    assert not Employee.objects.exists()
