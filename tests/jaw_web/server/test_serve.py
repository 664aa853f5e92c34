"""Starting and stopping the panel."""

import json
import signal
import socket
import sqlite3
import stat
import sys
from contextlib import closing

import httpx
import pytest

from tests.support.panel import DATABASE
from tests.support.programs import CHECKOUT
from tests.support.services import free_port
from tests.support.waiting import wait_for


def add_program(panel, name, command):
    panel.json("employee", "add", name, "--runtime", "command", "--command", command)


def change_database(panel, script):
    with closing(sqlite3.connect(panel.home / DATABASE)) as database:
        database.executescript(script)


def test_the_first_start_makes_all_that_the_panel_needs_and_keeps_it_private(make_panel):
    panel = make_panel(fresh=True, env={"DJANGO_SETTINGS_MODULE": "the_users_own_project.settings"})

    assert panel.api("GET", "/healthz", token=None).status_code == 200
    assert "Frontend" in [employee["name"] for employee in panel.json("employee", "list")]
    assert panel.logged_in().get("/", follow_redirects=True).status_code == 200
    assert stat.S_IMODE(panel.home.stat().st_mode) == 0o700
    assert stat.S_IMODE((panel.home / "boss-token").stat().st_mode) == 0o600
    assert panel.log == ""

    token = panel.token
    panel.restart()
    assert panel.token == token
    assert not (panel.home / "backups").exists()


def test_a_second_panel_on_one_data_folder_is_refused(shared_panel):
    second = shared_panel.jaw("serve", "--port", "0", "--no-browser", check=False)

    assert second.returncode == 1
    assert "already running" in second.stderr
    assert shared_panel.url in second.stderr
    assert (shared_panel.home / "panel-url").read_text().strip() == shared_panel.url


def test_a_taken_port_is_refused(make_panel):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = make_panel(start=False).jaw("serve", "--port", port, check=False)

    assert (refused.returncode, refused.stdout) == (1, "")
    assert f"Port {port} is already in use" in refused.stderr


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"JAW_MAX_RUNS": "many"}, "JAW_MAX_RUNS"),
        ({"JAW_PUBLIC_URL": "https://example.com/jaw"}, "JAW_PUBLIC_URL"),
        ({"JAW_REDIS_URL": "redis://127.0.0.1:{port}"}, "JAW_DATABASE_URL"),
        ({"JAW_DATABASE_URL": "postgresql://jaw:hunter2@127.0.0.1:{port}/jaw"}, "PostgreSQL is running"),
        ({"JAW_HOME": "/dev/null/jaw"}, "JAW_HOME"),
    ],
)
def test_a_bad_setting_is_refused_by_name(make_panel, env, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {name: value.format(port=closed.getsockname()[1]) for name, value in env.items()}
        refused = make_panel(start=False).jaw("serve", "--port", "0", env=env, check=False)

    assert refused.returncode == 1
    assert cause in refused.stderr
    assert "Traceback" not in refused.stderr
    assert "hunter2" not in refused.stderr


def test_a_shared_folder_is_not_made_the_data_folder(make_panel, tmp_path):
    tmp_path.chmod(0o1777)

    refused = make_panel(start=False).jaw("serve", "--port", "0", env={"JAW_HOME": str(tmp_path)}, check=False)

    assert "shared with other users" in refused.stderr
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777


def test_a_worker_outside_a_cluster_is_refused(make_panel):
    assert "JAW_REDIS_URL" in make_panel(start=False).jaw("worker", check=False).stderr


def test_the_database_is_copied_before_it_is_migrated(make_panel):
    panel = make_panel(start=False)
    change_database(panel, "DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")

    panel.start().logged_in()

    [backup] = (panel.home / "backups").iterdir()
    assert str(backup) in panel.log
    with closing(sqlite3.connect(backup)) as copy:
        tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
    assert "auth_user" in tables
    assert "django_session" not in tables


def test_a_database_from_a_newer_version_is_refused(make_panel):
    panel = make_panel(start=False)
    change_database(panel, "INSERT INTO django_migrations (app, name, applied) VALUES ('jaw_web', '9999_next', '2030')")

    assert "newer version" in panel.jaw("serve", "--port", "0", check=False).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_panel_says_what_still_runs_and_leaves_it_running(panel, tmp_path, stop):
    started, go_on = tmp_path / "started", tmp_path / "go-on"
    add_program(panel, "Slow", f"sh -c 'touch {started}; until [ -e {go_on} ]; do sleep 0.1; done; echo finished'")
    dispatch = panel.popen("dispatch", "--agent", "Slow", "--task", "Take your time", "--json")
    wait_for(started.exists)

    assert panel.kill(stop) == 0
    assert "Slow" in panel.log
    assert "Traceback" not in panel.log

    go_on.touch()
    panel.start()
    assert json.loads(dispatch.communicate(timeout=60)[0])["status"] == "done"


def test_the_login_link_is_opened_in_the_browser(make_panel, tmp_path):
    opener, opened = tmp_path / "browser", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > {opened}.draft && mv {opened}.draft {opened}\n')
    opener.chmod(0o755)

    ready = make_panel(start=False, env={"BROWSER": opener}).launch("serve", "--port", "0")

    wait_for(opened.exists)
    assert opened.read_text().strip() == ready["login_url"]


def test_runserver_serves_and_works(make_panel):
    panel = make_panel(start=False)
    jaw, panel.program = panel.program, sys.executable
    server = panel.popen(CHECKOUT / "manage.py", "runserver", port := free_port())
    panel.program = jaw
    assert "Jaw Web is running" in server.stdout.readline(), server.stderr.read()

    assert httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).status_code == 200
    add_program(panel, "Echo", "echo hello")
    assert panel.json("dispatch", "--agent", "Echo", "--task", "Greet")["status"] == "done"
