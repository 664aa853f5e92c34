"""Pasting, dropping and choosing files, and seeing them again."""

from playwright.sync_api import expect

from tests.support.board_page import forgive
from tests.support.crew import FOLLOWING, Crew
from tests.support.pictures import picture, picture_file
from tests.support.repos import commit, git

HAND_OVER = """(target, [type, name, bytes, count]) => {
  const data = new DataTransfer();
  for (let n = 0; n < count; n++) data.items.add(new File([new Uint8Array(bytes)], name));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  target.dispatchEvent(type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options));
}"""


def hand_over(target, how, name, content, count=1):
    target.evaluate(HAND_OVER, [how, name, list(content) if isinstance(content, bytes) else content, count])


def test_files_are_pasted_dropped_and_chosen_and_outlive_a_refusal_and_a_reload(panel, open_page, repo, tmp_path):
    git(repo, "add", picture_file(repo / "logo.png"))
    commit(repo, {"other": "text"})
    crew = Crew(panel, repo)
    crew.seat("ann", FOLLOWING)
    page = open_page(panel)
    page.goto(f"{panel.url}/teams/crew/")
    page.wait_for_selector("body[data-online]")
    boss, chosen = page.get_by_label("Write to the team"), page.locator("#boss .file-tray input")

    hand_over(boss, "paste", "image.png", picture("blue"))
    hand_over(boss, "drop", "huge.bin", 25 * 2**20 + 1)
    expect(page.locator("#boss .form-error")).to_contain_text("“huge.bin” is over the limit of 25 MB")
    boss.fill("@nobody Look")
    boss.press("Enter")
    expect(page.locator("#boss .form-error")).to_contain_text("nobody")
    forgive(page, "404")
    expect(chosen).to_have_count(1)

    held = []
    page.route("**/uploads/*", lambda route: held.append(route), times=1)
    hand_over(boss, "drop", "<b>notes.html", b"<script>alert(1)</script>")
    boss.fill('@ann Look\nDO: cp "$JAW_ATTACHMENTS/image.png" logo.png; cp logo.png "$JAW_EVIDENCE/after.png"')
    boss.press("Enter")
    expect(page.locator("#boss .file-tray")).to_contain_text("Uploading")
    held[0].continue_()  # only now does the form go

    expect(page.locator(".said.asked .file-list li")).to_contain_text(["image.png", "<b>notes.html"])
    expect(chosen).to_have_count(0)
    expect(page.locator(".evidence img")).to_have_js_property("naturalWidth", 64)

    with page.expect_file_chooser() as chooser:
        page.locator(".pane-reply").get_by_label("Attach files").click()
    chooser.value.set_files([picture_file(tmp_path / name) for name in ("kept.png", "removed.png")])
    expect(page.locator(".pane-reply .file-tray input")).to_have_count(2)
    page.get_by_label("Remove removed.png").click()
    page.reload()
    page.wait_for_selector("body[data-online]")
    expect(page.locator(".pane-reply .file-tray li")).to_contain_text(["kept.png"])
    page.get_by_label("Send the reply").click()
    expect(page.locator(".moment .said.asked").last).to_contain_text("kept.png")
    expect(page.locator(".pane-reply .file-tray li")).to_have_count(0)

    crew.settled(1)
    page.get_by_role("link", name="Changes", exact=True).click()
    expect(page.locator(".diff-images figcaption")).to_have_text(["Before", "After"])
    expect(page.locator(".diff-images img").last).to_have_js_property("naturalWidth", 64)

    page.keyboard.press("c")
    title = page.locator("#dialog").get_by_label("Title")
    hand_over(title, "paste", "image.png", picture(), count=21)
    expect(page.locator("#dialog .form-error")).to_contain_text("At most 20 files")
    title.fill("Twenty")
    page.get_by_role("button", name="Create task").click()
    expect(page.locator(".card")).to_have_count(2)
    assert len(crew.task(2)["attachments"]) == 20
