"""The pages that come from libraries work under the content security policy, with nothing from other hosts."""

from playwright.sync_api import expect


def test_password_login_the_admin_site_and_the_api_docs(panel, open_page):
    panel.jaw("user", "add", "ops", stdin="correct horse battery\n")
    page = open_page(panel, log_in=False)
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    page.goto(f"{panel.url}/admin/auth/user/")
    page.get_by_label("Name").fill("ops")
    page.get_by_label("Password").fill("correct horse battery")
    page.get_by_role("button", name="Log in").click()
    page.locator("#action-toggle").check()
    expect(page.get_by_text("2 of 2 selected")).to_be_visible()

    page.goto(f"{panel.url}/api/docs")
    expect(page.get_by_text("/api/orchestrate/dispatch")).to_be_visible()
    assert [url for url in requests if not url.startswith((panel.url, "data:"))] == []
