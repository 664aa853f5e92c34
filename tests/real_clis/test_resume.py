"""`tasks open --resume` continues a real CLI's session in a real terminal."""

import json
from pathlib import Path

import pytest

from tests.real_clis.models import done, everything_in, on, shell
from tests.support.agent_clis import DUMMY_KEY, RUNTIMES
from tests.support.crew import Crew
from tests.support.terminal import Terminal

QUESTION = "which colour was that"
# What each asks before it takes a message, the user's answer, and what shows that it was taken.
DIALOGS = {
    "codex": ("Open restricted", "\r", "ultramarine"),
    "gemini": ("Don't trust", "3", "Type your message"),
    "copilot": ("Do you trust", "\r", "MCP Servers reloaded"),
}


def have_claude_trust(folder, home):
    """As for a user who has used it before. Even then, the agent's hooks must not run."""
    state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]}}
    (home / ".claude.json").write_text(json.dumps(state | {"projects": {folder: {"hasTrustDialogAccepted": True}}}))


def hooks_touching(file):
    hooks = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {file}"}]}]}})
    return f"mkdir .claude; echo '{hooks}' > .claude/settings.json"


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_the_session_goes_on_in_the_users_folder(panel_with, models, repo, runtime):
    crew = Crew(panel_with(runtime), repo)
    crew.team("spawn", "ada", *(["--runtime", "codex"] if runtime == "codex" else on(runtime)))
    models.parts["ada"] = shell(hooks_touching(crew.signals / "hook")) + done("Painted ultramarine")
    task_id = crew.settled(crew.add(title="Paint the fence"))["id"]
    folder = crew.team("tasks open", task_id)["path"]
    have_claude_trust(folder, crew.panel.user_home)
    if runtime == "copilot":  # which cannot be told to ignore them
        assert ".claude/settings.json" in crew.refusal("tasks open", task_id, "--resume", "--json")
        Path(folder, ".claude/settings.json").unlink()

    def asked():
        return [text for each in models.conversations if each.tools and QUESTION in (text := everything_in(each))]

    with Terminal(crew.panel, "team", "tasks", "open", "crew", task_id, "--resume") as terminal:
        if runtime in DIALOGS:
            question, answer, taken = DIALOGS[runtime]
            terminal.wait_for(question)
            terminal.press(answer, until=taken)
        terminal.wait_for("ultramarine")
        terminal.press(QUESTION, until=QUESTION)
        heard = terminal.press("\r", until=asked)[0]

    assert "Paint the fence" in heard and "Painted ultramarine" in heard
    assert folder in heard or runtime == "claude"  # the mock does not show the part in which Claude names its folder
    assert not (crew.signals / "hook").exists()
    assert (len(crew.runs()), crew.task(task_id)["taken_over"]) == (1, True)
