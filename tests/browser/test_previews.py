"""Previews in a real browser, which alone decides where cookies go."""

import pytest
from playwright.sync_api import expect

from tests.support.crew import FOLLOWING, Crew
from tests.support.repos import commit

# Serves the files, and prints each request's host and cookies.
SERVER = """
import http.server, os

class Handler(http.server.SimpleHTTPRequestHandler):
    def log_request(self, *_):
        print(self.headers["Host"].split(":")[0], self.path, self.headers["Cookie"])

http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["JAW_PORT"])), Handler).serve_forever()
"""
# The ways in which a page would reach its own server, or the panel, under the panel's host name.
WANDER = """async ([own, panel]) => {
    const outcome = (attempt) => { try { return attempt() ? "allowed" : "refused" } catch { return "refused" } };
    await fetch(`${own}/fetched`, { credentials: "include", mode: "no-cors" });
    const read = await fetch(panel, { credentials: "include" }).then(() => "allowed", () => "refused");
    return [read, outcome(() => window.open(own)), outcome(() => (top.location = own)), outcome(() => top.document)];
}"""


def open_preview(page, place):
    with page.context.expect_page() as opened:
        place.get_by_role("button", name="Preview", exact=True).click()
    return opened.value


def body_of(tab):
    return tab.frame_locator("iframe").locator("body")


@pytest.fixture
def crew(shared_panel, repo, tmp_path):
    commit(repo, {"server.py": SERVER})
    return Crew(shared_panel, repo, tmp_path.name, preview="python server.py", approval=True)


def test_each_attempt_has_its_own_preview_and_cookies(shared_panel, open_page, crew):
    crew.seat("Mina", FOLLOWING)
    crew.seat("Jun", "echo Howdy > index.html")
    contest = ("--team", crew.name, "--agent", "Mina", "--also", "Jun", "--task", "DO: echo Hello > index.html")
    shared_panel.jaw("dispatch", *contest, check=False)
    task = crew.team("tasks list")[0]["id"]
    assert "a preview of its own" in crew.refusal("tasks preview", task)
    page = open_page(shared_panel)
    page.goto(f"{shared_panel.url}/teams/{crew.name}/tasks/{task}/")

    columns = [page.get_by_role("region", name=f"Attempt by {name}") for name in ("Mina", "Jun")]
    mina, jun = (open_preview(page, column) for column in columns)
    expect(body_of(mina)).to_have_text("Hello")
    expect(body_of(jun)).to_have_text("Howdy")
    expect(columns[1]).to_contain_text("Running")
    assert crew.team("tasks preview", task, "--agent", "Jun")["url"] == jun.url

    bake = "() => { document.cookie = 'cart=1'; document.cookie = 'wide=1; domain=localhost'; return document.cookie }"
    assert body_of(mina).evaluate(bake) == "cart=1"
    assert body_of(jun).evaluate("() => document.cookie") == ""

    crew.team("tasks reply", task, "Louder\nDO: echo HELLO > index.html", "--agent", "Mina")
    expect(body_of(mina)).to_have_text("HELLO")
    columns[0].get_by_role("button", name="Stop the preview").click()
    expect(mina.get_by_text("It was stopped on request.")).to_be_visible()
    crew.team("tasks pick", task, "--agent", "Mina")
    expect(jun.get_by_role("status")).to_have_text("Stopped")


def test_a_previews_code_never_gets_the_owners_session(shared_panel, open_page, crew):
    crew.seat("Ada")
    task = crew.settled(crew.add("echo Hello > index.html"))["id"]
    preview = crew.team("tasks preview", task)
    page = open_page(shared_panel)
    page.goto(shared_panel.login_url().replace("127.0.0.1", "localhost"))
    assert {each["domain"] for each in page.context.cookies()} == {"127.0.0.1", "localhost"}

    page.goto(preview["url"].replace("view.", ""))  # the project's own origin leads to the viewer
    expect(body_of(page)).to_have_text("Hello")
    for name in ("127.0.0.1", "localhost"):
        places = [f"http://{name}:{port}" for port in (preview["port"], shared_panel.port)]
        assert body_of(page).evaluate(f"(_, places) => ({WANDER})(places)", places) == ["refused"] * 4

    with page.expect_console_message(lambda line: "frame-src" in line.text):
        body_of(page).evaluate("(_, own) => { location = own }", places[0])

    output = crew.api("GET", f"/tasks/{task}/preview").json()["output"]
    assert "127.0.0.1 /fetched None" in output and "\nlocalhost /fetched None" in output
    assert "jaw_" not in output
    page.errors.clear()
