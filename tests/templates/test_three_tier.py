"""The built-in three-tier team, on the real Claude and Codex CLIs. Only the model is scripted."""

import json
import re

import pytest

from tests.support.mock_model import MockModel
from tests.support.repos import git

GOAL = "인사말 파일 만들기"


def delegate(agent, title):
    tasks = json.dumps({"tasks": [{"title": title, "agent": agent}]})
    return f"MOCK_TOOL: create_tasks {tasks}\nMOCK_SAY: Handed out."


def play(v2_verdict):
    def script(conversation):
        said = conversation.system + "".join(text for _, text in conversation.turns)
        seat = re.findall(r"You are (\S+), a \w+ of the team", said)
        prompt = conversation.prompt
        match seat[-1:]:
            case ["platoon-leader" | "codex-squad-leader"] if "News on this task" in prompt:
                return "MOCK_SAY: TASK_DONE: The greeting is in."
            case ["platoon-leader"]:
                return delegate("codex-squad-leader", "Own the greeting")
            case ["codex-squad-leader"]:
                return delegate("member-3", "Write greeting.txt")
            case ["member-3"]:
                word = "hello" if "misspelt" in prompt else "helo"
                return f"MOCK_RUN: echo {word} > greeting.txt\nMOCK_SAY: TASK_DONE: Written."
            case ["verifier-v1"] if "+helo" in prompt:
                return "MOCK_SAY: The greeting is misspelt.\\nVERDICT: FAIL"
            case ["verifier-v1"]:
                return "MOCK_SAY: VERDICT: PASS"
            case ["verifier-v2"]:
                return f"MOCK_SAY: Seen as a whole.\\nVERDICT: {v2_verdict}"
        return None

    return MockModel(script=script)


def pursue_goal(panel, repo):
    variables = ["--var", "team_name=t", "--var", "check=test -s greeting.txt"]
    panel.jaw("team", "serve", "three-tier", "--goal", GOAL, *variables, cwd=repo)
    panel.jaw("team", "tasks", "wait", "t", "--timeout", 160, check=False, timeout=170)
    return [panel.json("team", "tasks", "get", "t", task["id"]) for task in panel.json("team", "tasks", "list", "t")]


def verdicts(task):
    return [(gate["gate"], gate["outcome"]) for gate in task["gates"] if gate["gate"] in ("v1", "v2")]


def launched(panel):
    return {run["agent"]: (run["runtime"], run["model"]) for run in panel.json("run", "list", "--team", "t")}


@pytest.mark.parametrize("clis", [["claude", "codex"], ["claude"]], ids=["codex", "stand-ins"])
def test_a_goal_passes_both_verifiers_after_one_fix(make_panel, repo, clis):
    before = git(repo, "rev-parse", "main")
    with play("PASS") as mock:
        panel = make_panel(agent_clis=clis, mock_url=mock.url)
        goal, area, piece = pursue_goal(panel, repo)
    assert (goal["status"], area["parent"], piece["parent"]) == ("done", goal["id"], area["id"])
    assert verdicts(piece) == [("v1", "fail"), ("v1", "pass")]
    assert verdicts(goal) == [("v1", "pass"), ("v2", "pass")]

    runs = launched(panel)
    assert (runs["platoon-leader"], runs["member-3"]) == (("claude", "opus"), ("claude", "haiku"))
    if "codex" in clis:
        assert runs["codex-squad-leader"] == runs["verifier-v2"] == ("codex", "default")
    else:
        assert (runs["codex-squad-leader"], runs["verifier-v2"]) == (("claude", "sonnet"), ("claude", "opus"))
    assert ("not installed" in goal["receipt"]) == ("codex" not in clis), goal["receipt"]

    assert git(repo, "rev-parse", "main") == before
    panel.jaw("team", "merge", "t")
    assert (repo / "greeting.txt").read_text() == "hello\n"


def test_a_goal_that_fails_v2_leaves_nothing_on_the_integration_branch(make_panel, repo):
    with play("FAIL") as mock:
        panel = make_panel(agent_clis=["claude", "codex"], mock_url=mock.url)
        goal, _, piece = pursue_goal(panel, repo)
    assert (goal["status"], goal["reason"], piece["status"]) == ("failed", "too_many_rounds", "done")
    assert verdicts(goal)[-1] == ("v2", "fail")
    assert git(repo, "rev-parse", "jaw/t/integration") == git(repo, "rev-parse", "main")
