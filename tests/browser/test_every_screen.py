"""Each screen, full and empty, for accessibility, errors in the console and fit."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.browser.office import BEFORE_ANY_WORK, furnish, show

# Of the eight ways to combine theme, language and width, these two have each value once.
LOOKS = {
    "light-english-wide": {"color_scheme": "light", "locale": "en"},
    "dark-korean-phone": {"color_scheme": "dark", "locale": "ko", "viewport": {"width": 390, "height": 844}},
}
FAULTS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const boxes = document.querySelectorAll("html, .main, .page, .pane-tab, .card, dialog[open]");
    return [
        ...serious.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`)),
        ...[...boxes].filter((box) => box.scrollWidth > box.clientWidth).map((box) => `too wide: ${box.className}`),
    ];
}"""


@pytest.fixture(scope="module")
def screens(shared_panel):
    return furnish(shared_panel)


@pytest.fixture(params=LOOKS)
def faults_of(request, open_page):
    def faults_of(panel, screens):
        page = open_page(panel, reduced_motion="reduce", **LOOKS[request.param])
        page.add_init_script(AXE_SCRIPT)
        faults = []
        for name, screen in screens.items():
            show(page, panel, screen)
            faults += [f"{name}: {fault}" for fault in page.evaluate(FAULTS)]
        return "\n".join(faults)

    return faults_of


def test_the_screens_of_a_new_panel(panel, faults_of):
    assert not faults_of(panel, BEFORE_ANY_WORK)


@pytest.mark.timeout(600)
def test_the_screens_of_a_busy_panel(shared_panel, screens, faults_of):
    assert not faults_of(shared_panel, screens)
