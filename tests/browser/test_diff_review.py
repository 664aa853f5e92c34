import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.support.board_page import Stage
from tests.support.repos import commit

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
FILE_NAME = '<img src=x onerror=alert(1)> "한글" &#%?[*].html'


@pytest.fixture
def review(shared_panel, open_page, repo, tmp_path):
    """Runs a script as a task's author, and opens its change."""

    def review(script, *team_options):
        stage = Stage(shared_panel, tmp_path, "--repo", repo, *team_options)
        task = stage.dispatch(stage.hire(script), "Change things")
        stage.tasks("wait", task, check=False)
        page = stage.open(open_page, task)
        page.get_by_role("link", name="Changes", exact=True).click()
        return stage, task, page

    return review


def test_markup_in_names_lines_and_comments_stays_text(review):
    stage, task, page = review(f"echo {shlex.quote(MARKUP)} > {shlex.quote(FILE_NAME)}")
    expect(page.locator(".diff-file summary")).to_contain_text(FILE_NAME)
    expect(page.locator(".diff-row code")).to_have_text(MARKUP)
    page.get_by_role("button", name="Comment on line 1").click()
    page.keyboard.insert_text(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".diff-comment.unsent")).to_contain_text(MARKUP)
    expect(page.locator("#review :is(img, script)")).to_have_count(0)
    stage.panel.jaw("team", "merge", stage.name)
    expect(page.locator(".pane-summary")).to_contain_text("Merged into main")
    page.get_by_role("button", name="Edit", exact=True).click()
    expect(page.get_by_text("this starts a follow-up task")).to_be_visible()
    page.get_by_role("button", name="Send now").click()
    expect(page.locator("#pane")).to_have_attribute("data-task", str(task + 1))

    page.goto(f"{stage.url}tasks/{task}/?tab=changes")
    expect(page.locator(".diff-row + .diff-comment")).to_contain_text(MARKUP)
    expect(page.locator(".diff-row + .diff-comment")).to_contain_text(f"Follow-up #{task + 1}")
    expect(page.locator("#review :is(img, script)")).to_have_count(0)

    page.get_by_role("link", name="Files").click()
    link = page.get_by_role("link", name="Download")
    answer = page.request.get(link.evaluate("link => link.href"))
    assert answer.text().strip() == MARKUP
    assert answer.headers["content-type"] == "application/octet-stream"
    assert answer.headers["content-disposition"].startswith("attachment")
    assert page.request.get(link.evaluate("link => link.href.split('?')[0] + '?path=README.md'")).status == 404


def test_comments_reach_other_browsers_and_follow_their_lines(review, open_page):
    stage, task, page = review(
        """case "$prompt" in *Go*ahead*) printf 'new\\nkept\\nfixed\\n';; *) printf 'kept\\nwrong\\n';; esac > a.txt""",
        "--approval",
    )
    other = stage.open(open_page, task)
    other.get_by_role("link", name="Changes", exact=True).click()
    expect(other.locator(".diff-row")).to_have_count(2)
    for line, text in ((1, "Fine"), (2, "Not this")):
        page.get_by_role("button", name=f"Comment on line {line}").click()
        page.keyboard.type(text)
        page.get_by_role("button", name="Send now").click()
        expect(other.locator(f".diff-row:has([data-line='{line}']) + .diff-comment")).to_contain_text(text)
        stage.tasks("wait", task, check=False)
    expect(page.locator("article.diff-comment")).to_have_count(2)

    stage.tasks("reply", task, "Go ahead")
    stage.tasks("wait", task, check=False)
    other.get_by_role("button", name="Show it").click()
    expect(other.locator(".diff-row.removed")).to_have_text("wrong")
    expect(other.locator(".diff-row:has-text('kept') + .diff-comment")).to_contain_text("Fine")
    other.get_by_role("button", name="The whole change").click()
    expect(other.locator(".diff-row")).to_have_count(3)
    expect(other.locator(".diff-row:has-text('kept') + .diff-comment")).to_contain_text("Fine")
    expect(other.locator(".diff-comment", has_text="Outdated")).to_have_text(re.compile(r"wrong\s+Not this"))


