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
    _stage, task, page = review(f"echo {shlex.quote(MARKUP)} > {shlex.quote(FILE_NAME)}")
    expect(page.locator(".diff-file summary")).to_contain_text(FILE_NAME)
    expect(page.locator(".diff-row code")).to_have_text(MARKUP)
    page.get_by_role("button", name="Comment on line 1").click()
    page.keyboard.insert_text(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("article.diff-comment")).to_contain_text(MARKUP)

    page.reload()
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
        page.keyboard.type(f"{text}\n")
        expect(other.locator(f".diff-row:has([data-line='{line}']) + .diff-comment")).to_contain_text(text)
        stage.tasks("wait", task, check=False)
    expect(page.locator("article.diff-comment")).to_have_count(2)

    stage.tasks("reply", task, "Go ahead")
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
    page.keyboard.type("?\n")
    expect(page.locator("article.diff-comment")).to_contain_text("Why is this gone?")
    stage.tasks("wait", task, check=False)
    expect(page.locator(".diff-row.added", has_text="restored")).to_be_visible()
    page.get_by_role("button", name="more.txt").click()
    expect(page.locator(".diff-file summary", has_text="more.txt")).to_be_focused()
