from playwright.sync_api import expect

from tests.support.crew import Crew
from tests.support.stepping import install_stepping_codex


def test_the_pane_shows_what_a_reply_waits_for_and_when_it_was_heard(panel, repo, open_page):
    crew = Crew(panel, repo)
    install_stepping_codex(panel, crew)
    panel.restart()  # a host looks for its runtimes when it starts
    crew.team("spawn", "ada", "--runtime", "codex")
    task_id = crew.team("tasks create", "Paint the fence")["id"]
    crew.heard("up")
    page = open_page(panel)
    page.goto(f"{panel.url}/teams/crew/tasks/{task_id}/")
    page.wait_for_selector("body[data-online]")
    reply = page.locator(".said", has_text="Make it blue.")

    page.get_by_role("textbox", name="Reply").fill("Make it blue.")
    page.keyboard.press("Enter")
    expect(reply).to_contain_text("Queued until this step ends")
    crew.signal("go")

    expect(reply).to_contain_text("Heard after")
    expect(page.locator(".timeline-run").first).to_contain_text("Stopped for a reply")
    expect(page.locator(".pane-result .prose")).to_have_text("It is blue.")
