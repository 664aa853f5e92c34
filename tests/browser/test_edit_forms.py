"""Forms that stay open while someone else changes the same row."""

import pytest
from playwright.sync_api import expect

from tests.support.board_page import Stage


@pytest.fixture
def stage(shared_panel, tmp_path):
    return Stage(shared_panel, tmp_path, "--no-repo", "--check", "echo x\nfalse")


def test_a_live_update_does_not_hide_that_someone_changed_the_same_setting(stage, open_page):
    def edit(*options):
        return stage.panel.json("team", "edit", stage.name, *options)

    page = open_page(stage.panel)
    page.goto(f"{stage.url}settings/")
    page.wait_for_selector("body[data-online]")
    page.get_by_label("Set-up command").fill("make\nmine")
    page.get_by_label("Seconds per check").focus()
    edit("--setup", "theirs", "--desc", "One\nTwo", "--check-timeout", 9)
    expect(page.get_by_label("Description")).to_have_value("One\nTwo")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_role("alert")).to_contain_text("someone else changed “Set-up command” to: theirs")
    assert edit("--max-rounds", 8)["setup"] == "theirs"

    expect(page.get_by_label("Attempts per task")).to_have_value("8")
    expect(page.get_by_label("Set-up command")).to_have_value("make\nmine")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Settings saved")).to_be_visible()
    team = edit()
    assert (team["check"], team["setup"]) == ("echo x\nfalse", "make\nmine")
    assert (team["description"], team["check_timeout"], team["max_rounds"]) == ("One\nTwo", 9, 8)


def test_the_task_dialog_says_that_someone_changed_the_same_field(stage, open_page):
    task = stage.add("First")
    page = stage.open(open_page, task)
    page.locator("#pane").get_by_role("button", name="More actions").click()
    page.locator("#pane").get_by_role("button", name="Edit", exact=True).click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Title").fill("Mine")
    stage.tasks("update", task, "--title", "Theirs", "--dod", "It works")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("someone else changed “Title” to: Theirs")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    saved = stage.tasks("get", task)
    assert (saved["title"], saved["dod"]) == ("Mine", "It works")
