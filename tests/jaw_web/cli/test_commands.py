"""The other commands, and the API beneath them, on a real panel."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.jaw_web.cli.scripted import order, runs_of, task_of, until_exists
from tests.support.programs import need
from tests.support.waiting import wait_for


def test_codex_follows_its_own_config_unless_a_model_is_chosen(panel):
    panel.jaw("team", "init", "web", "--no-repo")
    plain = panel.json("team", "spawn", "web", "ann", "--runtime", "codex")
    chosen = panel.json("team", "spawn", "web", "bob", "--runtime", "codex", "--model", "gpt-5.4")
    [listed] = [each for each in panel.json("runtime", "list") if each["name"] == "codex"]
    assert (plain["model"], chosen["model"], listed["default_model"]) == ("default", "gpt-5.4", "gpt-5.5")


def test_employees_are_added_changed_reset_and_removed(panel):
    added = panel.json("employee", "add", "검토자", "--runtime", "codex", "--role", "backend", "--writable", "out")
    assert added.items() >= {"name": "검토자", "runtime": "codex", "model": "default", "access": "workspace"}.items()
    assert added["writable"] == [str(panel.cwd / "out")]
    panel.jaw(
        "employee", "edit", "검토자", "--rename", "A & B?", "--silence", 60, "--instructions", "-", stdin="Be brief."
    )
    assert re.search(r"silence +60", panel.jaw("employee", "show", "a & b?").stdout)
    assert "Be brief." in panel.jaw("employee", "prompt", "A & B?").stdout

    panel.jaw("employee", "remove", "Frontend")
    assert "Frontend" not in panel.jaw("employee", "list").stdout
    assert {each["name"] for each in panel.json("employee", "reset")} >= {"Frontend", "A & B?"}
    assert "Frontend" in panel.jaw("employee", "help").stdout


def test_runtimes_say_whether_they_are_installed_and_tested(panel):
    runtimes = {each["name"]: each for each in panel.json("runtime", "list")}
    assert runtimes["claude"].items() >= {"binary": "claude", "installed": False, "default_effort": "medium"}.items()
    assert runtimes["command"]["installed"]
    assert re.search(r"^claude .* the real CLI$", panel.jaw("runtime", "list").stdout, re.M)


def test_a_team_takes_the_repository_it_is_made_in_and_its_gates_can_be_cleared(panel, repo):
    (repo / "deep").mkdir()
    made = panel.json("team", "init", "웹 팀", "--check", "true", "--approval", "--copy", ".env", cwd=repo / "deep")
    assert made.items() >= {"repo": str(repo), "target": "main", "approval": True, "copy": [".env"]}.items()
    assert re.search(r"gates +checks, approval", panel.jaw("team", "status", "웹 팀").stdout)
    edited = panel.json("team", "edit", "웹 팀", "--no-approval", "--check", "", "--repo", ".", cwd=repo)
    assert edited == made | {"approval": False, "check": ""}
    assert panel.json("team", "init", "apart", "--no-repo", cwd=repo)["private"]
    assert re.search(r"user .* edited", panel.jaw("team", "audit", "웹 팀").stdout)


def test_approval_rejection_and_revert(panel, team):
    panel.jaw("team", "edit", team, "--approval")
    waiting = panel.jaw("dispatch", "--team", team, "--agent", "Bot", "--task", order("touch a"), "--json", check=False)
    number = json.loads(waiting.stdout)["id"]
    assert f"jaw team tasks approve {team} {number}" in waiting.stderr
    panel.jaw("team", "tasks", "reject", team, number, "--reason", order("touch b"))
    assert panel.json("team", "tasks", "wait", team, number, check=False)[0]["reason"] == "approval"
    assert panel.json("team", "tasks", "approve", team, number)["status"] == "done"

    task = task_of(panel, team, number)
    assert task["files"] == ["a", "b"]
    assert [each["outcome"] for each in task["gates"] if each["gate"] == "approval"] == ["fail", "pass"]
    panel.jaw("team", "merge", team, number)
    assert panel.json("team", "tasks", "revert", team, number)["kind"] == "revert"


def test_pause_cancel_retry_resume_and_remove(panel, team):
    assert panel.json("team", "pause", team)["state"] == "paused"
    assert panel.json("team", "spawn", team, "w", "--employee", "Bot", "--access", "read-only")["access"] == "read-only"
    task = panel.json("team", "tasks", "create", team, "Say hello", "--agent", "w")
    assert (task["status"], task["reason"]) == ("pending", "paused")
    assert panel.json("team", "tasks", "cancel", team, task["id"])["status"] == "cancelled"
    assert panel.json("team", "tasks", "retry", team, task["id"])["status"] == "pending"
    panel.jaw("team", "resume", team)
    assert panel.jaw("team", "tasks", "wait", team).stdout == "All done.\n"
    assert [each["id"] for each in panel.json("team", "tasks", "list", team, "--agent", "W")] == [task["id"]]
    panel.jaw("team", "remove", team, "w")
    assert panel.json("team", "status", team)["members"] == []


def test_a_large_board_goes_in_and_out_and_a_closed_pipe_is_quiet(panel, team):
    tasks = [{"id": n, "title": f"할 일 {n} " + "x" * 100, "depends_on": [1] if n > 1 else []} for n in range(1, 1001)]
    created = panel.json("team", "tasks", "import", team, "-", stdin=json.dumps(tasks))
    assert created == panel.json("team", "tasks", "list", team)
    assert (len(created), created[-1]["depends_on"], created[-1]["reason"]) == (1000, [created[0]["id"]], "dependency")
    assert len(json.loads(panel.jaw("team", "tasks", "export", team).stdout)) == 1000
    assert "BLOCKED (999)" in panel.jaw("team", "board", "show", team).stdout

    for form in ((), ("--json",)):
        listing = panel.popen("team", "tasks", "list", team, *form)
        listing.stdout.close()
        assert (listing.stderr.read(), listing.wait(30)) == ("", 141)


def test_limits_and_wrong_names_are_refused_by_name(panel, team):
    def refusal(*args, stdin=None, env=None):
        done = panel.jaw(*args, stdin=stdin, env=env, check=False)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    assert "256 KB" in refusal("team", "inbox", "send", team, "user", "-", stdin="x" * 300_000)
    assert "25 MB" in refusal("team", "tasks", "import", team, "-", stdin="x" * 26 * 2**20)
    assert "absent.json cannot be read" in refusal("team", "tasks", "import", team, "absent.json")
    assert f"Did you mean {team}" in refusal("team", "status", f"{team}x")
    assert "is not a name" in refusal("team", "lifecycle", "destroy", f"{team}/members/w")
    assert "in_progress" in refusal("team", "tasks", "list", team, "--status", "doing")
    assert "`id`" in refusal("team", "tasks", "get", team, 10**30)
    assert "priority" in refusal("team", "tasks", "create", team, "x", "--priority", 10**30).lower()
    assert "token" in refusal("team", "list", env={"JAW_TOKEN": "wrong"})


def test_a_runs_token_sees_its_own_team_and_no_secret(panel, team, tmp_path):
    other = panel.json("dispatch", "--agent", "Bot", "--task", order("true"))
    panel.jaw("team", "edit", team, "--setup", "true secret")
    earlier = panel.json("dispatch", "--team", team, "--agent", "Bot", "--task", order("true"))
    token_file = tmp_path / "token"
    script = f"echo $JAW_TOKEN > {token_file}; {until_exists(tmp_path / 'go')}"
    panel.jaw("employee", "edit", "Bot", "--writable", tmp_path)
    task = panel.json("dispatch", "--team", team, "--agent", "Bot", "--task", order(script), "--no-wait")
    token = wait_for(lambda: token_file.exists() and token_file.read_text().strip())

    def get(path):
        return panel.api("GET", f"/api{path}", token=token)

    assert [each["name"] for each in get("/teams").json()] == [team]
    assert {each["team"] for each in get("/runs").json()} == {team}
    assert "secret" not in get(f"/teams/{team}").text
    assert "command" not in get("/employees/Bot").json()
    assert get(f"/runs/{other['runs'][0]}").status_code == 404
    for path in ("/teams/scratch/tasks", f"/runs/{earlier['runs'][-1]}/log", "/doctor", f"/teams/{team}/audit"):
        assert get(path).status_code == 403, path
    assert panel.api("POST", "/api/login-link", token=token).status_code == 403
    again = panel.api(
        "POST", "/api/orchestrate/dispatch", {"agent": "Bot", "task": "x"}, None, {"x-jaw-boss-token": token}
    )
    assert again.status_code == 403

    as_the_run = {"env": {"JAW_TOKEN": token}}
    panel.jaw("team", "inbox", "send", team, "Bot", "Hurry")
    assert [each["body"] for each in panel.json("team", "inbox", "receive", team, **as_the_run)] == ["Hurry"]
    panel.jaw("team", "tasks", "complete", team, task["id"], "--result", "By the command", **as_the_run)
    (tmp_path / "go").touch()
    assert panel.json("team", "tasks", "wait", team, task["id"])[0]["result"] == "By the command"
    assert get("/teams").status_code == 401


def test_a_leader_delegates_with_the_command_and_hears_the_results(panel, team):
    panel.jaw("team", "spawn", team, "leader", "--employee", "Bot")
    panel.jaw("team", "spawn", team, "w", "--employee", "Bot")
    script = f"jaw dispatch --agent w --task One; jaw team tasks create {team} Two >&2; jaw team tasks wait {team}"
    goal = panel.json(
        "dispatch",
        "--team",
        team,
        "--agent",
        "leader",
        "--task",
        order(f"[ $JIKIME_ROLE = leader ] || exec echo Did it; {script}"),
    )
    one, two = goal["subtasks"]
    assert re.fullmatch(rf"(.+)\nTask {one} \[done, w] One\n  \1\n\nTask {two} \[done, w] Two\n  \1", goal["result"])


def test_every_route_needs_a_token_and_is_described_without_a_cdn(panel):
    routes = panel.api("GET", "/api/openapi.json").json()["paths"]
    assert "/api/teams/{team}/tasks/{id}/claim" in routes
    for route, methods in routes.items():
        for method in methods:
            answer = panel.api(method.upper(), re.sub(r"{\w+}", "1", route), token=None)
            assert answer.status_code == (403 if "orchestrate" in route else 401), route
            assert "token" in answer.json()["error"]
    browser = panel.logged_in()
    links = re.findall(r'(?:src|href)="(.*?)"', browser.get("/api/docs").text)
    assert {(link[:8], browser.get(link).status_code) for link in links} == {("/static/", 200)}


def test_open_mcp_doctor_and_templates(panel):
    assert panel.http.get(panel.json("open")["url"]).status_code == 302
    server = panel.json("mcp")["mcpServers"]["jaw"]
    assert (server["url"], server["headers"]) == (f"{panel.url}/mcp", {"Authorization": f"Bearer {panel.token}"})
    assert "git" in panel.jaw("doctor", check=False).stdout.lower()
    assert "name: three-tier" in panel.jaw("template", "show", "three-tier").stdout


@pytest.fixture
def tmux(panel):
    """The panel's environment gives tmux a socket of its own."""
    program = need("tmux")

    def run(*args):
        return subprocess.run([program, "-u", *args], env=panel.env, capture_output=True, text=True).stdout

    yield run
    run("kill-server")


