"""Getting about a large board, and acting on many cards at once."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.board_page import Stage, card

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def stage(shared_panel, tmp_path):
    return Stage(shared_panel, tmp_path)


def fill(stage, **counts):
    rows = [{"title": f"{status} {n}", "status": status} for status, count in counts.items() for n in range(count)]
    return [task["id"] for task in stage.tasks("import", "-", stdin=json.dumps(rows))]


def focused(page):
    return page.locator(".card-title:focus")


def counter(page):
    return page.locator("#selection").get_by_role("status")


def test_the_keys_and_the_status_filter(stage, open_page):
    fill(stage, backlog=150, pending=3)
    page = stage.open(open_page)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("j")
    expect(focused(page)).to_have_text("backlog 0")
    press("ArrowDown", "j", "Tab", "Tab", "Tab")
    expect(focused(page)).to_have_text("pending 0")
    press("h")
    expect(focused(page)).to_have_text("backlog 2")
    press("x", "End")
    expect(focused(page)).to_have_text("backlog 149")
    page.get_by_role("link", name="backlog 148").click(modifiers=["Shift"])
    expect(counter(page)).to_have_text("147 selected")
    press("Escape", "Home")
    expect(focused(page)).to_have_text("backlog 0")
    press("Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowUp")
    expect(counter(page)).to_have_text("2 selected")
    press("s", "Enter")
    expect(page.locator("#column-pending .card")).to_have_count(5)
    expect(page.locator("#selection")).to_be_hidden()
    expect(focused(page)).to_have_text("backlog 1")
    press("Control+a")
    expect(counter(page)).to_have_text("5 selected")
    press("Escape", "m")
    expect(page.locator("#move-menu").get_by_role("button", name="Backlog")).to_be_focused()
    press("Escape")

    page.get_by_role("link", name="pending 0").click()
    expect(page.locator("#pane-title")).to_have_text("pending 0")
    page.get_by_label("Filter by status").select_option("pending")
    page.get_by_label("Search tasks").fill("pending")
    expect(page.locator(".card")).to_have_count(3)
    expect(page.locator(".column")).to_have_count(1)
    page.go_back()
    expect(page).to_have_url(stage.url)
    expect(page.get_by_label("Filter by status")).to_have_value("")
    expect(page.get_by_label("Search tasks")).to_have_value("")
    expect(page.locator("#column-backlog .column-count")).to_have_text("148")
    page.go_forward()
    expect(page.locator(".card")).to_have_count(3)
    page.reload()
    expect(page.get_by_label("Filter by status")).to_have_value("pending")


def test_a_selection_outlasts_updates_and_says_what_was_refused(stage, open_page):
    first, *_, done = fill(stage, backlog=60, done=1)
    page = stage.open(open_page)
    page.get_by_label("Select all in Backlog").click()
    expect(counter(page)).to_have_text("60 selected")
    page.get_by_label(f"Select #{done}").click()

    stage.tasks("update", first, "--status", "pending")
    late = stage.add("Came later", "--backlog", "--priority", 5)
    stage.panel.jaw("team", "spawn", stage.name, "Ann", "--backend", "external")
    expect(card(page, late).get_by_role("checkbox")).not_to_be_checked()
    expect(card(page, first, "pending").get_by_role("checkbox")).to_be_checked()
    expect(page.locator("#assign-menu")).to_contain_text("Ann")
    page.get_by_role("button", name="Assign").click()
    page.locator("#assign-menu").get_by_role("button", name="Ann").click()

    expect(page.locator("#dialog")).to_contain_text("Assigned 60 tasks.")
    expect(page.locator("#dialog li")).to_contain_text([f"Task #{done} is done"])
    expect(counter(page)).to_have_text("1 selected")
    assert len(stage.tasks("list", "--agent", "Ann")) == 60


def test_a_phone_opens_on_its_cards_and_selects_by_touch(stage, open_page):
    first, second, third = fill(stage, failed=3)
    page = stage.open(open_page, **PHONE)
    expect(card(page, first)).to_be_in_viewport(ratio=1)

    page.get_by_label(f"Select #{first}").tap()
    card(page, second).tap()
    page.get_by_role("button", name="Cancel tasks").tap()
    expect(page.locator("#confirm")).to_contain_text("(2)")
    page.locator("#confirm").get_by_role("button", name="Cancel tasks").tap()
    expect(page.get_by_text("Cancelled 2 tasks.")).to_be_visible()
    card(page, third).tap()
    expect(page.locator("#pane-title")).to_have_text("failed 2")
