"""A backlog's way in, through the dialog and the command, and on to its agents."""

import json

from playwright.sync_api import expect

from tests.support.board_page import Stage
from tests.support.crew import PASSING, Crew
from tests.tasks_app.backlogs.test_formats import SAMPLES


def test_the_dialog_previews_and_then_imports(shared_panel, tmp_path, open_page):
    stage = Stage(shared_panel, tmp_path)
    page = stage.open(open_page)

    def choose(name):
        page.get_by_label("File to import").set_input_files(name)

    page.get_by_role("button", name="Import tasks").click()
    choose({"name": "bad.csv", "mimeType": "text/csv", "buffer": b"ID,Title\n1,\n2,A,<b>"})
    expect(page.locator("#dialog .form-error")).to_contain_text("Row 2: The title is empty")
    expect(page.locator("#import-confirm")).to_have_count(0)
    choose(SAMPLES / "github.json")
    expect(page.locator("#import-tasks li")).to_have_count(3)
    expect(page.locator("#import-notes")).to_contain_text("These are closed")
    assert stage.tasks("list") == []
    page.get_by_role("button", name="Import 3 tasks").click()
    expect(page.locator("#dialog")).to_be_hidden()
    page.locator("#column-backlog").get_by_role("link", name="Cart API").click()
    expect(page.locator(".task-source a")).to_have_attribute("href", "https://github.com/acme/shop/issues/7")
    page.get_by_role("button", name="Import tasks").click()
    choose(SAMPLES / "github.json")
    expect(page.locator("#import-summary")).to_contain_text("nothing new")


def test_the_command_and_the_api_report_what_they_leave_out(shared_panel):
    crew = Crew(shared_panel, None, "reported")
    command = ("team", "tasks", "import", crew.name, SAMPLES / "jira.csv")
    said = shared_panel.jaw(*command, "--dry-run").stdout
    assert "Read as Jira. Would import 4 tasks." in said
    assert "SHOP-4 → OPS-9" in said
    done = shared_panel.jaw(*command, "--json")
    assert ([task["status"] for task in json.loads(done.stdout)], "SHOP-5" in done.stderr) == (["backlog"] * 4, True)
    report = crew.api("POST", "/import", [{"number": 1, "title": "Over", "state": "CLOSED"}]).json()
    assert (report["tasks"], report["notes"][0]["about"]) == ([], ["1"])
    assert [task["title"] for task in crew.api("POST", "/import", [{"title": "Own"}]).json()] == ["Own"]


def test_imported_work_lands_in_order_and_its_agents_know_where_it_is_from(shared_panel, repo):
    crew = Crew(shared_panel, repo, "imported", v1=True)
    crew.seat("Ada")
    crew.seat("Vera", PASSING, "--role", "reviewer")
    tasks = [
        {"id": 1, "title": "First", "details": "DO: echo 1 > first"},
        {"id": 2, "title": "Second", "dependencies": [1], "details": "DO: cp part whole"},
    ]
    tasks[1]["subtasks"] = [{"id": 1, "title": "Part", "details": "DO: cp first part"}]
    crew.team("tasks import", "-", stdin=json.dumps({"tasks": tasks}))
    assert crew.runs() == []
    crew.team("tasks bulk", "start", "--status", "backlog")
    assert crew.wait()
    assert crew.read("whole") == "1"
    for agent in ("Ada", "Vera"):
        assert "imported from outside (Task Master master 1)" in crew.prompts(agent)[0]
