"""The team's own pages and Needs you, live."""

import shlex

import pytest
from playwright.sync_api import expect

from tests.support.board_page import Stage, forgive
from tests.support.repos import commit

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
NOTE_NOTIFICATIONS = """
window.notified = [];
document.hasFocus = () => false;
window.Notification = class extends EventTarget {
  static permission = "granted";
  static requestPermission = async () => "granted";
  constructor(title) { super(); notified.push(title); }
};
"""


@pytest.fixture
def stage(shared_panel, tmp_path, repo):
    return Stage(shared_panel, tmp_path, "--repo", repo)


def visit(page, url):
    page.goto(url)
    page.wait_for_selector("body[data-online]")
    return page


def test_a_message_is_queued_then_delivered_then_consumed(stage, open_page):
    answer = f'jaw team inbox send "$JIKIME_TEAM_NAME" user {shlex.quote(MARKUP)}'
    stage.panel.jaw("team", "spawn", stage.name, "Ada", "--employee", stage.hire(f"cue go; {answer}"))
    stage.panel.jaw("team", "pause", stage.name)
    page = visit(open_page(stage.panel), f"{stage.url}inbox/?with=Ada")
    page.get_by_label("Message Ada").fill(MARKUP)
    page.keyboard.press("Enter")
    sent = page.locator(".post").first
    expect(sent).to_contain_text("Queued")
    page.keyboard.type("Half a thou")
    stage.panel.jaw("team", "resume", stage.name)
    expect(sent).to_contain_text("Delivered")
    stage.cue("go")
    expect(sent).to_contain_text("Consumed")
    expect(page.locator(".post.unread").first).to_contain_text(MARKUP)
    expect(page.locator(".post :is(img, script)")).to_have_count(0)
    page.keyboard.type("ght")
    expect(page.get_by_label("Message Ada")).to_have_value("Half a thought")
    page.get_by_role("button", name="Mark as read").click()
    expect(page.locator(".post.unread")).to_have_count(0)
    assert stage.panel.json("team", "inbox", "peek", stage.name) == []


def test_the_monitor_graph_and_employee_page_follow_the_work(stage, open_page):
    employee = stage.hire('echo "Reading $JAW_TASK_ID"; cue "end-$JAW_TASK_ID"')
    first = stage.add(MARKUP)
    second = stage.add("Then this", "--depends-on", first)
    monitor = visit(open_page(stage.panel), f"{stage.url}monitor/")
    graph = visit(monitor.context.new_page(), f"{stage.url}graph/")
    record = visit(monitor.context.new_page(), f"{stage.panel.url}/staff/{employee}/")
    expect(monitor.get_by_text("Nobody is working")).to_be_visible()
    expect(graph.locator(".node.critical .node-title")).to_have_text([MARKUP, "Then this"])

    stage.panel.jaw("team", "spawn", stage.name, employee)
    for page in (monitor, record):
        expect(page.locator(".tile")).to_contain_text(f"Reading {first}")
    stage.cue(f"end-{first}")
    expect(monitor.locator(".tile", has_text="Then this")).to_contain_text(f"Reading {second}")
    expect(graph.locator(".node.finished")).to_contain_text(MARKUP)
    expect(record.locator(".figures")).to_contain_text("100%")
    stage.cue(f"end-{second}")
    expect(monitor.get_by_text("Nobody is working")).to_be_visible()


def test_settings_keep_what_is_typed_and_take_what_others_change(stage, open_page):
    page = visit(open_page(stage.panel), f"{stage.url}settings/")
    page.get_by_label("Check command").fill("make test")
    page.get_by_label("Target branch").fill("nowhere")
    stage.panel.jaw("team", "spawn", stage.name, "Judge", "--role", "reviewer", "--model", "opus")
    expect(page.locator(".seat", has_text="Judge")).to_contain_text("claude opus")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_role("alert")).to_contain_text("no branch “nowhere”")
    forgive(page, "400")
    page.get_by_label("Target branch").fill("main")
    page.get_by_role("button", name="Save settings").click()
    expect(page.locator(".audit-entry").first).to_contain_text("EditedCheck command")
    expect(page.get_by_label("V1 review")).to_be_checked()

    page.get_by_role("button", name="Remove Judge").click()
    page.locator("#confirm").get_by_role("button", name="Remove Judge").click()
    expect(page.get_by_text("Nobody is on this team")).to_be_visible()
    page.get_by_role("button", name="Shut down").click()
    page.locator("#confirm").get_by_role("button", name="Shut down").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_destroying_a_team_lists_the_branches_that_stay(stage, open_page):
    task = stage.dispatch(stage.hire("echo half > half.txt; echo 'TASK_BLOCKED: Go on?'"), "Half done")
    stage.tasks("wait", task, check=False)
    page = visit(open_page(stage.panel), f"{stage.url}settings/")
    page.get_by_role("button", name="Destroy…").click()
    page.get_by_label("Type the team's name").fill(stage.name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(f"task/{task}")
    page.get_by_role("link", name="Done").click()
    expect(page.get_by_role("link", name=stage.name)).to_have_count(0)
    forgive(page, "404")


def test_a_waiting_merge_notifies_and_goes_ahead(stage, open_page, repo):
    commit(repo, {"mine.txt": "old\n"})
    stage.tasks("wait", stage.dispatch(stage.hire("echo new > mine.txt"), "Edit my file"))
    page = open_page(stage.panel)
    page.add_init_script(NOTE_NOTIFICATIONS)
    visit(page, f"{stage.panel.url}/needs-you/").get_by_label("Notify me").check()
    (repo / "mine.txt").write_text("unsaved\n")
    stage.panel.jaw("team", "merge", stage.name, check=False)
    waiting = page.locator(".need", has_text="Merge waits")
    expect(waiting).to_contain_text("mine.txt")
    expect(page.locator("#navigation .count")).to_be_visible()
    assert page.evaluate("notified")[-1].startswith("Jaw Web needs you")
    (repo / "mine.txt").write_text("old\n")
    expect(waiting).to_have_count(0)
    assert (repo / "mine.txt").read_text() == "new\n"


def test_every_page_fits_a_phone(stage, open_page):
    long_name = "이름" * 32
    stage.panel.jaw("team", "spawn", stage.name, long_name, "--employee", stage.hire("exit 1"))
    stage.tasks("wait", stage.add("x" * 300), check=False)
    page = open_page(stage.panel, viewport={"width": 390, "height": 844})
    urls = [f"{stage.url}{name}/" for name in ("settings", "graph", "inbox", "monitor")]
    urls += [f"{stage.panel.url}/{name}/" for name in ("welcome", "new-team", "needs-you", "usage", "workers")]
    for url in [*urls, f"{stage.panel.url}/staff/Backend/", f"{stage.panel.url}/runtimes/"]:
        visit(page, url)
        assert page.locator(".main, .page").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)"), url
    expect(page.locator(".runtime-line", has_text="codex-app")).to_contain_text("Not installed")


def test_the_boards_keys_work_on_the_teams_other_pages(stage, open_page):
    page = visit(open_page(stage.panel), f"{stage.url}monitor/")
    page.keyboard.press("c")
    page.get_by_label("Title").fill("From the monitor")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("/")
    expect(page.get_by_label("Search tasks")).to_be_focused()
    expect(page.locator(".card")).to_contain_text("From the monitor")
