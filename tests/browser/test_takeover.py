"""Fixing a line by hand, from the page."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.board_page import card
from tests.support.crew import Crew


def test_a_task_is_opened_fixed_approved_and_merged(panel, page, repo):
    crew = Crew(panel, repo, check="test -f word", approval=True)
    crew.seat("Mina")
    crew.settled(crew.add("echo teh > word", title="Write the word"))
    page.goto(f"{panel.url}/teams/crew/tasks/1/?tab=changes")

    page.get_by_role("button", name="More actions").click()
    page.get_by_role("button", name="Open in editor").click()
    folder = Path(page.locator("#open-path").inner_text())
    expect(page.get_by_role("link", name="VS Code")).to_have_attribute("href", f"vscode://file{folder}?windowId=_blank")
    page.keyboard.press("Escape")
    expect(card(page, 1)).to_contain_text("You have taken it over")
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("#taken-over").get_by_role("button", name="Open in editor").click()
    page.locator("#open-path").wait_for()
    (folder / "word").write_text("wrong\n")

    page.goto(f"{panel.url}/needs-you/")
    page.get_by_role("button", name="Drop the edits").click()
    page.locator("dialog[open]").get_by_role("button", name="Drop the edits").click()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()

    page.goto(f"{panel.url}/teams/crew/tasks/1/")
    page.get_by_role("button", name="More actions").click()
    page.get_by_role("button", name="Open in editor").click()
    expect(page.locator("#open-path")).to_have_text(str(folder))
    page.keyboard.press("Escape")
    expect(page.locator("#taken-over")).to_be_visible()
    assert (folder / "word").read_text() == "teh\n"
    (folder / "word").write_text("the\n")
    page.get_by_role("button", name="Approve").click()
    page.locator("#merge-task").click()
    page.locator("dialog[open]").get_by_role("button", name="Merge").click()
    expect(page.locator("#pane")).to_contain_text("Merged into main")
    assert (len(crew.log()), crew.read("word", "main")) == (1, "the")
