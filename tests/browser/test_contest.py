"""Competing attempts, from the composer to the pick."""

from playwright.sync_api import expect

from tests.support.board_page import card
from tests.support.crew import Crew


def test_two_names_start_a_contest_whose_attempts_are_compared_and_picked(panel, page, repo):
    crew = Crew(panel, repo, check="test -f greeting", approval=True)
    crew.seat("Mina", "echo Hello > greeting")
    crew.seat("Jun", 'await go; echo Howdy > greeting; echo fine > "$JAW_EVIDENCE/run.log"')
    page.goto(f"{panel.url}/teams/crew/")
    page.locator("#boss-text").press_sequentially("@Min\n@Ju\nGreet people\n")  # the first two Enters complete a name

    mina, jun = (page.get_by_role("region", name=f"Attempt by {name}") for name in ("Mina", "Jun"))
    expect(mina).to_contain_text("Ready")
    expect(mina.locator(".diff-row.added")).to_have_text("Hello")
    expect(jun).to_contain_text("In progress")
    expect(page.locator(".card")).to_have_count(1)
    crew.signal("go")
    expect(card(page, 1)).to_contain_text("Compare the attempts")
    expect(jun.locator(".diff-row.added")).to_have_text("Howdy")
    expect(jun.get_by_role("link", name="run.log")).to_be_visible()
    left, right = mina.or_(jun).evaluate_all("attempts => attempts.map(each => each.getBoundingClientRect().y)")
    assert left == right

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("#pane .pane-tab").evaluate("tab => tab.scrollWidth <= tab.clientWidth")
    jun.get_by_role("button", name="Pick").click()
    page.locator("dialog[open]").get_by_role("button", name="Pick").click()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    page.get_by_role("link", name="Attempts").click()
    expect(jun).to_contain_text("Picked")
    expect(mina).to_contain_text("Not picked")
    expect(page.locator(".attempt button", has_text="Pick")).to_have_count(0)
