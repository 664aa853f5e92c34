import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.board_page import Stage, card, forgive
from tests.support.repos import git

MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
USAGE = """echo 'JAW_USAGE: {"input_tokens": 1}'"""


@pytest.fixture
def stage(shared_panel, tmp_path):
    return Stage(shared_panel, tmp_path)


def test_markup_in_titles_and_transcripts_stays_text(stage, open_page):
    links = "![picture](/static/img/logo.svg) [link](javascript:window.ran=1)"
    actor = stage.hire(f"echo '{MARKUP} {links}'; cue end; echo 'TASK_DONE: {MARKUP}'")
    task = stage.dispatch(actor, MARKUP)
    page = stage.open(open_page, task)

    expect(page.locator(".transcript")).to_contain_text(MARKUP)
    stage.cue("end")
    for place in (".pane-result", "#pane-title", ".card-title"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert MARKUP in page.title()
    assert page.locator("#main :is(img, script, a[href^=javascript])").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_tool_call_names_files_as_their_project_does(panel, open_page, tmp_path):
    call = {"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "%s/src/cart.py"}}
    line = json.dumps({"type": "assistant", "message": {"id": "1", "content": [call]}})
    (panel.bin / "claude").write_text(f"#!/bin/sh\nprintf '{line}\\n' \"$(pwd -P)\"; sleep 600\n")
    (panel.bin / "claude").chmod(0o755)
    stage = Stage(panel, tmp_path)
    page = stage.open(open_page, task := stage.dispatch("Backend", "Read the cart"))
    expect(card(page, task).locator(".card-line")).to_have_text("Read src/cart.py")
    expect(page.locator(".entry summary .mono")).to_have_text("src/cart.py")


def test_answer_reject_approve_deliver_merge_and_revert(shared_panel, open_page, tmp_path, repo):
    stage = Stage(shared_panel, tmp_path, "--repo", repo, "--approval", "--check", "test -s colour.txt")
    actor = stage.hire("""case "$prompt" in
        *"Make it navy"*) echo navy > colour.txt; echo TASK_DONE: It is navy ;;
        *"Take teal"*) echo teal > colour.txt; echo TASK_DONE: It is teal ;;
        *) echo "TASK_BLOCKED: Which colour?" ;;
    esac""")
    page = stage.open(open_page, stage.dispatch(actor, "Paint it"))
    pane = page.locator("#pane")

    expect(pane.locator(".pane-result")).to_contain_text("Which colour?")
    expect(page).to_have_title(re.compile(r"^\(\d+\) "))
    pane.get_by_role("textbox", name="Reply").press_sequentially("Take teal\n")
    pane.get_by_role("button", name="Reject").click()
    page.get_by_label("What should change?").fill("Make it navy")
    page.get_by_role("button", name="Send back").click()
    expect(pane.locator(".pane-result")).to_contain_text("It is navy")
    pane.get_by_role("link", name="Changes", exact=True).click()
    expect(pane.locator(".pane-tab")).to_contain_text("colour.txt")
    pane.get_by_role("button", name="Approve").click()

    pane.get_by_role("button", name="Deliver").click()
    page.get_by_role("textbox", name="Branch").fill("paint")
    page.get_by_role("dialog").get_by_role("button", name="Deliver").click()
    expect(page.get_by_role("dialog")).to_contain_text("Delivered")
    assert git(repo, "show", "paint:colour.txt") == "navy"
    page.keyboard.press("Escape")
    page.get_by_role("button", name=re.compile("Merge 1 .*task into main")).click()
    page.get_by_role("dialog").get_by_role("button", name="Merge 1 task").click()
    expect(page.locator(".toast")).to_contain_text("Merged 1 task into main")
    assert (repo / "colour.txt").read_text() == "navy\n"

    expect(pane.locator(".pane-summary")).to_contain_text("Merged into main")
    pane.get_by_role("button", name="More actions").click()
    pane.get_by_role("button", name="Revert").click()
    page.get_by_role("dialog").get_by_role("button", name="Revert").click()
    expect(pane.locator("#pane-title")).to_contain_text("Revert #")
    pane.get_by_role("button", name="Approve").click()
    page.get_by_role("checkbox", name="Cancelled").check()
    expect(page.locator("#column-cancelled .badge")).to_have_text("Reverted")


def test_a_plan_is_returned_then_approved_and_its_work_is_pushed(shared_panel, open_page, tmp_path, repo):
    stage = Stage(shared_panel, tmp_path, "--repo", repo, "--plan-gate")
    actor = stage.hire("""case "$JAW_PURPOSE $prompt" in
        plan*"Two coats"*) echo "TASK_DONE: Paint it twice" ;;
        plan*) echo "TASK_DONE: Paint it once" ;;
        *) echo twice > coats.txt ;;
    esac""")
    shared_panel.jaw("team", "spawn", stage.name, actor)
    page = stage.open(open_page)
    page.get_by_label("Write to the team").press_sequentially("Paint the door\n")
    pane, dialog = page.locator("#pane"), page.get_by_role("dialog")

    expect(pane.locator(".pane-result")).to_contain_text("Paint it once")
    pane.get_by_role("button", name="Reject").click()
    page.get_by_label("What should change?").fill("Two coats")
    page.get_by_role("button", name="Send back").click()
    expect(pane.locator(".pane-result")).to_contain_text("Paint it twice")
    pane.get_by_role("button", name="Approve").click()

    pane.get_by_role("button", name="Deliver").click()
    expect(dialog.get_by_label("Push it to origin")).to_be_disabled()
    page.keyboard.press("Escape")
    git(tmp_path, "init", "--bare", "origin.git")
    git(repo, "remote", "add", "origin", str(tmp_path / "origin.git"))
    pane.get_by_role("button", name="Deliver").click()
    dialog.get_by_label("Push it to origin").check()
    dialog.get_by_role("textbox", name="Branch").fill("door")
    dialog.get_by_role("button", name="Deliver").click()
    expect(dialog).to_contain_text("The branch is pushed")
    assert git(tmp_path / "origin.git", "show", "door:coats.txt") == "twice"


def test_stop_retry_edit_and_cancel(stage, open_page):
    task = stage.dispatch(stage.hire("echo Started; cue never"), "Take for ever")
    page = stage.open(open_page, task)
    pane = page.locator("#pane")

    pane.get_by_role("button", name="Stop").click()
    pane.get_by_role("button", name="Retry").click()
    expect(pane.locator(".timeline-run")).to_have_count(2)

    pane.get_by_role("button", name="More actions").click()
    pane.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_label("Title").fill("Take less long")
    page.keyboard.press("Enter")
    expect(card(page, task, "in_progress")).to_contain_text("Take less long")
    assert len(stage.tasks("get", task)["runs"]) == 2

    pane.get_by_role("button", name="More actions").click()
    pane.get_by_role("button", name="Cancel the task").click()
    page.get_by_role("dialog").get_by_role("button", name="Cancel the task").click()
    expect(card(page, task)).to_have_count(0)
    page.get_by_role("checkbox", name="Cancelled").check()
    expect(card(page, task, "cancelled")).to_be_visible()


def say(first, last):
    """A usage line after each keeps the lines from being stored as one event."""
    return f'for n in $(seq {first} {last}); do echo "line $n"; {USAGE}; done'


def lines_shown(page):
    return [int(number) for number in re.findall(r"line (\d+)", page.locator(".transcript").inner_text())]


def test_a_long_transcript_follows_pages_both_ways_and_stays_small(stage, open_page):
    task = stage.dispatch(stage.hire(f"{say(1, 600)}; cue more; {say(601, 1200)}; cue end"), "Talk")
    page = stage.open(open_page, task)
    expect(page.get_by_text("line 600", exact=True)).to_be_in_viewport()
    scroll_until = """([text, step]) => {
        const box = document.querySelector(".transcript-scroll");
        box.scrollTop += step;
        return [...box.querySelectorAll(".entry")].some((each) => each.textContent.trim() === text);
    }"""

    page.wait_for_function(scroll_until, arg=["line 1", -500])
    page.get_by_text("line 1", exact=True).scroll_into_view_if_needed()
    stage.cue("more")
    expect(page.locator(".transcript-facts")).to_contain_text("1.2k tokens")
    expect(page.get_by_text("line 1", exact=True)).to_be_in_viewport()

    page.wait_for_function(scroll_until, arg=["line 700", 500])
    shown = lines_shown(page)
    assert shown == list(range(shown[0], shown[-1] + 1))
    assert len(shown) < 400

    page.get_by_role("button", name="Latest").click()
    expect(page.get_by_text("line 1200", exact=True)).to_be_in_viewport()
    stage.cue("end")


def test_after_a_reconnect_nothing_is_missed_or_doubled(panel, open_page, tmp_path):
    stage = Stage(panel, tmp_path)
    task = stage.dispatch(stage.hire(f"{say(1, 20)}; cue more; {say(21, 40)}"), "Outlive the panel")
    page = stage.open(open_page, task)
    expect(page.get_by_text("line 20", exact=True)).to_be_visible()

    panel.kill()
    expect(page.get_by_text("Offline")).to_be_visible()
    stage.cue("more")
    panel.start()

    expect(card(page, task, "done")).to_be_attached()
    expect(page.locator(".pane-result")).to_contain_text("line 40")
    page.locator(".timeline-run > summary").click()
    expect(page.locator(".transcript")).to_contain_text("line 40")
    assert lines_shown(page) == list(range(1, 41))
    expect(page.locator(".card")).to_have_count(1)
    expect(page.get_by_text("Offline")).to_be_hidden()
    forgive(page, "ERR_")
