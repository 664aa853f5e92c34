"""Batches and a red check, as the pages show them."""

from playwright.sync_api import expect

from tests.support.board_page import card
from tests.support.crew import Crew
from tests.support.repos import commit
from tests.tasks_app.engine.test_batches import gather


def test_the_board_shows_a_batch_and_needs_you_shows_a_red_check_once(panel, page, repo):
    crew = Crew(panel, repo)
    first, second = gather(crew, "touch a", "touch b")
    page.goto(f"{panel.url}/teams/crew/tasks/{first}/")
    expect(page.locator(".batch")).to_contain_text("Checking 2 tasks together. It usually takes")
    expect(card(page, second).locator(".card-line.live")).to_have_text("Checks")

    crew.signal("go")
    expect(page.locator(".batch")).to_have_count(0)
    expect(page.locator("#pane")).to_contain_text(f"together with #{second}")
    page.get_by_role("link", name="Receipt", exact=True).click()
    expect(page.locator(".receipt-gate", has_text="Checked as tree")).to_have_count(2)

    commit(repo, {"broken": ""})
    waits_alone = f"until [ -e c -o -e {crew.signals}/base ]; do sleep 0.02; done"
    crew.team("edit", "--check", f"{waits_alone}; test ! -e broken")
    third = crew.add("touch c")
    expect(page.locator(".batch")).to_contain_text("Checking the branch without the waiting tasks.")
    crew.signal("base")
    crew.until(third, reason="check_red")
    page.goto(f"{panel.url}/needs-you/")
    crew.until(crew.add("touch d"), reason="check_red")
    expect(page.get_by_text("even without this change")).to_have_count(1)
    expect(page.locator(".need")).to_contain_text("2 tasks wait")
    expect(page.locator(".need pre")).to_contain_text("test ! -e broken` exited with 1")

    crew.add("rm broken")
    expect(page.get_by_text("Nothing needs you right now.")).to_be_visible()
    assert crew.wait()
