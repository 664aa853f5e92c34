"""The commands of docs/serving.md for users, backups and restoring."""

import re
import sqlite3
from contextlib import closing

import httpx

from tests.support.panel import DATABASE


def employees(panel):
    return {employee["name"] for employee in panel.json("employee", "list")}


def test_a_backup_taken_while_the_panel_runs_replaces_a_damaged_database(panel):
    panel.jaw("employee", "add", "Kept", "--runtime", "command", "--command", "true")
    backup = panel.json("backup")["path"]
    panel.jaw("employee", "add", "Later", "--runtime", "command", "--command", "true")
    assert "already running" in panel.jaw("restore", backup, check=False).stderr
    assert "exists already" in panel.jaw("backup", backup, check=False).stderr

    panel.kill()
    (panel.home / DATABASE).write_text("damaged" * 1000)
    replaced = panel.json("restore", backup)["replaced"]

    assert employees(panel.start()) & {"Kept", "Later"} == {"Kept"}
    assert (panel.home / replaced / DATABASE).read_text().startswith("damaged")


def test_a_file_that_is_no_backup_replaces_nothing(make_panel, tmp_path):
    panel = make_panel(start=False)
    before = (panel.home / DATABASE).read_bytes()
    (tmp_path / "text").write_text("not a database" * 100)
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE notes (text)")

    for name, cause in (("text", "not a database"), ("other", "not a Jaw Web database"), ("gone", "no file")):
        refused = panel.jaw("restore", tmp_path / name, check=False)
        assert (refused.returncode, cause in refused.stderr) == (1, True), refused.stderr
    assert (panel.home / DATABASE).read_bytes() == before


def test_an_added_user_logs_in_with_a_password(panel):
    panel.jaw("user", "add", "운영", stdin="\ufeffcorrect horse 말\r\n")
    assert panel.json("user", "list") == [{"name": "user"}, {"name": "운영"}]

    client = httpx.Client(base_url=panel.url, trust_env=False)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get("/login/").text)[1]
    client.post("/login/", data={"username": "운영", "password": "correct horse 말", "csrfmiddlewaretoken": token})
    assert client.get("/admin/").status_code == 200

    panel.jaw("user", "remove", "운영")
    assert client.get("/admin/").status_code == 302
