"""An agent's request for access, answered on the page."""

import pytest
from playwright.sync_api import expect

from employees.keeper.control import confinement_in_force
from tests.support.crew import Crew

READS_OR_ASKS = """cat ~/notes || {
    jaw team request-access crew read ~/notes --reason 'The task refers to them' >&2
    echo TASK_BLOCKED: I have asked for the notes
}"""


def test_allow_under_needs_you_opens_the_path_and_resumes_the_task(panel, page, repo):
    if not confinement_in_force():
        pytest.skip("this system offers no confinement")
    (panel.user_home / "notes").write_text("Use teal")
    crew = Crew(panel, repo)
    crew.seat("ann", READS_OR_ASKS)
    page.goto(f"{panel.url}/needs-you/")
    task = crew.add()

    expect(page.locator("#needs")).to_contain_text("The task refers to them")
    page.get_by_role("button", name="Allow").click()

    expect(page.get_by_text("Nothing needs you right now.")).to_be_visible()
    assert crew.until(task, status="done")["result"] == "Use teal"
