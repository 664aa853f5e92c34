from employees.models import Employee, Host
from employees.roster.actions import add_employee, edit_employee, reset_employees
from employees.roster.defaults import move_defaults_to_an_installed_cli
from jaw_web.access.caller import OWNER
from tests.support.waiting import wait_for


def runtimes():
    move_defaults_to_an_installed_cli()
    return dict(Employee.objects.values_list("name", "runtime"))


def test_defaults_move_to_a_cli_that_is_installed_later_unless_the_user_chose(db, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    frontend, backend, documentation, *_ = reset_employees(OWNER)
    edit_employee(OWNER, frontend, model="opus")
    edit_employee(OWNER, backend, runtime="gemini")
    edit_employee(OWNER, documentation, runtime="claude", instructions="Be brief")
    add_employee(OWNER, "Mine")
    assert set(runtimes().values()) == {"claude", "gemini"}

    (tmp_path / "codex").touch(mode=0o755)
    moved = {"Documentation": "codex", "Data": "codex", "Reviewer": "codex"}
    assert runtimes() == {"Frontend": "claude", "Backend": "gemini", "Mine": "claude"} | moved
    (tmp_path / "claude").touch(mode=0o755)
    assert runtimes().items() > moved.items()


def test_defaults_wait_for_a_clusters_worker_that_is_away(writable_db, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    reset_employees(OWNER)
    settings.JAW_CLUSTER = True
    room = {"max_runs": 1, "max_runs_per_account": 1}
    away = Host.objects.create(name="away", runtimes=["claude"], seen_at="2020-01-01T00:00Z", **room)
    Host.objects.create(name="here", runtimes=["codex"], seen_at="2999-01-01T00:00Z", **room)
    assert set(runtimes().values()) == {"claude"}
    away.delete()
    assert set(runtimes().values()) == {"codex"}


def test_a_running_panel_notices_the_new_cli(panel):
    (panel.bin / "codex").touch(mode=0o755)
    wait_for(lambda: panel.api("GET", "/api/employees/Data").json()["runtime"] == "codex", 60, "the defaults to move")
