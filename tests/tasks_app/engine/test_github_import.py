"""`tasks import --github`, with the real `gh` against a mock of GitHub."""

import pytest

from tests.support.waiting import wait_for
from tests.tasks_app.engine.test_pull_requests import crew, github  # noqa: F401


def test_every_page_of_open_issues_arrives_once_and_a_merged_one_is_closed(crew, github):  # noqa: F811
    bug = github.issue("Add a", "Bug", "easy")
    github.issue("Not easy", "bug")
    github.issue("Closed", "bug", "easy")["state"] = "CLOSED"
    github.open_pull("main", "A pull request")
    for number in range(200):
        github.issue(f"Wish {number}")

    assert len(crew.team("tasks import", "--github", "--label", "bug", "--dry-run")["planned"]) == 2
    [task] = crew.team("tasks import", "--github", "--label", "bug", "--label", "easy")
    rest = crew.api("POST", "/import/github", {}).json()["tasks"]

    assert (task["title"], task["status"], task["source"]) == ("Add a", "backlog", bug["url"])
    assert [each["title"] for each in rest] == ["Not easy", *(f"Wish {number}" for number in range(200))]
    crew.api("POST", f"/tasks/{task['id']}/reply", {"text": "Go\nDO: touch a"}).raise_for_status()
    crew.api("POST", "/bulk", {"action": "start", "ids": [task["id"]]}).raise_for_status()
    crew.until(task["id"], status="done")
    pull = crew.open_pull(task["id"])
    assert bug["url"] in pull.body and bug["state"] == "OPEN"
    pull.merge()
    crew.pull(task["id"], "refresh")
    wait_for(lambda: bug["state"] == "CLOSED")
    assert sum(each["state"] == "CLOSED" for each in github.issues.values()) == 2


def test_an_import_that_cannot_be_read_says_why_and_makes_nothing(crew, github):  # noqa: F811
    for number in range(101):
        github.issue(f"Wish {number}")
    github.remaining = 1  # the second page is refused
    assert "rate limit exceeded" in crew.refusal("tasks import", "--github")
    github.log_out()
    assert "gh auth login" in crew.refusal("tasks import", "--github")
    assert "no repository on GitHub" in crew.panel.api("POST", "/api/teams/scratch/import/github", {}).text
    assert crew.api("GET", "/tasks").json() == []


@pytest.mark.parametrize("words", [[], ["a.csv", "--github"], ["a.csv", "--label", "bug"]])
def test_the_command_takes_a_file_or_github(shared_panel, words):
    done = shared_panel.jaw("team", "tasks", "import", "scratch", *words, check=False)
    assert done.returncode == 2 and "--github" in done.stderr


def test_the_boss_tool_imports_from_github(crew, github):  # noqa: F811
    github.issue("Add a", "bug"), github.issue("A wish")
    assert "Give either" in crew.tool("import_tasks")
    answer = crew.tool("import_tasks", github=True, labels=["bug"])
    assert "Add a" in answer and "A wish" not in answer