def test_a_new_commit_spares_a_half_written_comment(review, repo):
    commit(repo, {"list.txt": "keep\ndrop\n"})
    stage, task, page = review(
        'case "$prompt" in *"-drop"*) echo restored >> list.txt;; *Again*) echo more > more.txt;;'
        " *) echo keep > list.txt;; esac",
        "--approval",
    )
    page.get_by_role("button", name="Comment on line 1").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.keyboard.type("Why is this gone")
    stage.tasks("reply", task, "Again")
    expect(page.get_by_text("made a newer commit")).to_be_visible()
    page.keyboard.type("?")
    page.get_by_role("button", name="Send now").click()
    expect(page.locator("article.diff-comment")).to_contain_text("Why is this gone?")
    stage.tasks("wait", task, check=False)
    page.get_by_role("button", name="Show it").click()
    expect(page.locator(".diff-row.added", has_text="restored")).to_be_visible()
    page.get_by_role("button", name="more.txt").click()
    expect(page.locator(".diff-file summary", has_text="more.txt")).to_be_focused()


def test_a_review_is_gathered_kept_everywhere_and_sent_as_one(review):
    stage, task, page = review(
        """echo "$prompt" | grep -E 'Nearly|First|Half|^[+]'; printf 'one\\ntwo\\nthree\\n' > a.txt"""
    )
    unsent, tray = page.locator(".diff-row + .unsent"), page.get_by_role("region", name="Your review")
    for line, text in ((1, "Frist\n"), (2, "Never mind\n"), (3, "Half a")):
        page.get_by_role("button", name=f"Comment on line {line}").click()
        page.keyboard.type(text)
    page.get_by_role("textbox", name="Reply").fill("Nearly there")

    page.locator(f"#card-{stage.add('Another', '--backlog')} .card-title").click()
    expect(page.locator("#pane-title")).to_have_text("Another")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("")
    expect(tray).to_be_hidden()
    page.go_back()
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("Nearly there")
    page.get_by_role("link", name="Receipt").click()
    expect(tray.locator(".diff-comment")).to_have_count(3)
    page.get_by_role("link", name="Changes", exact=True).click()
    expect(unsent).to_have_count(2)
    page.reload()
    expect(page.locator(".diff").get_by_label("Comment on this line")).to_have_value("Half a")

    second = page.context.new_page()
    second.goto(page.url)
    second.locator(".diff .unsent", has_text="Never mind").get_by_role("button", name="Drop").click()
    second.locator(".diff .unsent").get_by_role("button", name="Edit", exact=True).click()
    second.locator("textarea:focus").fill("First")
    second.keyboard.press("Enter")
    second.get_by_label("Comment on this line").fill("Half a thought")
    second.keyboard.press("Enter")
    expect(unsent.locator(".as-typed")).to_have_text(["First", "Half a thought"])
    assert len(stage.tasks("get", task)["runs"]) == 1

    tray.get_by_role("button", name="Send the review").click()

    expect(second.locator(".diff-comment:not(.unsent) .as-typed")).to_have_text(["First", "Half a thought"])
    expect(second.locator(".unsent")).to_have_count(0)
    expect(second.get_by_role("textbox", name="Reply")).to_have_value("")
    expect(tray).to_be_hidden()
    stage.tasks("wait", task)
    told, runs = (stage.tasks("get", task)[field] for field in ("result", "runs"))
    assert len(runs) == 2
    assert re.search(r"Nearly there.*First.*\+one.*Half a thought.*\+three", told, re.S)


def test_comments_stay_on_their_own_line_among_lines_that_read_the_same(review):
    stage, task, page = review(
        """case "$prompt" in *More*) printf 'z\\nend\\n';; esac > a.txt; printf 'a\\nend\\nb\\nend\\n' >> a.txt"""
    )
    page.get_by_role("button", name="Comment on line 2").click()
    page.keyboard.type("Sent")
    page.get_by_role("button", name="Send now").click()
    expect(page.locator("article.diff-comment")).to_contain_text("Sent")
    page.get_by_role("button", name="Comment on line 4").click()
    page.keyboard.type("Kept\n")
    stage.tasks("wait", task)
    stage.tasks("reply", task, "More")
    stage.tasks("wait", task)
    page.reload()
    expect(page.locator(".diff-row:has([data-line='4']) + .diff-comment")).to_contain_text("Sent")
    expect(page.locator(".diff-row:has([data-line='6']) + .diff-comment")).to_contain_text("Kept")
