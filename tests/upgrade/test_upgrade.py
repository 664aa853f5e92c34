"""A data folder that a released version made opens whole under today's code, and its work finishes."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from jaw_web.server.schema import known_migrations
from tests.support.crew import gates_of
from tests.support.panel import DATABASE
from tests.support.programs import JAW
from tests.support.waiting import wait_for
from tests.upgrade.releases import RELEASES, install
from tests.upgrade.workday import Workday

# Its run ends while no panel is up, so the new one moves it on at once.
MOVES_ON = "running"
TEAM_PAGES = ("", "inbox/", "graph/", "monitor/", "settings/", "settings/audit/")
TASK_PAGES = ("", "changes/", "receipt/")
ALL_GATES = [(gate, "pass") for gate in ("checks", "v1", "v2", "approval", "merge")]


@pytest.mark.timeout(400)
@pytest.mark.parametrize("release", RELEASES)
def test_a_released_data_folder_opens_whole_and_its_work_finishes(release, tmp_path, make_panel):
    room = {"JAW_MAX_RUNS": 20, "JAW_MAX_RUNS_PER_RUNTIME": 20}
    panel = make_panel(program=install(release, tmp_path / "release"), fresh=True, forked=False, env=room)
    day = Workday(panel, tmp_path)
    owner, answers = panel.logged_in(), api_answers(day)
    going = [run["id"] for run in get(panel, "/runs") if run["ended_at"] is None]

    panel.kill()
    rows, migrations = row_ids(panel), applied_migrations(panel)
    day.crews["running"].signal("down")
    day.crews["running"].heard("ended")
    shutil.rmtree(tmp_path / "release")
    panel.program = str(JAW)
    panel.start()

    assert applied_migrations(panel) == known_migrations()
    assert bool(list(panel.home.glob("backups/*before-upgrade*"))) == (migrations != known_migrations())
    rows_now = row_ids(panel)
    assert {table: lost for table, ids in rows.items() if (lost := ids - rows_now.get(table, set()))} == {}
    for path, old in as_upgraded(answers, day).items():
        assert cut_to(old, get(panel, path)) == old, path
    assert_every_page_opens(day, owner)
    for task in get(panel, "/teams/history/tasks"):
        assert task["id"] in [each["id"] for each in panel.json("search", task["title"], "--limit", 500)]

    finish(day)

    assert {name: crew.files("main") for name, crew in day.crews.items()} == day.expected
    assert len(going) == 8
    assert {get(panel, f"/runs/{run_id}")["status"] for run_id in going} == {"finished"}
    assert_nothing_was_skipped_or_repeated(day)
    assert "Traceback" not in panel.log


def get(panel, path):
    return panel.api("GET", f"/api{path}").raise_for_status().json()


def query(panel, sql):
    with closing(sqlite3.connect(panel.home / DATABASE)) as database:
        return database.execute(sql).fetchall()


def applied_migrations(panel):
    return set(query(panel, "SELECT app, name FROM django_migrations"))


def row_ids(panel):
    """A migration that renames or drops one of these tables must say here where its rows went."""
    keys = query(
        panel,
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE c.pk = 1 AND (t.name GLOB 'tasks_app_*' OR t.name GLOB 'employees_*' OR t.name = 'auth_user')",
    )
    return {table: set(query(panel, f"SELECT {key} FROM {table}")) for table, key in keys}


def api_answers(day):
    paths = ["/employees", "/teams/history/inbox?agent=visitor"]
    for name in day.crews.keys() - {MOVES_ON}:
        team = f"/teams/{name}"
        paths += [team, f"{team}/audit", f"{team}/inbox", f"{team}/export"]
        for task in get(day.panel, f"{team}/tasks"):
            paths.append(path := f"{team}/tasks/{task['id']}")
            for run_id in get(day.panel, path)["runs"]:
                paths += [f"/runs/{run_id}", f"/runs/{run_id}/events"]
    answers = {path: get(day.panel, path) for path in paths}
    for answer in answers.values():
        if "receipt" in answer:  # prose, made afresh from the gates beside it
            del answer["receipt"]
    return answers


def as_upgraded(answers, day):
    """The old answers, with the differences that the changelog announces."""
    mistake, revert = day.task("reverted")["id"], day.task("revert")["id"]
    path = f"/teams/history/tasks/{mistake}"
    answers[path] |= {"status": "cancelled", "reason": "reverted", "detail": f"Reverted by #{revert}.", "verdict": None}
    next(row for row in answers["/teams/history/export"] if row["id"] == mistake)["status"] = "cancelled"
    counts = answers["/teams/history"]["tasks"]
    counts |= {"done": counts["done"] - 1, "cancelled": counts["cancelled"] + 1}
    del answers["/teams/linked/audit"]  # its waiting merge is tried again at once, which adds a line
    return answers


def cut_to(old, new):
    """`new` without the fields that `old` lacks, since a later version may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_to(old[name], value) for name, value in new.items() if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


