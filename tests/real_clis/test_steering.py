"""Stepping in while a real CLI works: plans, questions, Stop, and a panel that dies."""

import json
import threading
from contextlib import suppress

import psutil
import pytest

from tests.real_clis.models import answers_in, by_run, done, on, say, shell, tool, usage_of, write
from tests.support.crew import Crew
from tests.support.panel import is_alive
from tests.support.waiting import wait_for


def sleeper_of(panel):
    with suppress(psutil.NoSuchProcess):
        return next((each for each in panel.offspring() if each.name() == "sleep"), None)


def test_a_plan_is_made_read_only_and_carried_out_once_approved(panel_with, models, repo):
    crew = Crew(panel_with("claude"), repo, plan_gate=True)
    crew.team("spawn", "ada", *on("claude"))
    models.parts["ada"] = shell("touch early.txt") + say("I will add one file.\nTASK_DONE: one file")

    planned = crew.settled(crew.team("tasks create", "Add a file")["id"])

    assert (planned["stage"], planned["files"]) == ("plan", [])

    models.parts["ada"] = by_run(say("TASK_BLOCKED: Which name?"), write("late.txt", "built") + done("added"))
    crew.team("tasks approve", planned["id"])

    assert crew.settled(planned["id"])["reason"] == "question"
    assert "I will add one file." in models.conversations[-1].prompt

    crew.team("tasks reply", planned["id"], "Call it late.txt.")

    assert crew.settled(planned["id"])["files"] == ["late.txt"]
    assert answers_in(models.conversations[-1]) == ["TASK_BLOCKED: Which name?"]
    assert "Call it late.txt." in models.conversations[-1].prompt


def test_a_verifier_whose_verdict_cannot_be_read_is_asked_again_in_its_session(panel_with, models, repo):
    crew = Crew(panel_with("claude"), repo)
    crew.seat("ann")
    crew.team("spawn", "vera", "--role", "reviewer", *on("claude"))
    models.parts["vera"] = by_run(say("It holds up, so I would pass it."), say("**Verdict:** PASS"))

    task = crew.settled(crew.add("echo x > x"))

    assert (task["verdict"], task["gates"][0]["text"]) == ("verified", "It holds up, so I would pass it.")
    assert answers_in(models.conversations[-1]) == ["It holds up, so I would pass it."]
    assert "+x" not in models.conversations[-1].prompt


def test_stop_ends_the_clis_own_commands_and_keeps_its_work(panel_with, models, repo):
    crew = Crew(panel_with("codex"), repo)
    crew.team("spawn", "ada", *on("codex"))
    models.parts["ada"] = write("first.txt", "kept") + shell("sleep 600")
    task_id = crew.team("tasks create", "A long job")["id"]
    sleeper = wait_for(lambda: sleeper_of(crew.panel), 60)

    crew.panel.jaw("run", "stop", crew.runs()[0]["id"])

    assert wait_for(lambda: crew.task(task_id)["files"]) == ["first.txt"]
    assert not is_alive(sleeper)

    models.parts["ada"] = shell("cp first.txt second.txt") * 3 + done("finished")
    crew.team("tasks retry", task_id)

    assert crew.settled(task_id)["files"] == ["first.txt", "second.txt"]
    assert usage_of(crew.runs()) == models.usage()  # the resumed run tells what the stopped one could not


@pytest.mark.parametrize("runtime", ["claude", "codex"])
def test_a_run_outlives_its_panel_and_calls_the_next_ones_tools(panel_with, models, repo, runtime):
    panel, asked, restarted = panel_with(runtime), threading.Event(), threading.Event()

    def backend(conversation):
        if conversation.results:
            asked.set()
            restarted.wait(100)
        return tool("list_members") + tool("send_message", to="user", body="Still here.") + done("survived")

    models.parts["Backend"] = backend
    panel.jaw("employee", "edit", "Backend", *on(runtime))
    waiting = panel.popen("dispatch", "--agent", "Backend", "--task", "Hold on.", "--json", cwd=repo)
    assert asked.wait(60)

    panel.restart()
    restarted.set()

    task = json.loads(waiting.communicate(timeout=100)[0])
    assert (task["result"], len(task["runs"])) == ("survived", 1)
    assert [each["body"] for each in panel.json("team", "inbox", "peek", task["team"])] == ["Still here."]
