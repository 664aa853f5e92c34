"""Nothing that was typed is lost, and no key or click does what was not meant."""

import pytest
from playwright.sync_api import expect

from tests.support.board_page import Stage, forgive
from tests.support.repos import make_repo


@pytest.fixture
def stage(shared_panel, tmp_path):
    return Stage(shared_panel, tmp_path)


def test_a_teams_forms_outlast_esc_another_tab_and_a_lost_connection(stage, open_page):
    for name in ("Ann", "Bo"):
        stage.panel.jaw("team", "spawn", stage.name, name, "--backend", "external")
    page = stage.open(open_page)
    dialog, title = page.locator("#dialog"), page.get_by_label("Title")

    def tab(name):
        page.get_by_role("link", name=name, exact=True).click()
        page.wait_for_selector("body[data-online]")

    page.get_by_label("Write to the team").first.fill("half a goal")
    page.get_by_role("button", name="New task").click()
    title.fill("Raise the walls")
    page.get_by_label("Keep it in the backlog").check()
    page.route("**/tasks/new/", lambda route: route.abort(), times=1)
    page.keyboard.press("Control+Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("did not answer")
    page.keyboard.press("Escape")

    tab("Team")
    page.get_by_label("Set-up command").fill("make mine")
    page.goto(f"{stage.url}inbox/?with=Ann")
    page.get_by_label("Message Ann").fill("for Ann")
    page.goto(f"{stage.url}inbox/?with=Bo")
    expect(page.get_by_label("Message Bo")).to_have_value("")
    page.go_back()
    expect(page.get_by_label("Message Ann")).to_have_value("for Ann")

    stage.panel.jaw("team", "edit", stage.name, "--setup", "make theirs")
    tab("Team")
    expect(page.get_by_label("Set-up command")).to_have_value("make mine")
    stage.panel.jaw("team", "edit", stage.name, "--desc", "Live")
    expect(page.get_by_label("Description")).to_have_value("Live")
    expect(page.locator(".draft-notice")).to_contain_text("“Set-up command” has changed to: make theirs")
    page.get_by_role("button", name="Drop them").click()
    expect(page.get_by_label("Set-up command")).to_have_value("make theirs")

    tab("Board")
    expect(page.locator("#boss-text")).to_have_value("half a goal")
    page.keyboard.press("c")
    expect(title).to_have_value("Raise the walls")
    page.get_by_role("button", name="Create task").click()
    expect(page.locator("#column-backlog .card")).to_contain_text("Raise the walls")
    page.keyboard.press("c")
    expect(title).to_have_value("")
    expect(page.locator(".draft-notice")).to_have_count(0)
    forgive(page, "ERR_FAILED")
    forgive(page, "Failed to fetch")


def test_the_employee_form_outlasts_another_employee_and_another_runtime(stage, open_page):
    name = stage.hire("true")
    saved = stage.panel.json("employee", "show", name)["command"]
    page = stage.open(open_page)
    panel = page.locator("#employee-panel")
    command, runtime = panel.get_by_role("textbox", name="Command"), panel.get_by_label("Runtime", exact=True)

    def show(employee):
        page.locator(".person", has_text=employee).click()
        expect(panel.get_by_role("heading")).to_contain_text(employee)

    def there_and_back():
        runtime.select_option("codex")
        expect(command).to_have_count(0)
        runtime.select_option("command")

    show(name)
    there_and_back()
    expect(command).to_have_value(saved)
    command.fill("my-agent --fast")
    there_and_back()
    expect(command).to_have_value("my-agent --fast")

    runtime.select_option("codex")
    expect(command).to_have_count(0)
    panel.get_by_label("Model").fill("mine")
    show("Frontend")
    expect(panel.get_by_label("Model")).not_to_have_value("mine")
    show(name)
    expect(runtime).to_have_value("codex")
    expect(panel.get_by_label("Model")).to_have_value("mine")

    fold, limit = panel.get_by_text("Access and limits"), panel.get_by_label("Time limit")
    fold.click()
    limit.fill("-1")
    fold.click()
    panel.get_by_role("button", name="Save").click()
    expect(limit).to_be_focused()
    limit.fill("5")
    limit.press("Enter")
    expect(panel).to_be_empty()
    assert stage.panel.json("employee", "show", name)["model"] == "mine"
    show(name)
    expect(page.locator(".draft-notice")).to_have_count(0)


def test_new_team_outlasts_back_and_starts_only_when_told(stage, open_page, tmp_path):
    repo = make_repo(tmp_path / "kept")
    page = stage.open(open_page)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.get_by_role("link", name="New team").click()
    expect(page.get_by_role("button", name="Try the demo")).to_be_visible()
    folder = page.get_by_label("Folder", exact=True)
    folder.fill(str(repo))
    folder.press("Enter")
    page.get_by_label("First goal").fill("A long goal")
    page.get_by_role("radio", name="hedge-fund").check()
    expect(folder).to_be_disabled()
    expect(page.get_by_label("Check command")).to_be_hidden()
    page.get_by_role("radio", name="parallel-workers").check()

    page.get_by_role("link", name="Usage").click()
    for come_back in (page.go_back, page.get_by_role("link", name="New team").click):
        come_back()
        expect(page.get_by_label("First goal")).to_have_value("A long goal")
        expect(page.get_by_role("radio", name="parallel-workers")).to_be_checked()
        expect(page.locator("#folder")).to_contain_text("The repository kept")

    page.get_by_role("radio", name="hedge-fund").check()
    page.reload()
    expect(folder).to_be_disabled()
    page.get_by_role("radio", name="parallel-workers").check()
    expect(page.locator("#folder")).to_contain_text("The repository kept")
    assert posts == []


def test_a_second_click_does_not_press_the_button_that_came_instead(stage, open_page):
    task = stage.dispatch(stage.hire("cue never"), "Work on")
    page = stage.open(open_page, task)
    stop, retry = page.locator("#stop"), page.locator("#retry")
    was = stop.bounding_box()
    stop.click()
    expect(retry).to_be_visible()
    box = retry.bounding_box()
    assert box["x"] > was["x"] + was["width"]

    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert [url for url in posts if "retry" in url] == []
