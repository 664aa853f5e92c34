from playwright.sync_api import expect

from tests.support.crew import Crew

IS_CUT = "element => element.scrollWidth > element.clientWidth"


def test_the_teams_name_and_controls_are_whole_at_every_width(shared_panel, repo, open_page):
    crew = Crew(shared_panel, repo, "payments-platform")
    crew.seat("Headerworker")
    crew.settled(crew.add("touch one"))
    running = crew.add("await never")
    page = open_page(shared_panel)
    page.goto(f"{shared_panel.url}/teams/{crew.name}/")
    expect(page.locator("#who-works")).to_be_visible()

    parts = page.locator(".team-topbar, .team-topbar :is(h1 .truncate, .pills, .board-status, #merge)").all()
    for width in (761, 900, 1024, 1101, 1241, 1440):
        page.set_viewport_size({"width": width, "height": 700})
        assert [part.evaluate(IS_CUT) for part in parts] == [False] * 5, width
    crew.team("tasks cancel", running)
