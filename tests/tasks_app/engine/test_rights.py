"""An agent never holds the owner's power."""

import pytest

from tests.support.crew import PASSING, Crew

HOLD = (
    'echo "$JAW_TOKEN" > "$SIGNALS/token-$JIKIME_AGENT_ID"; env > "$SIGNALS/env"; signal "$JIKIME_AGENT_ID"; await go'
)
OWNERS_ALONE = [
    ("team", "tasks", "approve", "crew", 1),
    ("team", "tasks", "update", "crew", 1, "--status", "done"),
    ("team", "tasks", "revert", "crew", 1),
    ("team", "merge", "crew"),
    ("team", "deliver", "crew", 1),
    ("team", "workspace", "merge", "crew", "--agent", "ann", "--target", "main"),
    ("team", "edit", "crew", "--no-approval"),
    ("team", "spawn", "crew", "stamp", "--role", "reviewer"),
    ("team", "spawn", "crew", "mighty", "--access", "full"),
    ("team", "remove", "crew", "ann"),
    ("team", "tasks", "claim", "crew", 1, "--agent", "someone-else"),
    ("team", "inbox", "receive", "crew", "--agent", "user"),
    ("team", "lifecycle", "destroy", "crew"),
    ("team", "tasks", "list", "scratch"),
    ("employee", "edit", "ann", "--access", "full"),
    ("open",),
]
LEADERS_TOO = [
    ("dispatch", "--agent", "ann", "--task", "Do it for me", "--no-wait"),
    ("team", "tasks", "create", "crew", "More work"),
    ("team", "spawn", "crew", "helper"),
    ("team", "tasks", "cancel", "crew", 1),
]


def token_of(crew, name):
    crew.heard(name)
    return (crew.signals / f"token-{name}").read_text().strip()


def refused(panel, token, commands):
    return [each for each in commands if panel.jaw(*each, env={"JAW_TOKEN": token}, check=False).returncode == 1]


@pytest.mark.parametrize(("role", "barred"), [("worker", OWNERS_ALONE + LEADERS_TOO), ("leader", OWNERS_ALONE)])
def test_no_token_but_the_owners_skips_a_gate(make_crew, panel, role, barred):
    crew = make_crew(approval=True)
    crew.seat("ann")
    crew.settled(crew.add("echo x > x"))
    crew.seat("agent", HOLD, "--role", role, "--task", "Hold on.")
    token = token_of(crew, "agent")

    assert refused(panel, token, barred) == barred
    assert refused(panel, token, [("team", "tasks", "list", "crew")]) == []
    assert (crew.task(1)["reason"], crew.files()) == ("approval", ["README.md"])

    crew.signal("go")
    crew.wait()
    assert crew.api("GET", "/tasks", token=token).status_code in (401, 403)
    assert crew.api("POST", "/tasks/1/approve", {}, token=None).status_code in (401, 403)


def test_a_verifiers_token_changes_nothing(crew, panel):
    crew.seat("ann")
    crew.seat("vera", f"{HOLD}; {PASSING}", "--role", "reviewer")
    crew.add("echo x > x")
    barred = [
        ("team", "inbox", "send", "crew", "ann", "Psst"),
        ("team", "tasks", "complete", "crew", 1, "--result", "x"),
    ]
    assert refused(panel, token_of(crew, "vera"), barred) == barred


def test_the_boss_token_is_in_neither_a_runs_environment_nor_a_file_that_it_can_read(make_panel, repo):
    panel = make_panel(env={"SOME_API_KEY": "withheld-key"}, forked=False)  # /proc shows no fork's environment
    crew = Crew(panel, repo)
    crew.seat("ann")
    look = f"env; grep -rsa . {panel.home}/boss-token {panel.home}/jaw.sqlite3* /proc/{panel.process.pid}/environ"
    task = crew.settled(crew.add(f"{look}; echo no > {repo}/README.md; true"))

    assert task["status"] == "done"
    assert "JIKIME_AGENT_ID=ann" in task["result"]
    assert panel.token not in task["result"]
    assert "withheld-key" not in task["result"]
    assert (repo / "README.md").read_text() == "# Project\n"


def test_the_panel_never_takes_an_agents_worktree_for_the_users_repository(crew, panel):
    tree = crew.team("workspace setup", "me")["path"]
    for command in (("dispatch", "--agent", "Backend", "--task", "Go"), ("team", "init", "inner")):
        assert "an agent's worktree" in panel.jaw(*command, cwd=tree, check=False).stderr
