"""Fixtures for a real browser: Playwright on the Chromium that is on the PATH."""

import shutil

import pytest

QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
# A page shows before its scripts have run. On a busy machine a test would type into it sooner than any person could.
MARK_WHILE_LOADING = """
    const mark = (loading) => document.documentElement.toggleAttribute("data-scripts-loading", loading);
    new MutationObserver((_, observer) => (mark(true), observer.disconnect())).observe(document, { childList: true });
    addEventListener("DOMContentLoaded", () => setTimeout(() => mark(false)));
"""


@pytest.fixture(scope="module")
def browser():
    """By module, since Playwright runs an event loop, inside which Django's in-process tests could not query."""
    from playwright.sync_api import expect, sync_playwright

    chromium = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None) or pytest.skip("needs the program chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Opens a panel in a browser context of its own; the options are those of Playwright's `new_context`.

    The test fails if anything is left in `page.errors`: clear the errors that it causes on purpose.
    """
    pages = []

    def open_page(panel, *, log_in=True, **options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, "locale": "en"} | options)
        context.add_init_script(MARK_WHILE_LOADING)
        page = context.new_page()
        page.add_locator_handler(page.locator("[data-scripts-loading]"), lambda: None)  # each step waits until it goes
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and page.errors.append(f"{line.text} {line.location}"))
        pages.append(page)
        if log_in:
            page.goto(panel.login_url())
        return page

    yield open_page
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        page.context.close()
    assert not errors, f"The browser's console shows errors: {errors}"


@pytest.fixture
def page(panel, open_page):
    return open_page(panel)
