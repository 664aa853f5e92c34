"""A reply reaches a real CLI while it works."""

import threading
from datetime import datetime

import pytest

from tests.real_clis.models import done, everything_in, on, shell
from tests.support.agent_clis import RUNTIMES
from tests.support.crew import Crew
from tests.support.mock_script import Reply
from tests.support.waiting import wait_for

CORRECTION = "Make it blue, as @README.md says."


class Author:
    """A model that has one step run until it is signalled, and then has no next step until it hears the correction."""

    def __init__(self, crew, models, runtime):
        crew.team("spawn", "ada", *on(runtime))
        models.parts["ada"] = self
        self.signals, self.heard, self.released = crew.signals, [], threading.Event()

    def __call__(self, conversation):
        if "Make it blue" in everything_in(conversation):
            self.heard.append(conversation)
            self.released.set()
            return Reply(text="TASK_DONE: blue")
        if conversation.results:
            self.released.wait(60)
        wait = f"touch {self.signals}/up; until [ -e {self.signals}/go ]; do sleep 0.05; done"
        return shell(f"{wait}; echo whole >> step.txt; expr 4200 + 42") + done("red")


def assert_heard_once(crew, author, task_id, runs):
    task = crew.settled(task_id)
    assert (task["status"], task["result"], len(task["runs"])) == ("done", "blue", runs)
    assert crew.read("step.txt") == "whole"
    [conversation] = author.heard
    assert everything_in(conversation).count("Make it blue") == 1
    assert everything_in(conversation).count("Paint the fence") == 1
    assert "4242" in everything_in(conversation)  # the step's output is still in the session
    [reply] = [note for note in task["notes"] if note["kind"] == "reply"]
    assert datetime.fromisoformat(reply["heard_at"]) < datetime.fromisoformat(task["finished_at"])


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_reply_is_heard_once_the_step_has_ended(panel_with, models, repo, runtime):
    crew = Crew(panel_with(runtime), repo)
    author = Author(crew, models, runtime)
    task_id = crew.team("tasks create", "Paint the fence")["id"]
    crew.heard("up")

    crew.team("tasks reply", task_id, CORRECTION)
    assert crew.task(task_id)["notes"][0]["heard_at"] is None
    if runtime == "claude":
        wait_until_claude_has_queued_it(crew)
    crew.signal("go")

    assert_heard_once(crew, author, task_id, runs=1 if runtime == "claude" else 2)


def test_codexs_app_server_takes_a_reply_while_its_command_runs(panel_with, models, repo):
    crew = Crew(panel_with("codex"), repo)
    author = Author(crew, models, "codex-app")
    task_id = crew.team("tasks create", "Paint the fence")["id"]
    crew.heard("up")

    crew.team("tasks reply", task_id, CORRECTION)

    task = crew.settled(task_id)
    assert (task["result"], len(task["runs"]), crew.runs()[0]["exit_code"]) == ("blue", 1, 0)
    assert [everything_in(each).count("Make it blue") for each in author.heard] == [1]
    assert task["notes"][0]["heard_at"]


@pytest.mark.parametrize("runtime", ["claude", "codex"])
def test_a_reply_outlives_a_killed_panel(panel_with, models, repo, runtime):
    crew = Crew(panel_with(runtime), repo)
    author = Author(crew, models, runtime)
    task_id = crew.team("tasks create", "Paint the fence")["id"]
    crew.heard("up")
    crew.team("tasks reply", task_id, CORRECTION)
    if runtime == "claude":
        wait_until_claude_has_queued_it(crew)

    crew.panel.kill()
    crew.signal("go")
    wait_for(lambda: len(models.heard_from("ada")) > 1, 60)
    crew.panel.start()

    assert_heard_once(crew, author, task_id, runs=1 if runtime == "claude" else 2)


def wait_until_claude_has_queued_it(crew):
    wait_for(lambda: log_of(crew).count('"state":"queued"') == 2, 60)


def log_of(crew):
    [run] = crew.panel.api("GET", "/api/runs").json()
    return crew.panel.api("GET", f"/api/runs/{run['id']}/log").text
