import json
import os
import pty
import signal

import pytest

from tests.jaw_web.cli.scripted import hire, order, runs_of, task_of, until_exists
from tests.support.repos import git
from tests.support.waiting import wait_for

TASK_FIELDS = {"id", "team", "title", "description", "dod", "priority", "status", "reason", "detail", "agent"}
TASK_FIELDS |= {"depends_on", "parent", "result", "branch", "commit", "runs", "gates", "receipt", "files"}


def dispatching(script, *more, agent="Bot"):
    return "dispatch", "--agent", agent, "--task", order(script), *more


def test_in_a_repository_the_change_is_on_a_branch_and_can_be_read_and_merged(panel, repo):
    (repo / "draft.txt").write_text("not committed")
    done = panel.jaw(*dispatching("echo 안녕 > 인사.txt; echo TASK_DONE: 완료", "--json", agent="bot"), cwd=repo)
    task = json.loads(done.stdout)

    assert "uncommitted" in done.stderr
    assert task.keys() >= TASK_FIELDS
    assert (task["status"], task["reason"], task["agent"], task["files"]) == ("done", None, "Bot", ["인사.txt"])
    assert "완료" in task["result"]
    assert git(repo, "show", f"{task['branch']}:인사.txt") == "안녕"
    assert "+안녕" in panel.jaw("team", "tasks", "diff", task["team"], task["id"]).stdout
    assert panel.jaw("team", "tasks", "receipt", task["team"], task["id"]).stdout.strip() == task["receipt"].strip()
    assert "인사.txt" in panel.jaw("team", "tasks", "get", task["team"], task["id"]).stdout
    assert panel.json("team", "deliver", task["team"], task["id"], "--branch", "greeting")["branch"] == "greeting"
    assert not (repo / "인사.txt").exists()
    assert "Merged 1 task into main" in panel.jaw("team", "merge", task["team"]).stdout
    assert (repo / "인사.txt").read_text() == "안녕\n"


def test_outside_a_repository_the_answer_is_stdout_and_the_files_are_artifacts(panel):
    done = panel.jaw("dispatch", "--agent", "Bot", "--task", "-", stdin=order("echo 42 > report.md; echo The answer"))
    assert done.stdout == "The answer\n"
    task = task_of(panel, "scratch", panel.json("team", "tasks", "list", "scratch")[-1]["id"])
    assert task["artifacts"] in done.stderr
    assert os.listdir(task["artifacts"]) == ["report.md"]  # noqa: PTH208


def test_a_question_ends_the_wait_and_a_reply_resumes_the_task(panel, team):
    asked = panel.jaw(*dispatching("echo TASK_BLOCKED: Which colour?", "--team", team, "--json"), check=False)
    task = json.loads(asked.stdout)
    assert (asked.returncode, task["status"], task["reason"]) == (1, "blocked", "question")
    assert "Which colour?" in asked.stderr
    assert f"jaw team tasks reply {team} {task['id']}" in asked.stderr
    assert panel.jaw("team", "tasks", "wait", team, check=False).returncode == 1

    panel.jaw("team", "tasks", "reply", team, task["id"], order("echo Blue it is"))
    assert [each["result"] for each in panel.json("team", "tasks", "wait", team)] == ["Blue it is"]


