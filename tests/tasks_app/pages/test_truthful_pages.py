"""Pages say who did what, and whom a task waits for."""

import re

import pytest
from django.urls import reverse

from jaw_web.access import users
from jaw_web.access.caller import OWNER, Caller
from jaw_web.db import writing
from tasks_app.actions import inbox, task_override, tasks
from tasks_app.state.messages import post
from tasks_app.state.transitions import reload_task
from tasks_app.state.wait_reasons import WaitReasons
from tests.support.forms import Form
from tests.tasks_app.state.desk import Desk


@pytest.fixture
def desk(db):
    desk = Desk(max_runs=1)
    desk.hire("ann")
    desk.hire("bob")
    return desk


def words(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.text).split())


def test_the_audit_trail_names_each_deed_and_who_did_it(desk, admin_client):
    task = desk.add()
    turn = desk.turn_on(task)
    task_override.update(OWNER, task, agent="bob")
    desk.end(turn)
    turn = desk.turn_on(task)
    task_override.release(Caller("admin"), task)
    desk.end(turn)
    tasks.cancel(OWNER, task)
    tasks.retry(Caller("kim"), task)

    trail = words(admin_client.get(reverse("team-audit", args=["desk"])))
    for line in (f"user #{task.pk} Reassigned bob", f"You #{task.pk} Released", f"kim #{task.pk} Retried"):
        assert line in trail
    assert "Pending" not in trail
    admin_client.force_login(users.owner())
    assert f"You #{task.pk} Reassigned bob" in words(admin_client.get(reverse("team-audit", args=["desk"])))


def test_a_message_to_the_owner_is_to_every_user(desk, admin_client):
    with writing():
        post(desk.team, "ann", None, "Hello")
    assert "ann to You" in words(admin_client.get("/teams/desk/inbox/"))


def test_a_task_that_went_back_to_its_author_says_so_and_can_be_opened_to_anyone(desk, admin_client):
    task = tasks.retry(OWNER, desk.step(desk.add(), good=False))
    url = f"/teams/desk/tasks/{task.pk}/edit/"
    assert '<option value="ann" selected>' in admin_client.get(url).text

    Form(admin_client, url).submit(title="Renamed")
    assert (reload_task(task).member.name, reload_task(task).addressed) == ("ann", False)

    Form(admin_client, url).submit(agent="")
    assert reload_task(task).member is None


def test_a_card_waits_for_room_and_not_for_an_idle_member(desk):
    first, second = desk.add(), desk.add(agent="bob")
    desk.turn_on(first)
    assert "as many agents are running as the machine allows" in WaitReasons(desk.team).why(second)[1]


def test_two_equal_broadcasts_show_as_two(desk, admin_client):
    for _ in range(2):
        inbox.broadcast(OWNER, desk.team, "Stand up")
    for query in ("", "?with=ann"):
        assert words(admin_client.get(f"/teams/desk/inbox/{query}")).count("Stand up") == 2


def test_a_run_that_a_message_started_has_a_link_and_a_stop(desk, admin_client):
    inbox.send(OWNER, desk.team, "ann", "Hello")
    desk.schedule()
    run = desk.start(desk.team.turns.get())

    for page in (reverse("team-settings", args=["desk"]), reverse("team-monitor", args=["desk"])):
        assert f'href="{reverse("run", args=[run.pk])}"' in admin_client.get(page).text
    stop = reverse("run-stop", args=[run.pk])
    assert f'hx-post="{stop}"' in admin_client.get(reverse("run", args=[run.pk])).text
    admin_client.post(stop)
    assert desk.team.turns.get().halted


def test_needs_you_shows_the_question_of_a_follow_up_run(desk, admin_client):
    task = desk.add()
    turn = desk.turn_on(task)
    inbox.send(OWNER, desk.team, "ann", "One more thing")
    desk.end(turn, answer="TASK_DONE: the earlier result")
    assert desk.step(task, answer="TASK_BLOCKED: which colour?").followed_up

    page = words(admin_client.get(reverse("needs-you")))
    assert ("which colour?" in page, "the earlier result" in page) == (True, False)
