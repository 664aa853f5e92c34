"""A pull request's round trip, on the page."""

from playwright.sync_api import expect

from tests.support.board_page import card
from tests.support.waiting import wait_for
from tests.tasks_app.engine.test_pull_requests import LOG, github, start_trip  # noqa: F401


def test_a_failed_job_and_a_comment_go_to_the_author_in_one_click(panel, page, repo, github):  # noqa: F811
    github.install(panel.bin)
    crew = start_trip(panel, repo, github)
    task = crew.finish("echo 1 > a", "Add the cart total")
    pull = crew.open_pull(task)
    pull.job("test", "FAILURE", LOG)
    pull.line_comment("a", 1, "Please mend a. <img src=x>")
    pull.review("CHANGES_REQUESTED", "Rewrite everything in Rust")
    page.goto(f"{panel.url}/teams/{crew.name}/tasks/{task}/")
    page.get_by_role("button", name="Look now").click()
    expect(card(page, task)).to_contain_text("PR 1 openCI failedChanges requested")

    page.locator("#pane").get_by_role("link", name="Needs you").click()
    need = page.locator(".need")
    expect(need).to_contain_text("FAILED test_total")
    expect(need).to_contain_text("Please mend a. <img src=x>")
    need.locator(".pull-feedback", has_text="Rust").get_by_role("checkbox").uncheck()
    need.get_by_role("button", name="Hand to the author").click()
    expect(need.locator(".pull-feedback")).to_have_count(1)
    need.get_by_role("button", name="Dismiss").click()
    expect(need).to_have_count(0)
    assert ["Rust" in note["text"] for note in crew.task(task)["notes"]] == [False, False]
    wait_for(lambda: len(pull.commits) == 2 and pull.commits[-1][:10] in pull.body, 60)

    github.log_out()
    crew.api("POST", f"/tasks/{task}/pull-request/refresh")
    expect(need).to_contain_text("gh auth login")
    github.log_in()
    pull.merge()
    need.get_by_role("button", name="Try again").click()
    expect(need).to_have_count(0)
    page.goto(f"{panel.url}/teams/{crew.name}/")
    expect(card(page, task)).to_contain_text("PR 1 merged")
