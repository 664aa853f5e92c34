"""Replacing a member from its card, and the employee's panel beside another editor."""

from playwright.sync_api import expect

from tests.support.crew import Crew


def test_a_member_is_replaced_from_the_card_that_advises_it(shared_panel, open_page):
    crew = Crew(shared_panel, None)
    crew.hire("Spare")
    crew.team("spawn", "bo", "--runtime", "codex", "--model", "gone")
    crew.settled(task := crew.add())
    page = open_page(shared_panel)
    page.goto(f"{shared_panel.url}/needs-you/")
    page.get_by_role("button", name="Replace bo").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("Model")).to_have_value("gone")
    dialog.get_by_label("Runtime").select_option("gemini")
    expect(dialog.get_by_label("Model")).to_have_value("")
    dialog.get_by_label("Based on").select_option("Spare")
    expect(dialog.get_by_label("Runtime")).to_have_value("command")
    dialog.get_by_role("button", name="Replace").click()
    expect(dialog).to_be_hidden()
    assert crew.until(task, status="done")["agent"] == "bo"


def test_the_employees_panel_says_that_someone_changed_the_same_field(shared_panel, open_page):
    page = open_page(shared_panel)
    page.goto(f"{shared_panel.url}/needs-you/")
    page.locator('[hx-get="/roster/edit/Data/"]').click()
    page.get_by_label("Role", exact=True).fill("Mine")
    shared_panel.jaw("employee", "edit", "Data", "--role", "Theirs", "--skill", "dev-testing", "--own-tools")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("someone else changed “Role” to: Theirs")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved Data.")).to_be_visible()
    saved = shared_panel.json("employee", "show", "Data")
    assert (saved["role"], saved["skills"], saved["own_tools"]) == ("Mine", ["dev-testing"], True)
