import re

from playwright.sync_api import expect

from tests.support.board_page import Stage, forgive


def employee(page, name):
    return page.locator("#navigation").get_by_role("button", name=re.compile(f"^{name}"))


def test_edit_an_employee_dispatch_and_watch_the_transcript(shared_panel, open_page, tmp_path):
    stage = Stage(shared_panel, tmp_path)
    script = f"echo Looking around; until [ -e {tmp_path}/go ]; do sleep 0.02; done; echo TASK_DONE: All **tidy**"
    page = stage.open(open_page)
    page.evaluate("window.neverReloaded = true")

    employee(page, "Frontend").click()
    page.get_by_label("Runtime").select_option("command")
    page.get_by_role("textbox", name="Command").fill(f"sh -c '{script}'")
    page.get_by_role("button", name="Save").click()
    expect(employee(page, "Frontend")).to_contain_text("command")

    page.keyboard.press("b")
    page.keyboard.type("@fro")
    page.keyboard.press("Tab")
    page.keyboard.type("Tidy the header\n")
    expect(page.locator("#pane-title")).to_have_text("Tidy the header")
    expect(page.locator(".transcript")).to_contain_text("Looking around")
    expect(employee(page, "Frontend")).to_contain_text("Working on #")

    stage.cue("go")
    expect(page.locator(".pane-result .prose strong")).to_have_text("tidy")
    expect(page.locator(".pane-header")).to_contain_text("Done")
    expect(employee(page, "Frontend")).to_contain_text("Idle")
    page.locator(".timeline-run > summary").click()
    page.get_by_role("button", name="Prompt").click()
    expect(page.get_by_role("dialog")).to_contain_text("Tidy the header")
    page.keyboard.press("Escape")
    with page.expect_download() as log:
        page.get_by_role("link", name="Raw log").click()
    assert log.value.path().read_text() == "Looking around\nTASK_DONE: All **tidy**\n"
    assert page.evaluate("window.neverReloaded")


def test_add_remove_and_reset_employees(shared_panel, open_page):
    page = open_page(shared_panel)

    page.get_by_role("button", name="Add employee").click()
    page.get_by_label("Name", exact=True).fill("backend")
    page.get_by_label("Runtime", exact=True).select_option("codex")
    expect(page.locator("#employee-panel")).to_contain_text("codex is not installed")
    expect(page.get_by_label("Model")).to_have_value("default")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#employee-panel .form-error")).to_contain_text("already an employee")
    page.get_by_label("Name", exact=True).fill("김 검토")
    page.keyboard.press("Enter")

    employee(page, "김 검토").click()
    page.get_by_role("button", name="Preview prompt").click()
    expect(page.locator("#dialog .prompt-sections")).to_contain_text("김 검토")
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(page.locator("#employee-panel")).to_be_hidden()

    employee(page, "Data").click()
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(employee(page, "Data")).to_have_count(0)
    page.get_by_role("button", name="Reset employees").click()
    page.get_by_role("dialog").get_by_role("button", name="Reset employees").click()
    expect(employee(page, "Data")).to_be_visible()
    expect(employee(page, "김 검토")).to_contain_text("codex")
    forgive(page, "409")


def test_the_phone_drawer_and_the_theme(shared_panel, open_page, tmp_path):
    stage = Stage(shared_panel, tmp_path)
    page = stage.open(open_page, stage.add("x" * 300), viewport={"width": 390, "height": 800})
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    assert page.locator("#pane").evaluate("pane => pane.scrollWidth") == 390

    page.get_by_role("button", name="Menu").click()
    page.get_by_role("button", name="Preferences").click()
    page.get_by_role("button", name="Dark").click()
    page.reload()

    assert page.evaluate(background) != light
