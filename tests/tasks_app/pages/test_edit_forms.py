"""A form saves only what its user changed, and says so if someone else changed the same field."""

import pytest

from jaw_web.access.caller import OWNER
from tasks_app.actions import task_override
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import create_tasks
from tasks_app.actions.teams import create_team, edit_team
from tasks_app.models import Task, Team
from tasks_app.state.task_draft import TaskDraft
from tests.support.forms import Form

SCRIPT = "echo 'a  <b>'\n\n  false"


@pytest.fixture
def team(db):
    return create_team(OWNER, "t", repo=None, check_command=SCRIPT, setup=SCRIPT, description="One\nTwo", env=["A"])


@pytest.fixture(params=["page", "admin"])
def settings_form(request, admin_client, team):
    if request.param == "admin":
        return Form(admin_client, f"/admin/tasks_app/team/{team.pk}/change/")
    return Form(admin_client, "/teams/t/settings/save/", admin_client.get("/teams/t/settings/").text)


@pytest.fixture
def task(team):
    spawn(OWNER, team, "Ada", backend="external")
    return create_tasks(OWNER, team, [TaskDraft("First", description="One\nTwo")])[0]


@pytest.fixture(params=["page", "admin"])
def task_form(request, admin_client, task):
    urls = {"page": f"/teams/t/tasks/{task.pk}/edit/", "admin": f"/admin/tasks_app/task/{task.pk}/change/"}
    return Form(admin_client, urls[request.param])


def stored(*names):
    return Team.objects.values_list(*names).get(name="t")


def test_commands_keep_their_lines(settings_form, team):
    settings_form.submit(setup=f"{SCRIPT}\ntrue")
    assert stored("check_command", "setup", "description") == (SCRIPT, f"{SCRIPT}\ntrue", "One\nTwo")
    assert team.audit.get(action="edited").detail == "setup"


def test_an_old_page_leaves_the_other_settings_alone(settings_form, team):
    edit_team(OWNER, team, check_command="make", approval=True, env=[], budget_usd=2.5)
    settings_form.submit(max_rounds=5)
    assert stored("max_rounds", "check_command", "approval", "env", "budget_usd") == (5, "make", True, [], 2.5)


@pytest.mark.parametrize(
    ("name", "theirs", "typed", "mine", "sentence"),
    [
        ("check_command", "make\ntest", "pytest", "pytest", "changed “Check command” to: make\ntest"),
        ("env", [], "A\nB", ["A", "B"], "cleared “Environment variables”"),
        ("budget_usd", 2.5, "4", 4, "changed “Budget in dollars” to: 2.5"),
    ],
)
def test_the_same_setting_is_replaced_only_by_a_second_save(settings_form, team, name, theirs, typed, mine, sentence):
    edit_team(OWNER, team, **{name: theirs, "max_depth": 2})
    page = settings_form.submit(**{name: typed, "v1": "on"})
    assert sentence in page
    assert stored(name, "v1") == (theirs, False)
    Form(settings_form.client, settings_form.url, page).submit()
    assert stored(name, "v1", "max_depth") == (mine, True, 2)


def test_the_same_change_by_both_is_no_conflict(settings_form, team):
    edit_team(OWNER, team, setup="a\nb", approval=True, budget_usd=4)
    assert "someone else" not in settings_form.submit(setup="a\nb", approval="on", budget_usd="4", max_rounds=5)
    assert stored("max_rounds") == (5,)


def test_an_old_dialog_leaves_the_tasks_other_fields_alone(task_form, task):
    task_override.update(OWNER, task, description="Newer", agent="Ada", priority=3)
    task_form.submit(title="Renamed")
    now = Task.objects.values_list("title", "description", "member__name", "priority").get()
    assert now == ("Renamed", "Newer", "Ada", 3)


def test_the_same_field_of_a_task_is_replaced_only_by_a_second_save(task_form, task):
    task_override.update(OWNER, task, description="Theirs")
    page = task_form.submit(description="Mine")
    assert "changed “Description” to: Theirs" in page
    assert Task.objects.get().description == "Theirs"
    Form(task_form.client, task_form.url, page).submit()
    assert Task.objects.get().description == "Mine"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [({"title": " "}, "Title: "), ({"depends_on": "#1, x"}, "Depends on: “x”"), ({"priority": 2**31}, "priority")],
)
def test_a_bad_field_of_a_task_is_named(admin_client, task, typed, cause):
    assert cause in Form(admin_client, f"/teams/t/tasks/{task.pk}/edit/").submit(**typed)
