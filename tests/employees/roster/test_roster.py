import unicodedata

import pytest
from django.utils import timezone

from employees.models import Employee, Host
from employees.roster import actions
from employees.roster.defaults import ensure_default_employees
from employees.roster.queries import get_employee, prompt_preview
from jaw_web.access.caller import OWNER, Caller
from jaw_web.errors import Forbidden, Invalid, NotFound, Refused
from tasks_app.actions.members import spawn
from tasks_app.actions.teams import create_team

pytestmark = pytest.mark.django_db
DEFAULTS = ["Frontend", "Backend", "Documentation", "Data", "Reviewer"]


def names():
    return list(Employee.objects.values_list("name", flat=True))


def test_defaults_use_an_installed_runtime(tmp_path, monkeypatch):
    (tmp_path / "gemini").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    ensure_default_employees()
    assert names() == DEFAULTS
    assert set(Employee.objects.values_list("runtime", "model")) == {("gemini", "default")}


def test_each_default_has_the_skill_of_its_role():
    ensure_default_employees()
    for name in DEFAULTS:
        assert f"Skill: dev-{name.lower()}" in [section.title for section in prompt_preview(get_employee(name))]


def test_removed_defaults_stay_removed_until_a_reset():
    ensure_default_employees()
    for employee in Employee.objects.all():
        actions.remove_employee(OWNER, employee)
    ensure_default_employees()
    assert names() == []
    actions.reset_employees(OWNER)
    assert names() == DEFAULTS


def test_reset_restores_defaults_in_place_and_leaves_the_rest():
    ensure_default_employees()
    mine = actions.add_employee(OWNER, "Mine", instructions="Keep me")
    edited = actions.edit_employee(OWNER, get_employee("data"), name="DATA", access="full", fallback="mine")
    actions.reset_employees(OWNER)
    edited.refresh_from_db()
    mine.refresh_from_db()
    assert (edited.name, edited.access, edited.fallback) == ("Data", "workspace", None)
    assert mine.instructions == "Keep me"


def test_reset_leaves_the_users_own_employee_that_has_a_defaults_name():
    ensure_default_employees()
    actions.remove_employee(OWNER, get_employee("Data"))
    actions.remove_employee(OWNER, get_employee("Reviewer"))
    actions.add_employee(OWNER, "data", instructions="Keep me")
    actions.edit_employee(OWNER, get_employee("Backend"), name="Reviewer", instructions="Keep me")
    actions.reset_employees(OWNER)
    assert [get_employee(name).instructions for name in ("Data", "Reviewer", "Backend")] == ["Keep me", "Keep me", ""]


def test_a_new_runtime_brings_its_defaults_but_the_same_one_does_not():
    employee = actions.add_employee(OWNER, "Ada", runtime="claude", model="haiku", effort="low")
    assert actions.edit_employee(OWNER, employee, runtime="Claude").model == "haiku"
    moved = actions.edit_employee(OWNER, employee, runtime="gemini")
    assert (moved.model, moved.effort) == ("default", "")
    assert actions.edit_employee(OWNER, employee, runtime="codex", model="mine").model == "mine"


def test_an_edit_from_a_stale_copy_keeps_other_changes():
    stale = actions.add_employee(OWNER, "Ada")
    actions.edit_employee(OWNER, get_employee("Ada"), role="backend")
    assert actions.edit_employee(OWNER, stale, timeout=5).specialty == "backend"


def test_names_match_across_case_and_unicode_form():
    actions.add_employee(OWNER, "개발자 Kim")
    typed = unicodedata.normalize("NFD", "개발자 KIM")
    assert get_employee(typed).name == "개발자 Kim"
    with pytest.raises(Refused, match="already"):
        actions.add_employee(OWNER, typed)
    with pytest.raises(NotFound, match="Did you mean 개발자 Kim"):
        get_employee("개발자 Kin")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"runtime": "clod"}, "not a valid runtime"),
        ({"runtime": "command"}, "Give its command"),
        ({"command": "echo 'open"}, "unclosed quote"),
        ({"model": "--yolo"}, "as an option"),
        ({"skills": ["dev-fronted"]}, "Did you mean dev-frontend"),
        ({"access": "root"}, "read-only, workspace, full"),
        ({"writable": ["build"]}, "not a full path"),
        ({"env": ["JAW_BOSS_TOKEN"]}, "panel's own"),
        ({"fallback": "Nobody"}, "no employee named"),
        ({"timeout": -1}, "time limit"),
        ({"colour": "red"}, "no field"),
    ],
)
def test_a_bad_field_is_refused_and_nobody_is_hired(fields, message):
    with pytest.raises(Refused, match=message):
        actions.add_employee(OWNER, "Ada", **fields)
    assert names() == []


def test_a_secret_given_with_its_name_is_not_repeated():
    with pytest.raises(Invalid, match="NPM_TOKEN") as refusal:
        actions.add_employee(OWNER, "Ada", env=["NPM_TOKEN=hunter2"])
    assert "hunter2" not in str(refusal.value)


def test_an_employee_is_not_its_own_fallback():
    with pytest.raises(Invalid, match="own fallback"):
        actions.edit_employee(OWNER, actions.add_employee(OWNER, "Ada"), fallback="ada")


def test_an_agent_cannot_change_the_roster():
    employee, agent = actions.add_employee(OWNER, "Ada"), Caller("Ada", run_id=1)
    for deed in (
        lambda: actions.add_employee(agent, "Bo"),
        lambda: actions.edit_employee(agent, employee, access="full"),
        lambda: actions.remove_employee(agent, employee),
        lambda: actions.reset_employees(agent),
    ):
        with pytest.raises(Forbidden):
            deed()


def test_a_command_alone_makes_a_cli_employee_run_it():
    on_cli = actions.add_employee(OWNER, "Ann", runtime="codex")
    on_acp = actions.add_employee(OWNER, "Bo", runtime="acp", command="old")
    assert [actions.edit_employee(OWNER, each, command="new").runtime for each in (on_cli, on_acp)] == [
        "command",
        "acp",
    ]


def test_in_a_cluster_the_default_runtime_is_a_workers(writable_db, tmp_path, monkeypatch, settings):
    (tmp_path / "codex").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    team = create_team(OWNER, "shop", repo=None)
    Host.objects.create(
        name="east", runtimes=["gemini", "command"], seen_at=timezone.now(), max_runs=1, max_runs_per_account=1
    )
    settings.JAW_CLUSTER = True
    assert spawn(OWNER, team, "ann").runtime == actions.add_employee(OWNER, "Bo").runtime == "gemini"
