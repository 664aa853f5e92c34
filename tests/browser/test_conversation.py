"""One task from its first word to the user's branch, as the pages show it."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.support.board_page import card, forgive
from tests.support.crew import FOLLOWING, Crew
from tests.support.repos import commit, git

_numbers = itertools.count(1)


@pytest.fixture
def make_crew(shared_panel, repo):
    def make_crew(**settings):
        crew = Crew(shared_panel, repo, f"crew{(number := next(_numbers))}", **settings)
        crew.seat(f"ann{number}", FOLLOWING)
        return crew

    return make_crew


@pytest.fixture
def visit(open_page):
    def visit(crew, task=None, tab="activity", page=None):
        page = page or open_page(crew.panel)
        page.goto(f"{crew.panel.url}/teams/{crew.name}/" + (f"tasks/{task}/?tab={tab}" if task else ""))
        page.wait_for_selector("body[data-online]")
        return page

    return visit


def finished(crew, script, *flags, title="A task"):
    return crew.settled(crew.add(script, *flags, title=title))["id"]


def correct(page, script, answer):
    page.get_by_role("textbox", name="Reply").fill(f"DO: {script}; echo TASK_DONE: {answer}")
    page.keyboard.press("Enter")
    expect(page.locator(".pane-result .prose")).to_have_text(answer)
    expect(page.locator(".pane-header")).to_contain_text("Done")


def test_dispatch_two_corrections_and_merge(make_crew, visit, repo):
    crew = make_crew(check="true")
    page = visit(crew)
    page.get_by_label("Write to the team").fill("hey, greet\nDO: echo hello > greeting; echo TASK_DONE: Greets")
    page.keyboard.press("Enter")
    expect(page.locator(".pane-header")).to_contain_text("Done")
    correct(page, "echo world >> greeting", "Greets the world")
    correct(page, "echo doc > doc", "Greets, with a doc")

    said = ["hey, greet", "Greets", "echo world", "Greets the world", "echo doc", "Greets, with a doc"]
    expect(page.locator(".said")).to_contain_text(said)
    expect(page.locator(".timeline-run[open]")).to_have_count(0)
    expect(page.locator(".pane-result")).to_be_in_viewport()
    expect(page.locator(".card")).to_have_count(1)

    page.locator(".pane-message > summary", has_text="Greets, with a doc").click()
    page.get_by_role("textbox", name="Commit message").fill("feat: greet\n\nPolitely.")
    page.get_by_role("link", name="Changes", exact=True).click()
    expect(page.locator(".diff-row.added")).to_have_text(["doc", "hello", "world"])
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".pane-message")).to_contain_text("You wrote this one")
    page.locator("#merge").click()
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("feat: greet\n\nPolitely.")
    page.get_by_role("dialog").get_by_role("button", name="Merge 1 task").click()

    expect(page.locator(".card")).to_contain_text("Merged")
    assert crew.log() == ["feat: greet"]
    page.get_by_role("link", name="Receipt").click()
    expect(page.locator("#receipt")).to_contain_text(f"Merged into main as {git(repo, 'rev-parse', 'main')[:7]}")
    git(repo, "commit", "--amend", "--message", "Reworded")
    page.reload()
    expect(page.locator("#receipt")).to_contain_text("no longer has that commit")


def test_deliver_correct_deliver(make_crew, visit, repo):
    crew = make_crew(check="true")
    needed = finished(crew, "touch base; echo TASK_DONE: Add a base")
    page = visit(crew, finished(crew, "echo a > a; echo TASK_DONE: Add a", "--depends-on", needed))
    dialog, summary = page.get_by_role("dialog"), page.locator(".pane-summary")

    page.locator("#deliver").click()
    expect(dialog.locator(".forecast")).to_contain_text("Add a base")
    dialog.get_by_role("textbox", name="Branch").fill("feature")
    dialog.get_by_role("button", name="Deliver").click()
    expect(dialog).to_contain_text(f"It also carries #{needed}")
    page.keyboard.press("Escape")
    correct(page, "echo b >> a", "Add b to a")
    expect(summary).to_contain_text("Lacks the latest round")

    page.locator("#deliver").click()
    expect(dialog.get_by_role("textbox", name="Branch")).to_have_value("feature")
    dialog.get_by_role("button", name="Deliver").click()

    expect(summary).not_to_contain_text("Lacks the latest round")
    expect(summary).to_contain_text(f"Delivered to feature as {git(repo, 'rev-parse', 'feature')[:7]}")
    assert crew.log("feature") == ["Add a base", "Add a", "Add b to a"]


def test_what_is_new_is_only_the_tasks_own_work(make_crew, visit, repo):
    commit(repo, {"shared": "".join(f"{number}\n" for number in range(30))})
    crew = make_crew()
    task = finished(crew, "sed -i s/^1$/first/ shared; echo kept > kept")
    page = visit(crew, task, "changes")
    added = page.locator(".diff-row.added")
    expect(added).to_have_text(["kept", "first"])
    expect(page.get_by_role("button", name="New since")).to_be_hidden()

    finished(crew, "sed -i s/^15$/theirs/ shared")
    commit(repo, {"mine": "mine\n"})
    crew.reply(task, "sed -i s/^28$/second/ shared")
    expect(page.get_by_text("made a newer commit")).to_be_visible()
    expect(added).to_have_text(["kept", "first"])

    page.reload()
    expect(added).to_have_text(["kept", "first", "second"])
    page.get_by_role("button", name="New since").click()
    expect(added).to_have_text(["second"])
    expect(page.locator(".diff-row.removed")).to_have_text(["28"])


def test_no_way_to_approve_takes_a_commit_that_was_not_shown(make_crew, visit):
    crew = make_crew(approval=True)
    task = finished(crew, "echo one > a")
    page = visit(crew, task, "changes")
    expect(page.locator(".diff-row")).to_have_text(["one"])
    offline = page.context.new_page()
    offline.route_web_socket("**", lambda socket: None)
    offline.goto(f"{crew.panel.url}/needs-you/")
    second = visit(crew, task, page=page.context.new_page())
    second.get_by_role("textbox", name="Reply").fill("DO: echo two > a; echo TASK_DONE: Two")
    second.keyboard.press("Enter")
    expect(second.get_by_role("link", name="Review what is new")).to_be_visible()

    offline.locator(".need", has_text=crew.name).get_by_role("button", name="Approve").click()
    expect(offline.locator(".toast")).to_contain_text("has changed since you looked")
    second.get_by_role("link", name="Review what is new").click()
    expect(second.locator(".diff-row")).to_have_text(["one", "two"])
    expect(second.get_by_role("button", name="Approve")).to_be_visible()

    expect(page.get_by_role("link", name="Review what is new")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_be_hidden()
    card(page, task, "blocked").get_by_role("button", name="Move").click()
    page.locator("#move-menu").get_by_role("button", name="Done").click()
    expect(page.locator(".toast.error")).to_contain_text("has changed since you looked")
    page.get_by_label("Write to the team").fill(f"/approve {task}")
    page.get_by_role("button", name="Send to the team").click()
    expect(page.locator("#boss .form-error")).to_contain_text("has changed since you looked")
    assert crew.task(task)["reason"] == "approval"

    page.get_by_role("link", name="Review what is new").click()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    card(page, task, "blocked").drag_to(page.locator("#column-done"))
    crew.until(task, status="done")
    forgive(page, "409")


def test_a_change_that_was_taken_out_again_can_be_approved(make_crew, visit):
    crew = make_crew(approval=True)
    page = visit(crew, task := finished(crew, "echo one > a"), "changes")
    expect(page.locator(".diff-row")).to_have_text(["one"])
    crew.reply(task, "rm a")
    page.get_by_role("link", name="Review what is new").click()
    expect(page.locator(".diff-row.removed")).to_have_text(["one"])
    page.get_by_role("button", name="Approve").click()
    crew.until(task, status="done")


def test_choose_tasks_call_the_merge_off_and_discard(make_crew, visit, repo):
    commit(repo, {"mine": "old\n"})
    crew = make_crew()
    first = finished(crew, "echo new > mine", title="First")
    finished(crew, "echo newer > mine", title="Builds on it")
    apart = finished(crew, "touch apart", title="Apart")
    (repo / "mine").write_text("unsaved\n")
    page = visit(crew, apart)
    dialog = page.get_by_role("dialog")

    page.locator("#merge").click()
    dialog.get_by_label("All tasks").uncheck()
    expect(dialog.get_by_role("button", name="Merge", exact=True)).to_be_disabled()
    dialog.get_by_role("checkbox", name="Builds on it").check()
    expect(dialog.locator(".forecast .notice")).to_contain_text(f"#{first}")
    dialog.get_by_role("button", name="Merge 2 tasks").click()
    expect(dialog).to_be_hidden()
    expect(page.locator("#board .shipment")).to_contain_text("mine")
    page.get_by_role("button", name="Call it off").click()
    expect(page.locator(".shipment")).to_have_count(0)
    git(repo, "checkout", "mine")

    page.get_by_role("button", name="More actions").click()
    page.get_by_role("button", name="Discard").click()
    dialog.get_by_role("button", name="Discard").click()
    expect(page.locator(".pane-header")).to_contain_text("Discarded")
    page.get_by_role("checkbox", name="Cancelled").check()
    expect(card(page, apart, "cancelled")).to_contain_text("Discarded")
    assert crew.read("mine", "main") == "old"


def test_a_long_conversation_opens_at_the_newest_and_leaves_its_reader_alone(make_crew, visit):
    crew = make_crew()
    task = crew.add("true", "--backlog")

    def say(number):
        crew.api("POST", f"/tasks/{task}/reply", {"text": f"Remark {number}."}).raise_for_status()

    def remark(number):
        return page.get_by_text(f"Remark {number}.", exact=True)

    review = [{"text": f"Remark {number}.", "path": "a", "line": 1} for number in range(30)]
    crew.api("POST", f"/tasks/{task}/reply", {"comments": review}).raise_for_status()
    page = visit(crew, task)
    expect(remark(29)).to_be_in_viewport()
    say(30)
    expect(remark(30)).to_be_in_viewport()

    page.get_by_role("button", name="Show what came before").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Newest")).to_be_visible()
    place = remark(10).bounding_box()["y"]
    page.get_by_role("button", name="Show what came before").click()
    expect(remark(0)).to_be_attached()
    page.get_by_role("textbox", name="Reply").fill("Half a thought")
    say(31)

    expect(page.locator(".said")).to_contain_text(["Request", *(f"Remark {number}." for number in range(32))])
    expect(page.locator(".said")).to_have_count(33)
    assert remark(10).bounding_box()["y"] == pytest.approx(place, abs=2)
    expect(page.locator("textarea:focus")).to_have_value("Half a thought")
    page.get_by_role("button", name="Newest").click()
    expect(remark(31)).to_be_in_viewport()


def test_changes_names_links_and_modes_and_a_move_to_cancelled_asks_first(make_crew, visit):
    crew = make_crew(approval=True)
    task = finished(crew, "chmod +x README.md; ln -s README.md link")
    page = visit(crew, task, "changes")
    expect(page.locator(".diff-file summary .badge.amber")).to_have_text(["Executable", "Symbolic link"])

    for answer, status in (("button:not([value=yes])", "blocked"), ("[value=yes]", "cancelled")):
        card(page, task).hover()
        card(page, task).locator(".card-move").click()
        page.locator("#move-menu [value=cancelled]").click()
        page.locator(f"#confirm {answer}").click()
        crew.until(task, status=status)
