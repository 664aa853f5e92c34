"""Output and changes far larger than a tab could hold. The timings are in benchmarks/browser.py."""

from playwright.sync_api import expect

from tests.support.board_page import Stage

LOG_BYTES = 200_000_000
LINE_BYTES = 10_000_000
MOST_CHARACTERS = 600_000
MOST_ELEMENTS = 5000


def assert_small(page):
    assert page.evaluate("document.body.textContent.length") < MOST_CHARACTERS
    assert page.locator("*").count() < MOST_ELEMENTS


def test_a_huge_log_keeps_the_page_small_and_downloads_whole(shared_panel, open_page, tmp_path):
    stage = Stage(shared_panel, tmp_path)
    actor = stage.hire(f"""echo The start; cue flood
        yes {"chatter-" * 12}123 | head -c {LOG_BYTES - LINE_BYTES}
        head -c {LINE_BYTES} /dev/zero | tr '\\0' x; echo; cue end; echo The end""")
    page = stage.open(open_page, stage.dispatch(actor, "Talk"))
    expect(page.get_by_text("The start")).to_be_visible()
    page.get_by_role("textbox", name="Reply").fill("Half a thought")

    stage.cue("flood")
    expect(page.locator(".entry", has_text="xxxx").last).to_be_visible(timeout=120_000)
    assert_small(page)
    stage.cue("end")
    expect(page.locator(".pane-result")).to_be_visible()
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("Half a thought")
    page.reload()
    page.locator(".timeline-run > summary").click()
    expect(page.locator(".entry").last).to_have_text("The end")
    assert_small(page)

    with page.expect_download() as download:
        page.get_by_role("link", name="Raw log").click()
    assert download.value.path().stat().st_size == LOG_BYTES + len("The start\n\nThe end\n")


def test_a_large_change_loads_only_what_is_looked_at(shared_panel, open_page, repo, tmp_path):
    stage = Stage(shared_panel, tmp_path, "--repo", repo)
    actor = stage.hire("seq 200000 > big.txt; mkdir f; for n in $(seq 4999); do echo $n > f/$n.txt; done")
    stage.tasks("wait", task := stage.dispatch(actor, "Change things"))
    page = stage.open(open_page, task)
    page.get_by_role("link", name="Changes", exact=True).click()
    expect(page.locator(".review-bar")).to_contain_text("5000 files")
    expect(page.locator(".diff-file")).to_have_count(100)
    expect(page.locator(".diff-row")).to_have_count(0)
    assert_small(page)
    page.locator(".pane-tab").evaluate("tab => tab.scrollTo(0, tab.scrollHeight)")
    expect(page.locator(".diff-file")).to_have_count(200)

    page.get_by_label("Filter files").fill("BIG")
    expect(page.locator(".diff-file")).to_have_count(1)
    page.locator(".diff-file summary").click()
    expect(page.locator(".diff-row")).to_have_count(399)
    page.locator(".pane-tab").evaluate("tab => tab.scrollTo(0, tab.scrollHeight)")
    expect(page.locator(".diff-row").last).to_have_text("799")