@pytest.mark.parametrize(
    ("agent", "text", "said"),
    [("Bott", "x", "Did you mean Bot?"), ("Bot", "  ", "empty"), ("Bot", "x" * 2_200_000, "limit of 2048 KB")],
    ids=["unknown employee", "empty task", "huge task"],
)
def test_a_refusal_names_its_cause(panel, agent, text, said):
    done = panel.jaw("dispatch", "--agent", agent, "--task", "-", stdin=text, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert said in done.stderr


def test_a_missing_binary_is_named_with_the_way_to_install_it(panel, team):
    panel.jaw("employee", "add", "Absent", "--runtime", "codex")
    done = panel.jaw(*dispatching("true", "--team", team, "--json", agent="Absent"), check=False)
    assert (done.returncode, json.loads(done.stdout)["reason"]) == (1, "runtime_missing")
    assert "npm install" in done.stderr


def test_an_agents_escape_codes_do_not_reach_the_terminal(panel, team):
    done = panel.jaw(*dispatching(r"printf 'a\033]0;title\007\033[2Jb\n'", "--team", team))
    assert done.stdout == "ab\n"
    [run] = runs_of(panel, team)
    assert panel.jaw("run", "logs", run["id"]).stdout == "ab\n"
    assert panel.jaw("run", "logs", run["id"], "--raw").stdout == "a\033]0;title\007\033[2Jb\n"


def test_a_terminal_shows_progress_and_ctrl_c_leaves_the_work_running(panel, team, tmp_path):
    screen, terminal = pty.openpty()
    waiting = panel.popen(*dispatching(f"{until_exists(tmp_path / 'go')}; echo Late", "--team", team), stderr=terminal)
    shown = b""
    while b"Bot" not in shown:
        shown += os.read(screen, 1000)
    waiting.send_signal(signal.SIGINT)
    assert waiting.wait(30) == 130
    while b"jaw team tasks wait" not in shown:
        shown += os.read(screen, 1000)
    os.close(screen), os.close(terminal)

    assert panel.jaw("team", "tasks", "wait", team, "--timeout", "0.1", check=False).returncode == 124
    (tmp_path / "go").touch()
    assert [each["result"] for each in panel.json("team", "tasks", "wait", team)] == ["Late"]


def test_logs_follow_a_run_until_it_is_stopped(panel, team, tmp_path):
    script = f"echo Aside >&2; echo One; {until_exists(tmp_path / 'go')}; echo Two; sleep 100"
    panel.jaw(*dispatching(script, "--team", team, "--no-wait"))
    [run] = wait_for(lambda: runs_of(panel, team))
    followers = [panel.popen("run", "logs", run["id"], "--follow", *raw) for raw in ((), ("--raw",))]
    assert [each.stdout.read(3) for each in followers] == ["One", "One"]
    (tmp_path / "go").touch()
    assert [each.stdout.read(4) for each in followers] == ["\nTwo", "\nTwo"]

    assert panel.json("run", "stop", run["id"])["status"] == "stopped"
    assert [each.wait(30) for each in followers] == [0, 0]
    assert followers[1].stdout.read() == "\nAside\n"
    assert "stopped" in panel.jaw("run", "show", run["id"]).stdout
    assert team in panel.jaw("run", "list").stdout
    assert run.keys() >= {"task", "agent", "runtime", "model", "status", "input_tokens", "output_tokens", "cost_usd"}


def test_a_waiting_dispatch_rides_out_a_restart_on_another_port(make_panel, tmp_path):
    panel = make_panel()
    waiting = panel.popen(*dispatching(f"{until_exists(tmp_path / 'go')}; echo Survived", agent=hire(panel, "Bot")))
    wait_for(lambda: panel.api("GET", "/api/runs").json())
    panel.kill()
    assert panel.jaw("team", "list", check=False).returncode == 3
    (tmp_path / "go").touch()
    panel.port = 0
    panel.start()
    assert waiting.communicate(timeout=60)[0] == "Survived\n"
    assert waiting.returncode == 0
    assert len(runs_of(panel, "scratch")) == 1


def post_order(panel, body, token=None):
    headers = {"x-jaw-boss-token": panel.token if token is None else token}
    return panel.api("POST", "/api/orchestrate/dispatch", body, token=None, headers=headers)


def test_the_endpoint_answers_with_the_result_or_the_reason(panel, team):
    answer = post_order(panel, {"agent": "Bot", "task": order("echo Fine"), "phase": "check"}).json()
    assert answer["ok"] is True
    assert answer["result"].items() >= {"agent": "Bot", "status": "done", "text": "Fine"}.items()
    assert task_of(panel, "scratch", answer["result"]["id"])["phase"] == "check"

    answer = post_order(panel, {"agent": "Bot", "task": order("echo TASK_BLOCKED: Why?"), "team": team}).json()
    assert (answer["ok"], answer["result"]["status"]) == (False, "error")
    assert "Why?" in answer["result"]["text"]


@pytest.mark.parametrize(
    ("body", "token", "status", "said"),
    [
        ({"agent": "Bot", "task": "x"}, "", 403, "x-jaw-boss-token"),
        ({}, "wrong", 403, "x-jaw-boss-token"),
        ({"agent": "Nobody", "task": "x"}, None, 404, "Nobody"),
        ({"agent": "Bot"}, None, 400, "`task`"),
        ({"agent": "Bot", "task": 5}, None, 400, "`task`"),
        ({"agent": "Bot", "task": ""}, None, 400, "empty"),
        ({"agent": "Bot", "task": "x", "phase": "later"}, None, 400, "phase"),
        ({"agent": "Bot", "task": "x", "taem": "y"}, None, 400, "`taem`"),
        (["Bot"], None, 400, "JSON object"),
        (None, None, 400, "JSON object"),
    ],
)
def test_the_endpoint_refuses_by_status(panel, body, token, status, said):
    answer = post_order(panel, body, token)
    assert answer.status_code == status
    assert said in answer.json()["error"]


def test_the_same_request_id_gives_the_same_task(panel, team):
    body = {"agent": "Bot", "task": order("true"), "team": team, "request_id": "abc"}
    first, second = (panel.api("POST", "/api/dispatch", body).json()["task"]["id"] for _ in range(2))
    assert first == second
    assert len(panel.json("team", "tasks", "wait", team)) == 1
