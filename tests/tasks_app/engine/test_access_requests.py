"""An agent asks for what confinement withholds, and goes on with the owner's answer."""

import re
import socket

import pytest

from employees.keeper.control import confinement_in_force

ASKS = """
ask() { jaw team request-access "$JIKIME_TEAM_NAME" "$@" --reason 'The `tests` need it' >&2; }
if told 'Not allowed'; then echo "TASK_DONE: did without"; exit; fi
if told 'Allowed:'; then
    cat ~/fixtures/data; echo " $DB_PASSWORD"; touch ~/output/made
    cd; python -c 'import socket; socket.socket(socket.AF_UNIX).connect("db")' && echo connected
    exit
fi
cat ~/fixtures/data 2>/dev/null
for bad in "read relative" "read $JIKIME_DATA_DIR/boss-token" "variable *" "variable JAW_BOSS_TOKEN" "sudo /"; do
    (set -f; ask $bad) && echo "accepted $bad"
done
ask read ~/fixtures; ask write ~/output; ask socket ~/db; ask variable DB_PASSWORD
jaw team tasks allow "$JIKIME_TEAM_NAME" "$JAW_TASK_ID" >&2 && echo "accepted its own"
echo "TASK_BLOCKED: waiting for access"
"""


@pytest.fixture
def panel(make_panel):
    return make_panel(env={"DB_PASSWORD": "hunter2"})


def test_allow_adds_to_the_team_and_resumes_and_deny_only_resumes(panel, make_crew, monkeypatch):
    if not confinement_in_force():
        pytest.skip("this system offers no confinement")
    home = panel.user_home
    for name in ("fixtures", "output"):
        (home / name).mkdir()
    (home / "fixtures/data").write_text("rows")
    crew = make_crew()
    crew.seat("ann", ASKS)

    def granted():
        team = crew.api("GET", "").json()
        return [team[name] for name in ("readable", "writable", "sockets", "env")]

    refused = crew.settled(crew.add())
    assert (refused["status"], refused["reason"], refused["result"]) == ("blocked", "access", "waiting for access")
    assert f"ann asks to read `{home}/fixtures`. Its reason: `The 'tests' need it`" in refused["detail"]
    assert refused["detail"].count("ann asks") == 4
    crew.team("tasks deny", refused["id"])
    assert (crew.settled(refused["id"])["status"], granted()) == ("done", [[], [], [], []])
    assert "asks for no access" in crew.refusal("tasks allow", refused["id"])

    monkeypatch.chdir(home)  # a socket's whole path would be too long
    with socket.socket(socket.AF_UNIX) as database:
        database.bind("db")
        database.listen()
        task = crew.settled(crew.add())
        browser = panel.logged_in()
        page = browser.get("/needs-you/").text
        address, seen = re.search(r'hx-post="([^"]*/allow/?)" name="seen" value="(\d+)"', page).groups()
        headers = {"X-CSRFToken": browser.cookies[next(name for name in browser.cookies if "csrf" in name)]}
        browser.post(address, data={"seen": int(seen) - 1}, headers=headers)
        assert granted() == [[], [], [], []]
        browser.post(address, data={"seen": seen}, headers=headers)
        done = crew.settled(task["id"])

    assert (done["status"], done["result"]) == ("done", "rows hunter2\nconnected")
    assert (home / "output/made").exists()
    assert granted() == [[f"{home}/fixtures"], [f"{home}/output"], [f"{home}/db"], ["DB_PASSWORD"]]
