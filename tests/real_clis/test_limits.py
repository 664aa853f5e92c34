"""Budgets and usage limits, as the real CLIs report them."""

import time

import pytest

from tests.real_clis.models import done, everything_in, on, shell, usage_of, write
from tests.support.crew import Crew
from tests.support.mock_script import Reply
from tests.support.waiting import wait_for


def usage_limit(resets_at):
    return Reply(status=429, error={"type": "usage_limit_reached", "code": None, "resets_at": int(resets_at)})


@pytest.mark.parametrize("runtime", ["claude", "codex", "codex-app"])
def test_a_token_budget_stops_a_run_midway_and_raising_it_carries_on(panel_with, models, repo, runtime):
    crew = Crew(panel_with(runtime.removesuffix("-app")), repo, budget_tokens=250)
    crew.team("spawn", "ada", *on(runtime))
    # The third request passes the budget, and only being stopped gets the run out of what follows.
    models.parts["ada"] = write("first.txt", "kept") + shell("echo second step") + shell("true") + shell("sleep 600")

    stopped = crew.settled(crew.team("tasks create", "A long job")["id"])
    wait_for(lambda: crew.runs()[0]["status"] == "stopped" and crew.task(stopped["id"])["files"])

    assert (stopped["status"], stopped["reason"]) == ("blocked", "budget")
    assert crew.read("first.txt", crew.task(stopped["id"])["branch"]) == "kept"
    assert crew.files() == ["README.md"]

    # Codex's earlier tool results count towards the place in the script, so the step is there several times.
    models.parts["ada"] = shell("cp first.txt second.txt") * 5 + done("finished")
    crew.team("edit", "--budget-tokens", 10_000)

    assert crew.settled(stopped["id"])["result"] == "finished"
    assert crew.read("second.txt") == "kept"
    assert "second step" in everything_in(models.conversations[-1])
    assert crew.team("status")["spent_tokens"] == sum(usage_of(crew.runs())) <= sum(models.usage())


def test_a_usage_limit_parks_the_account_for_everyone_on_it(panel_with, models, repo):
    crew = Crew(panel_with("codex"), repo)
    crew.team("spawn", "ada", *on("codex"))
    crew.team("spawn", "bob", *on("codex-app"))
    back = time.gmtime(resets_at := time.time() // 60 * 60 + 3 * 3600)
    models.parts["ada"] = lambda heard: usage_limit(resets_at) if heard.results else write("first.txt", "kept")

    hit = crew.until(crew.team("tasks create", "A job", "--agent", "ada")["id"], reason="quota")
    other = crew.until(crew.team("tasks create", "Another", "--agent", "bob")["id"], reason="quota")

    assert time.strftime("%Y-%m-%d %H:%M", back) in hit["detail"]
    assert other["detail"].endswith(hit["detail"].partition(".")[2])
    assert crew.read("first.txt", hit["branch"]) == "kept"
    assert [(run["agent"], run["trouble"]) for run in crew.runs()] == [("ada", "quota")]


def test_a_usage_limit_hands_the_branch_to_the_fallback(panel_with, models, repo):
    panel = panel_with("claude", "codex")
    panel.jaw("employee", "add", "Spare", *on("claude"))
    panel.jaw("employee", "edit", "Backend", *on("codex"), "--fallback", "Spare")

    def backend(heard):
        if "claude" in heard.model:
            return shell("cp first.txt second.txt") + done("took over")
        return usage_limit(time.time() + 3 * 3600) if heard.results else write("first.txt", "kept")

    models.parts["Backend"] = backend

    task = panel.json("dispatch", "--agent", "Backend", "--task", "Write two files.", cwd=repo)

    assert (task["result"], task["files"]) == ("took over", ["first.txt", "second.txt"])
    assert "Write two files." in everything_in(models.conversations[-1])
    assert "claude stood in: codex was out of quota." in task["receipt"]
