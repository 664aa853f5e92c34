"""The `three-tier` template, with Codex and without it."""

import pytest

from tests.real_clis.models import answers_in, by_run, done, say, shell, tool, write
from tests.support.crew import Crew, gates_of
from tests.support.repos import commit, git

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
FINDING = "total.txt:1 is still a TODO."
installed = pytest.mark.parametrize("clis", [("claude", "codex"), ("claude",)], ids=["with codex", "without codex"])


class Platoon(Crew):
    def __init__(self, panel, repo):
        self.panel, self.repo = panel, repo
        flags = ["--goal", "Show the total on a page.", "--var", "check=test -s README.md", "--repo", repo]
        self.name = panel.json("team", "serve", "three-tier", *flags)["name"]
        self.wait()
        self.goal = self.task(min(task["id"] for task in self.team("tasks list")))

    def task_of(self, agent):
        [task] = self.team("tasks list", "--agent", agent)
        return self.task(task["id"])

    def seats(self, agent):
        return {(run["runtime"], run["model"]) for run in self.runs(agent)}


def delegating(titles):
    tasks = [{"title": title, "agent": agent, "dod": "No TODO is left."} for agent, title in titles.items()]
    return by_run(tool("create_tasks", tasks=tasks) + say("Handed out."), done("my part is whole"))


def look_for_todos(conversation):
    verdict = f"{FINDING}\nVERDICT: FAIL" if "TODO" in "".join(conversation.results) else "VERDICT: PASS"
    return shell("cat *.txt") + say(verdict)


@installed
def test_a_goal_is_reworked_verified_twice_and_merged(panel_with, models, repo, tmp_path, clis):
    models.log = tmp_path / "requests.jsonl"
    models.parts = {
        "platoon-leader": delegating({"claude-squad-leader": "The total", "codex-squad-leader": "The page"}),
        "claude-squad-leader": delegating({"member-1": "Write total.txt"}),
        "codex-squad-leader": delegating({"member-3": "Write page.txt"}),
        "member-1": by_run(write("total.txt", "TODO") + done("all good"), shell("echo 42 > total.txt") + done("fixed")),
        "member-3": write("page.txt", "Total:") + shell("sh screenshot.sh > 'page, wide.png'") + done("drawn"),
        "verifier-v1": look_for_todos,
        "verifier-v2": shell("cat page.txt total.txt") + say("{{result}}\nVERDICT: PASS"),
    }
    before = commit(repo, {"screenshot.sh": f'node -e \'process.stdout.write(Buffer.from("{PIXEL}", "base64"))\''})

    team = Platoon(panel_with(*clis), repo)

    assert (team.goal["status"], team.goal["verdict"]) == ("done", "verified"), team.team("tasks list")
    assert gates_of(team.goal) == [("checks", "pass"), ("v1", "pass"), ("v2", "pass"), ("merge", "pass")]
    assert "Total:\n42" in team.goal["gates"][2]["text"]
    assert [outcome for gate, outcome in gates_of(team.task_of("member-1")) if gate == "v1"] == ["fail", "pass"]
    rework = models.heard_from("member-1")[-1]
    assert answers_in(rework) == ["TASK_DONE: all good"]
    assert FINDING in rework.prompt
    [squads_work, *_] = [each.prompt for each in models.heard_from("verifier-v1") if "> The total" in each.prompt]
    assert "> +42" in squads_work
    assert "> +Total:" not in squads_work
    [final_gate, *_] = [line for line in models.log.read_text().splitlines() if "You are verifier-v2," in line]
    assert PIXEL[:20] in final_gate
    assert "my part is whole" not in final_gate
    assert "haiku" in rework.model
    assert "opus" in models.heard_from("platoon-leader")[-1].model
    if "codex" in clis:
        assert team.seats("codex-squad-leader") == team.seats("verifier-v2") == {("codex", "default")}
        assert "stood in" not in team.goal["receipt"]
    else:
        assert team.seats("codex-squad-leader") == {("claude", "sonnet")}
        assert team.seats("verifier-v2") == {("claude", "opus")}
        for seat, model in (("codex-squad-leader", "sonnet"), ("verifier-v2", "opus")):
            assert f"| {seat} | claude, {model}. claude stood in: codex was not installed." in team.goal["receipt"]
    assert git(repo, "rev-parse", "main") == before
    assert not (repo / "total.txt").exists()

    team.team("merge")

    assert [(repo / name).read_text() for name in ("page.txt", "total.txt")] == ["Total:\n", "42\n"]
    assert git(repo, "status", "--short") == ""


@installed
def test_a_goal_that_fails_v2_leaves_nothing_on_the_integration_branch(panel_with, models, repo, clis):
    models.parts = {
        "platoon-leader": delegating({"codex-squad-leader": "The total"}),
        "codex-squad-leader": write("total.txt", "42") + done("written"),
        "verifier-v1": say("VERDICT: PASS"),
        "verifier-v2": say("There is no page.\nVERDICT: FAIL"),
    }
    before = git(repo, "rev-parse", "main")

    team = Platoon(panel_with(*clis), repo)

    assert (team.goal["status"], team.goal["reason"]) == ("failed", "too_many_rounds"), team.team("tasks list")
    assert [outcome for gate, outcome in gates_of(team.goal) if gate == "v2"] == ["fail"] * 3
    assert {runtime for runtime, _ in team.seats("verifier-v2")} == {clis[-1]}
    assert "There is no page." in models.heard_from("platoon-leader")[-1].prompt
    assert team.task_of("codex-squad-leader")["status"] == "done"
    assert team.read("total.txt", team.goal["branch"]) == "42"
    assert git(repo, "rev-parse", team.integration, "main").split() == [before, before]
