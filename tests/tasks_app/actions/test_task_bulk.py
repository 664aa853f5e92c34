import pytest

from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, NotFound
from tasks_app.actions import task_bulk
from tasks_app.actions.members import remove_member
from tasks_app.actions.task_bulk import change_tasks
from tasks_app.actions.task_create import create_tasks
from tasks_app.state import events, transitions
from tasks_app.state.task_draft import TaskDraft
from tasks_app.state.transitions import reload_task
from tests.tasks_app.state.desk import Desk

pytestmark = pytest.mark.django_db


@pytest.fixture
def desk():
    desk = Desk()
    desk.hire("Ann")
    return desk


def change(desk, action, *tasks, **options):
    """Returns why each refused task was."""
    result = change_tasks(OWNER, desk.team, action, ids=[getattr(task, "pk", task) for task in tasks], **options)
    return {each["id"]: each["error"] for each in result["refused"]}


def standing(*tasks):
    return [f"{task.status} {task.reason}".strip() for task in map(reload_task, tasks)]


def test_start_takes_what_it_can_and_says_why_not_of_the_rest(desk):
    done, asking = desk.landed(), desk.step(desk.add(), good=False)
    first, cancelled = desk.add(backlog=True), desk.add()
    second = desk.add(backlog=True, depends_on=[first.pk])
    gone = desk.hire("Gone")
    orphan = desk.add(backlog=True, agent="Gone")
    remove_member(OWNER, gone)
    change(desk, "cancel", cancelled)

    refused = change(desk, "start", second, first, cancelled, orphan, done, asking, 2**70)

    assert standing(first, second, cancelled, orphan) == ["pending", "blocked dependency", "pending", "pending"]
    assert list(refused) == [done.pk, asking.pk, 2**70]
    assert "is done" in refused[done.pk] and "your answer" in refused[asking.pk] and "no task" in refused[2**70]
    assert change(desk, "start", first, second) == {}
    assert list(first.audit.values_list("action", "actor")) == [("created", OWNER.name), ("pending", OWNER.name)]


def test_cancel_has_the_consequences_that_it_has_alone_and_start_undoes_it(desk):
    running = desk.add()
    turn = desk.turn_on(running)
    parent, needed, lone = (desk.add(backlog=True) for _ in range(3))
    chosen_child, other_child = (desk.add(parent=parent.pk, backlog=True) for _ in range(2))
    waiter = desk.add(depends_on=[needed.pk])

    assert change(desk, "cancel", running, parent, needed, lone, chosen_child) == {}

    turn.refresh_from_db()
    assert turn.halted
    assert standing(running, lone, waiter) == ["cancelled", "cancelled", "blocked dependency_failed"]
    assert standing(chosen_child, other_child) == ["cancelled parent_ended"] * 2
    assert change(desk, "start", parent, chosen_child, needed, waiter) == {}
    assert standing(parent, other_child, waiter) == ["blocked subtasks", "pending", "blocked dependency"]


def test_assign_stops_no_run_and_moves_no_credit(desk):
    done, running = desk.landed(), desk.add()
    desk.turn_on(running)
    desk.hire("Bo")
    waiting = [desk.add(), desk.add(backlog=True)]

    assert list(change(desk, "assign", done, running, *waiting, agent="bo")) == [done.pk, running.pk]
    assert [reload_task(task).member.name for task in (done, running, *waiting)] == ["Ann", "Ann", "Bo", "Bo"]
    assert change(desk, "assign", *waiting, agent="") == {}
    assert {(task.member, task.addressed) for task in map(reload_task, waiting)} == {(None, False)}


@pytest.mark.parametrize(
    ("action", "options", "error"),
    [
        ("start", {}, Invalid),
        ("start", {"ids": [1], "status": "backlog"}, Invalid),
        ("start", {"status": "idle"}, Invalid),
        ("start", {"ids": [1], "agent": "Ann"}, Invalid),
        ("delete", {"ids": [1]}, Invalid),
        ("assign", {"ids": [1]}, Invalid),
        ("assign", {"ids": [1], "agent": "Nobody"}, NotFound),
    ],
)
def test_a_request_that_makes_no_sense_is_refused_whole(desk, action, options, error):
    with pytest.raises(error):
        change_tasks(OWNER, desk.team, action, **options)


def test_a_run_may_not(desk):
    run = desk.start(desk.turn_on(task := desk.add()))
    with pytest.raises(Forbidden):
        change_tasks(Caller("Ann", run_id=run.pk), desk.team, "cancel", ids=[task.pk])


def test_a_thousand_cards_take_few_queries_and_wake_the_scheduler_once(
    desk, django_assert_max_num_queries, monkeypatch
):
    with writing():
        create_tasks(OWNER, desk.team, [TaskDraft(f"Card {number}", backlog=True) for number in range(1000)])
    nudges = []
    monkeypatch.setattr(events, "nudge", lambda *args: nudges.append(args))
    for action, options in (
        ("assign", {"status": "backlog", "agent": "Ann"}),
        ("start", {"status": "backlog"}),
        ("cancel", {"status": "pending"}),
        ("start", {"status": "cancelled"}),
    ):
        with django_assert_max_num_queries(100):
            assert len(change_tasks(OWNER, desk.team, action, **options)["accepted"]) == 1000
    assert desk.team.tasks.filter(status="pending", member__name="Ann").count() == 1000
    assert len(nudges) == 4


def test_a_chain_is_cancelled_and_started_again_without_a_false_alarm(desk, monkeypatch):
    monkeypatch.setattr(task_bulk, "PER_TRANSACTION", 2)
    monkeypatch.setattr(transitions, "queue_alert", lambda *words: pytest.fail(f"An alert: {words}"))
    chain = [desk.add()]
    for _ in range(4):
        chain.append(desk.add(depends_on=[chain[-1].pk]))
    assert change(desk, "cancel", *chain) == change(desk, "start", *chain) == {}
    assert standing(*chain) == ["pending", *["blocked dependency"] * 4]


def test_a_contest_takes_its_attempts_with_it(desk):
    desk.hire("Bo")
    contest, *attempts = desk.contest("Ann", "Bo")
    assert list(change(desk, "assign", contest, agent="Bo")) == [contest.pk]
    assert change(desk, "cancel", contest, desk.add()) == {}
    assert standing(*attempts) == ["cancelled parent_ended"] * 2
    assert change(desk, "start", contest) == {}
    assert standing(*attempts) == ["pending"] * 2