def test_tmux_windows_follow_members(panel, team, tmux, tmp_path):
    spawned = panel.jaw("team", "spawn", team, "일꾼 #1's", "--employee", "Bot", "--backend", "tmux")
    assert f"tmux attach -t jaw-{team}" in spawned.stderr
    panel.jaw("team", "spawn", team, "second", "--employee", "Bot")
    for _ in range(2):
        session = panel.json("team", "board", "attach", team)["session"]
    panes = tmux("list-panes", "-s", "-t", f"={session}", "-F", "#{pane_id}").split()
    assert len(panes) == 2

    for words in ("First words", "Later words"):
        panel.jaw("dispatch", "--team", team, "--agent", "일꾼 #1's", "--task", order(f"echo {words}"))
        for target in (panes[0], f"=jaw-{team}:"):
            wait_for(lambda words=words, target=target: words in tmux("capture-pane", "-p", "-t", target))
    assert "words" not in tmux("capture-pane", "-p", "-t", panes[1])
    assert len(runs_of(panel, team)) == 2

    status = tmp_path / "status"
    tmux("new-session", "-d", "-s", "mine", f"jaw team board attach {team}; echo $? > {shlex.quote(str(status))}; cat")
    assert wait_for(lambda: Path(status).exists() and status.read_text()) == "0\n"
    assert tmux("list-windows", "-t", "=mine", "-F", "#{window_panes}").split() == ["1", "2"]
