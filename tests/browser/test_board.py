import json

import pytest
from playwright.sync_api import expect

from tests.support.board_page import Stage, card, forgive


@pytest.fixture
def stage(shared_panel, tmp_path):
    return Stage(shared_panel, tmp_path)


def test_two_browsers_see_each_others_moves_and_an_admin_override(stage, open_page):
    first, second = stage.add("Dragged", "--backlog"), stage.add("Moved by keyboard")
    one, other = stage.open(open_page), stage.open(open_page)

    card(one, first).drag_to(one.locator("#column-pending"))
    expect(card(other, first, "pending")).to_be_visible()

    other.get_by_role("button", name=f"Move #{second}").press("Enter")
    expect(other.locator("#move-menu").get_by_role("button", name="Backlog")).to_be_focused()
    other.keyboard.press("Enter")
    expect(card(one, second, "backlog")).to_be_visible()

    admin = one.context.new_page()
    admin.goto(f"{stage.panel.url}/admin/tasks_app/task/{first}/change/")
    admin.locator("select[name=status]").select_option("failed")
    admin.locator("[name=_save]").click()
    for page in (one, other):
        expect(card(page, first, "failed")).to_be_visible()


def test_a_refused_drag_snaps_back_and_says_why(stage, open_page):
    task = stage.add("Nobody has worked on this")
    page = stage.open(open_page)

    with page.expect_response("**/do/move/") as answer:
        card(page, task).drag_to(page.locator("#column-review"))

    assert answer.value.status == 409
    expect(page.locator(".toast.error")).to_have_text(answer.value.text())
    expect(card(page, task, "pending")).to_be_visible()
    assert stage.tasks("get", task)["status"] == "pending"
    forgive(page, "409")


def test_an_update_waits_for_a_drag(stage, open_page):
    task = stage.add("In the hand", "--backlog")
    page = stage.open(open_page)
    card(page, task).hover()
    page.mouse.down()
    page.locator("#column-pending").hover()
    page.locator("#column-pending").hover()
    expect(page.locator("#column-pending[data-over]")).to_be_visible()

    arrival = stage.add("Arrives meanwhile", "--backlog")
    page.mouse.up()

    expect(card(page, arrival, "backlog")).to_be_visible()
    expect(card(page, task, "pending")).to_be_visible()


def test_typing_and_composition_survive_updates(stage, open_page):
    task = stage.add("Open in the pane")
    page = stage.open(open_page, task)
    boss, reply = page.get_by_role("textbox", name="Write to the team"), page.get_by_role("textbox", name="Reply")
    boss.fill("half a goal")
    reply.fill("안녕 ")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "하", "selectionStart": 1, "selectionEnd": 1})

    stage.tasks("update", task, "--status", "backlog")
    expect(page.locator(".pane-header")).to_contain_text("Backlog")
    expect(card(page, task, "backlog")).to_be_visible()
    keyboard.send("Input.imeSetComposition", {"text": "한", "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": "한글"})

    expect(reply).to_have_value("안녕 한글")
    expect(reply).to_be_focused()
    expect(boss).to_have_value("half a goal")
    reply.press("Enter")
    expect(page.locator("li .said .prose")).to_have_text(["안녕 한글"])
    expect(reply).to_have_value("")


def test_the_form_the_search_and_the_keys(stage, open_page):
    earlier = stage.add("Lay the foundation", "--backlog")
    page = stage.open(open_page)

    page.keyboard.press("c")
    expect(page.get_by_label("Title")).to_be_focused()
    page.keyboard.type("Raise the walls")
    page.get_by_label("Depends on").fill("#999999")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#dialog .form-error")).to_contain_text("999999")
    page.get_by_label("Depends on").fill(f"#{earlier}")
    page.get_by_role("button", name="Create task").click()
    expect(page.locator("#column-blocked .card")).to_contain_text(f"#{earlier}")

    page.keyboard.press("/")
    page.keyboard.type("WALLS")
    expect(page.locator(".card-title")).to_have_text(["Raise the walls"])
    page.locator(".card-title").click()
    expect(page.locator("#pane-title")).to_have_text("Raise the walls")
    page.reload()
    expect(page.locator(".card-title")).to_have_text(["Raise the walls"])
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{stage.url}?q=WALLS")
    expect(page.locator("#pane")).to_be_hidden()
    page.go_back()
    expect(page.locator("#pane-title")).to_have_text("Raise the walls")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    forgive(page, "status of 40")


def test_a_long_column_loads_as_it_scrolls_and_keeps_its_place(stage, open_page):
    rows = [{"title": f"Card {number}", "status": "backlog"} for number in range(140)]
    stage.panel.jaw("team", "tasks", "import", stage.name, "-", stdin=json.dumps(rows))
    page = stage.open(open_page)
    cards, column = page.locator("#cards-backlog .card"), page.locator("#cards-backlog")
    scroll_until = """([title, step]) => {
        const list = document.getElementById("cards-backlog");
        list.scrollTop += step;
        return [...list.querySelectorAll(".card-title")].some((each) => each.textContent === title);
    }"""
    expect(cards).to_have_count(20)

    page.wait_for_function(scroll_until, arg=["Card 139", 400])
    assert cards.count() <= 80
    page.wait_for_function(scroll_until, arg=["Card 0", -400])

    column.evaluate("list => list.scrollTop = 600")
    watched = page.get_by_role("link", name="Card 14", exact=True)
    before = watched.bounding_box()["y"]
    expect(card(page, stage.add("Jumps the queue", "--backlog", "--priority", "9"))).to_be_attached()
    assert watched.bounding_box()["y"] == pytest.approx(before, abs=1)


def test_slash_commands_complete_and_act(stage, open_page):
    page = stage.open(open_page)
    boss = page.get_by_role("textbox", name="Write to the team")

    boss.press_sequentially("/emp")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(2)
    boss.press("Tab")
    boss.press("Enter")
    expect(page.locator("#boss-answer")).to_contain_text("Frontend")

    boss.press_sequentially("/pause\n")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    boss.fill("/puase")
    boss.press("Enter")
    expect(page.locator("#boss .form-error")).to_contain_text("Did you mean /pause")
    expect(boss).to_have_value("/puase")
    forgive(page, "404")


def test_the_member_filter_survives_updates_until_the_team_is_gone(stage, open_page):
    stage.panel.jaw("team", "spawn", stage.name, "Ann", "--backend", "external")
    hers = stage.add("Hers", "--agent", "Ann", "--backlog")
    stage.add("Anyone's")
    page = stage.open(open_page)
    page.goto(f"{stage.url}tasks/{hers}/?member=Ann")
    members = page.get_by_label("Filter by member")

    stage.panel.jaw("team", "spawn", stage.name, "Bo", "--backend", "external")
    page.get_by_role("button", name="Start").click()
    expect(members.locator("option")).to_have_count(3)
    expect(members).to_have_value("Ann")
    expect(page.locator("#column-pending .card-title")).to_have_text(["Hers"])

    stage.panel.jaw("team", "lifecycle", "destroy", stage.name)
    expect(page.get_by_text("There is no team named")).to_be_visible()
    forgive(page, "404")
