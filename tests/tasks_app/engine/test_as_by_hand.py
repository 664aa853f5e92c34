"""What the panel does about the user's own instructions, proxy and models. Claude is played by a script."""

import json

import pytest

CLAUDE = """#!/bin/sh
read -r prompt
case "$*" in
*--model=retired*) echo '{retired}' ;;
*--resume=*) echo '{full}' ;;
*) echo '{init}'; cat CLAUDE.local.md .claude/settings.local.json > heard; echo "$no_proxy" >> heard; echo '{done}' ;;
esac
"""


def result(text, *, failed):
    return json.dumps({"type": "result", "is_error": failed, "result": text})


@pytest.fixture
def panel(make_panel):
    panel = make_panel(start=False, env={"HTTP_PROXY": "http://proxy.invalid"})
    (panel.bin / "claude").write_text(
        CLAUDE.format(
            init=json.dumps({"type": "system", "subtype": "init", "session_id": "one"}),
            done=result("TASK_DONE: heard", failed=False),
            full=result("Prompt is too long", failed=True),
            retired=result("Model not found: retired", failed=True),
        )
    )
    (panel.bin / "claude").chmod(0o755)
    return panel.start()


def test_personal_instructions_a_proxy_a_full_session_and_a_retired_model(crew, repo):
    (repo / "CLAUDE.local.md").write_text("Use tabs.\n")
    (repo / ".claude").mkdir()
    (repo / ".claude/settings.local.json").write_text("{}\n")
    crew.team("spawn", "ann", "--runtime", "claude")
    crew.team("spawn", "bob", "--runtime", "claude", "--model", "retired")

    task = crew.settled(crew.add("true", "--agent", "ann"))
    assert task["files"] == ["heard"]
    assert crew.read("heard").split("\n") == ["Use tabs.", "{}", "127.0.0.1,localhost"]

    assert crew.reply(task["id"], "true")["status"] == "done"
    assert [run["status"] for run in crew.runs("ann")] == ["finished", "failed", "finished"]

    refused = crew.settled(crew.add("true", "--agent", "bob"))
    assert (refused["status"], refused["reason"]) == ("failed", "unknown_model")
