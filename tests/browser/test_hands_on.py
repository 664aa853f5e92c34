"""A change to a real Vite project, from a pasted screenshot to one commit on main."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.test_attaching import hand_over
from tests.browser.test_previews import open_preview
from tests.support.crew import Crew
from tests.support.pictures import picture
from tests.support.programs import need
from tests.support.repos import commit, git

MANIFEST = {
    "name": "shop",
    "type": "module",
    "scripts": {"dev": "vite", "build": "vite build"},
    "devDependencies": {"vite": "6.4.6"},
}
PROJECT = {
    ".gitignore": "node_modules/\ndist/\n",
    "package.json": json.dumps(MANIFEST),
    "index.html": '<link rel="icon" href="data:,"><h1></h1><script type="module" src="/main.js"></script>',
    # Only Vite makes this import work, so a heading shows that Vite served the page.
    "main.js": 'import "./style.css";\ndocument.querySelector("h1").textContent = "Shop";\n',
    "style.css": "h1 { color: black }\n",
}
AUTHOR = """set -e
cp "$JAW_ATTACHMENTS/image.png" "$JAW_EVIDENCE/after.png"
echo 'h1 {{ color: {colour} }}' > style.css
sed 's/Shop/{heading}/' main.js > "$TMPDIR/main.js" && cp "$TMPDIR/main.js" main.js
echo The heading is {colour} now."""


@pytest.fixture
def crew(panel, repo, tmp_path):
    """Only this fixture asks npm's registry. The team's set-up installs from the cache that it fills."""
    commit(repo, PROJECT)
    cache = f"--cache={tmp_path / 'npm-cache'}"
    install = [need("npm"), "install", cache, "--omit-lockfile-registry-resolved=false", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=repo, check=True)
    git(repo, "add", "package-lock.json")
    git(repo, "commit", "--amend", "--no-edit")
    return Crew(
        panel,
        repo,
        setup=f"npm ci --offline --no-audit {cache}",
        check="npm run build",
        preview="npm run dev -- --port $JAW_PORT --strictPort",
        approval=True,
    )


def confirm(page, name):
    page.locator("dialog[open]").get_by_role("button", name=name).click()


def test_the_better_of_two_previews_is_picked_fixed_by_hand_and_merged(panel, page, crew, repo):
    crew.seat("Mina", AUTHOR.format(colour="red", heading="Hello"))
    crew.seat("Jun", AUTHOR.format(colour="blue", heading="Welcom"))
    before, files = git(repo, "rev-parse", "main"), crew.files("main")
    page.goto(f"{panel.url}/teams/crew/")
    page.wait_for_selector("body[data-online]")

    composer = page.get_by_label("Write to the team")
    hand_over(composer, "paste", "image.png", picture("blue"))
    composer.fill("@Mina @Jun Greet visitors, as in the screenshot")
    expect(page.locator("#boss .file-tray input")).to_have_count(1)
    composer.press("Enter")

    mina, jun = (page.get_by_role("region", name=f"Attempt by {name}") for name in ("Mina", "Jun"))
    for attempt, colour, text in ((mina, "rgb(255, 0, 0)", "Hello"), (jun, "rgb(0, 0, 255)", "Welcom")):
        expect(attempt).to_contain_text("Ready", timeout=90_000)
        expect(attempt.locator(".evidence img")).to_have_js_property("naturalWidth", 64)
        tab = open_preview(page, attempt)
        heading = tab.frame_locator("iframe").locator("h1")
        expect(heading).to_have_text(text, timeout=90_000)
        expect(heading).to_have_css("color", colour)
        expect(tab).to_have_title(re.compile("#1 Greet visitors"))

    jun.get_by_role("button", name="Pick").click()
    confirm(page, "Pick")
    expect(page.get_by_role("button", name="Approve")).to_be_visible()

    page.get_by_role("button", name="More actions").click()
    page.get_by_role("button", name="Open in editor").click()
    source = Path(page.locator("#open-path").inner_text(), "main.js")
    page.keyboard.press("Escape")
    expect(page.locator("#taken-over")).to_be_visible()
    expect(page.locator("#preview-1")).to_contain_text("It shows your edits once you hand the task back.")
    source.write_text(source.read_text().replace("Welcom", "Welcome"))

    page.get_by_role("button", name="Approve").click()
    page.locator("#merge-task").click(timeout=90_000)
    confirm(page, "Merge")
    expect(page.locator("#pane")).to_contain_text("Merged into main")

    assert git(repo, "rev-parse", "main^") == before
    assert crew.read("main.js", "main") == PROJECT["main.js"].replace("Shop", "Welcome").strip()
    assert crew.read("style.css", "main") == "h1 { color: blue }"
    assert crew.files("main") == files
