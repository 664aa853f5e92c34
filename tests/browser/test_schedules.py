from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.browser.test_every_screen import FAULTS


def test_a_schedule_is_written_in_the_browsers_zone_then_run_edited_and_removed(panel, open_page):
    panel.api("POST", "/api/teams", {"name": "shop"}).raise_for_status()
    page = open_page(panel, timezone_id="Asia/Seoul")
    page.add_init_script(AXE_SCRIPT)
    page.goto(f"{panel.url}/teams/shop/schedules/")
    preview, card = page.locator("#schedule-preview"), page.locator(".schedule")

    page.get_by_role("button", name="New schedule").click()
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Seoul")
    page.locator("#schedule-task").fill("<b>Update</b> the packages")
    page.get_by_role("button", name="Every day at 03:00").click()
    expect(preview).to_contain_text("Every day at 03:00")
    page.get_by_label("Cron expression").fill("0 9 30 2 *")
    expect(preview).to_contain_text("never comes")
    page.get_by_label("Cron expression").fill("15 9 29 2 *")
    expect(preview).to_contain_text("at 09:15")
    assert not page.evaluate(FAULTS)
    page.get_by_role("button", name="Add schedule").click()
    expect(card.get_by_role("heading", level=2)).to_have_text("<b>Update</b> the packages")
    expect(card).to_contain_text("Asia/Seoul")

    card.get_by_role("button", name="Run now").click()
    expect(card.get_by_role("link", name="#1")).to_be_visible()
    expect(card.get_by_role("button", name="Run now")).to_be_disabled()
    card.get_by_role("button", name="Pause").click()
    expect(card).to_contain_text("Paused")
    assert not page.evaluate(FAULTS)

    card.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_label("Cron expression").fill("0 9 * * 1-5")
    panel.api("PATCH", "/api/teams/shop/schedules/1", {"task": "Changed elsewhere"}).raise_for_status()
    page.get_by_role("button", name="Save").click()
    expect(card).to_contain_text("Every weekday at 09:00")
    expect(card).to_contain_text("Changed elsewhere")

    card.get_by_role("button", name="Remove").click()
    page.locator("#confirm").get_by_role("button", name="Remove").click()
    expect(card).to_have_count(0)