def assert_every_page_opens(day, owner):
    """With the session cookie from before the upgrade."""
    paths = ["/", "/needs-you/", "/usage/", "/workers/"]
    paths += re.findall(r'href="(/admin/(?:tasks_app|employees)/\w+/)"', owner.get("/admin/").text)
    paths += [f"/staff/{employee['name']}/" for employee in get(day.panel, "/employees")]
    paths += [f"/runs/{run['id']}/" for run in get(day.panel, "/runs")]
    for name in day.crews:
        paths += [f"/teams/{name}/{page}" for page in TEAM_PAGES]
        for task in get(day.panel, f"/teams/{name}/tasks"):
            paths += [f"/teams/{name}/tasks/{task['id']}/{page}" for page in TASK_PAGES]
    pages = {path: owner.get(path, follow_redirects=True) for path in paths}
    assert [path for path, page in pages.items() if page.status_code != 200 or "/login/" in page.url.path] == []
    assert "한글 &lt;b&gt;제목" in pages["/teams/history/"].text
    assert "Unread by the owner" in pages["/teams/history/inbox/"].text


def finish(day):
    """Do what is the owner's to do, and merge."""
    for crew in day.crews.values():
        crew.signal("go")
    history, linked = day.crews["history"], day.crews["linked"]
    (linked.repo / "text").unlink()
    wait_for(linked.log, 60, "the waiting merge")
    history.team("tasks reply", day.task("question")["id"], "blue")
    history.team("tasks update", day.task("backlog")["id"], "--status", "pending")
    for name, crew in day.crews.items():
        wait_for(lambda crew=crew: approve_until_ended(crew), 120, f"the tasks of {name} to end")
        crew.team("merge")


def approve_until_ended(crew):
    tasks = crew.api("GET", "/tasks").json()
    for task in tasks:
        if task["reason"] == "approval":
            crew.team("tasks approve", task["id"])
    return all(task["status"] in ("done", "failed", "cancelled") for task in tasks)


def assert_nothing_was_skipped_or_repeated(day):
    assert [place for place in day.places if day.task(place)["status"] != "done"] == ["reverted", "failed"]
    for place in ("checks", "v1", "v2", "approval"):
        assert gates_of(day.task(place)) == ALL_GATES, place
    for place in ("merged-tree check", "merge queue"):
        assert gates_of(day.task(place)) == [("checks", "pass"), ("approval", "pass"), ("merge", "pass")], place
    for place in ("plan audit", "plan approval"):
        assert [gate["by"] for gate in day.task(place)["gates"]] == ["piet", "user", "piet", "panel"], place
    assert day.task("forced")["verdict"] == "unverified"
    assert day.task("goal")["result"] == "a\nb"
    linked = day.crews["linked"]
    assert (linked.log(), linked.read("text", "main")) == (["Add the text", "Update text", "Update text"], "1\n2\n3")

    running, [run_id] = day.crews["running"], day.task("running")["runs"]
    assert re.findall(r"line-\d", day.panel.jaw("run", "logs", run_id).stdout) == ["line-1", "line-2"]
    assert running.read("across", "main") == "before\nafter"
    assert "From an old run" in [message["body"] for message in running.team("inbox peek")]
    assert len(day.task("ends while down")["runs"]) == 1
    unread = day.crews["history"].team("inbox receive", "--agent", "visitor")
    assert [message["body"] for message in unread] == ["Unread by a member"]
