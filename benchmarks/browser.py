"""Pages in a real Chromium, on sizes far above real use. A page is usable once what one came for is painted."""

import shutil
import statistics
import time
from collections.abc import Iterator
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

from benchmarks import talker
from benchmarks.figures import Figure
from benchmarks.rig import MB, Rig, mixed_board, running_panel
from tests.support.browsers import CHROMIUM_NAMES, QUIET_FLAGS

TEAM = "shop"
BOARD = f"/teams/{TEAM}/"
REPEATS = 5
USABLE_MS = 1000
STREAM_SECONDS = 30
EVENTS_PER_SECOND = 500
PAINTED = """async (selector) => {
    const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(selector)) await frame();
    await frame();
    await frame();
    return performance.now();
}"""
HUGE_LOG = "yes 'A build that never stops talking' | head -c 190000000; echo; head -c 10000000 /dev/zero | tr '\\0' x"


def measure() -> Iterator[Figure]:
    chromium = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
        for case in (_many_tasks, _long_transcript, _huge_log, _large_diff, _stream):
            with running_panel() as rig, browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                rig.make_team(TEAM)
                page = context.new_page()
                page.goto(rig.panel.login_url())
                yield from case(rig, page)


def _opening(name: str, rig: Rig, page: Page, path: str, selector: str) -> Figure:
    """From the start of the navigation, by the browser's own clock."""
    samples = []
    for _ in range(REPEATS):
        page.goto(f"{rig.panel.url}{path}", wait_until="commit")
        samples.append(page.evaluate(PAINTED, selector))
        page.wait_for_selector("body[data-online]")
        page.wait_for_timeout(300)  # for the fetches that follow subscribing
    return Figure(name, statistics.median(samples), p95=max(samples), target=USABLE_MS)


def _dispatch(rig: Rig, agent: str) -> int:
    return int(rig.post("/dispatch", team=TEAM, agent=agent, task="Go on")["task"]["id"])


def _many_tasks(rig: Rig, page: Page) -> Iterator[Figure]:
    rig.import_tasks(TEAM, mixed_board(10_000))
    for name, path, selector in (
        ("the board", BOARD, ".card"),
        ("a search", f"{BOARD}?{urlencode({'q': 'part 999'})}", ".card"),
        ("a task beside the board", f"{BOARD}tasks/5000/", ".timeline"),
        ("the graph", f"{BOARD}graph/", ".node"),
        ("Needs you", "/needs-you/", ".need"),
    ):
        yield _opening(f"10,000 tasks: {name}", rig, page, path, selector)


def _long_transcript(rig: Rig, page: Page) -> Iterator[Figure]:
    talker.install(rig, events=100_000)
    run = rig.finished(TEAM, _dispatch(rig, talker.NAME))["runs"][0]
    yield _opening("100,000 events: the run's transcript", rig, page, f"/runs/{run}/", ".entry")


def _huge_log(rig: Rig, page: Page) -> Iterator[Figure]:
    rig.hire("Flood", HUGE_LOG)
    task = rig.finished(TEAM, _dispatch(rig, "Flood"))
    label = "A 200 MB log with a 10 MB line"
    yield _opening(f"{label}: the run's transcript", rig, page, f"/runs/{task['runs'][0]}/", ".entry")
    began = time.time()
    with page.expect_download() as download:
        page.get_by_role("link", name="Raw log").click()
    assert download.value.path().stat().st_size > 200_000_000
    yield Figure(f"{label}: download it", 1000 * (time.time() - began))


def _large_diff(rig: Rig, page: Page) -> Iterator[Figure]:
    rig.hire("Writer", "mkdir new; for n in $(seq 5000); do seq $n $((n + 20)) > new/$n.py; done")
    rig.finished(TEAM, task := _dispatch(rig, "Writer"))
    for tab, selector in (("changes", ".diff-file"), ("files", ".artifact")):
        yield _opening(f"A diff of 5,000 files: {tab}", rig, page, f"{BOARD}tasks/{task}/?tab={tab}", selector)


def _stream(rig: Rig, page: Page) -> Iterator[Figure]:
    go = talker.install(rig, events=2 * STREAM_SECONDS * EVENTS_PER_SECOND, per_second=EVENTS_PER_SECOND)
    page.goto(f"{rig.panel.url}{BOARD}tasks/{_dispatch(rig, talker.NAME)}/")
    go.touch()
    page.wait_for_selector(".entry")
    devtools = page.context.new_cdp_session(page)
    watched = 0
    for seconds in (STREAM_SECONDS // 6, STREAM_SECONDS):
        page.wait_for_timeout(1000 * (seconds - watched))
        watched = seconds
        shown = page.locator(".transcript-pages > *").last.get_attribute("id")
        page.wait_for_selector(f"#{shown}", state="detached")  # the stream is still going by
        devtools.send("HeapProfiler.collectGarbage")
        label = f"{EVENTS_PER_SECOND} events a second for {seconds} s"
        yield Figure(f"{label}: the tab's heap", devtools.send("Runtime.getHeapUsage")["usedSize"] / MB, "MB")
        yield Figure(f"{label}: its DOM nodes", devtools.send("Memory.getDOMCounters")["nodes"], "")
