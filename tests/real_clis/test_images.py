"""Attached images, and those in evidence, are in the model's request."""

import base64
import json
import re

import pytest

from tests.real_clis.models import by_run, done, on, say, shell
from tests.support.crew import Crew
from tests.support.pictures import picture, picture_file
from tests.support.waiting import wait_for


def last_request_with(log, words):
    bodies = (json.dumps(json.loads(line)["body"]) for line in reversed(log.read_text().splitlines()))
    return next(body for body in bodies if words in body)


def opening_what_it_is_told_to(part):
    """Gemini's model gets an image only by a tool call. The other CLIs' prompts ask for none."""

    def play(conversation):
        asked = re.findall("with read_file: (.*)", conversation.prompt)
        return "".join(f"MOCK_TOOL: read_file {json.dumps({'file_path': each})}\n" for each in asked) + part(
            conversation
        )

    return play


def encoded(colour):
    return base64.b64encode(picture(colour)).decode()


@pytest.mark.parametrize("runtime", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_the_model_is_sent_the_image_with_the_words_that_it_came_with(panel_with, models, repo, tmp_path, runtime):
    models.log = tmp_path / "requests.jsonl"
    crew = Crew(panel_with(runtime), repo)
    crew.team("spawn", "ann", *on(runtime))
    models.parts["ann"] = opening_what_it_is_told_to(
        by_run(shell('cp "$JAW_ATTACHMENTS"/*.png "$JAW_EVIDENCE"') + done("seen"), done("again"))
    )
    shot = picture_file(tmp_path / "@my shot, 화면.png", "red")

    task = crew.settled(crew.team("tasks create", "Match the red one.", "--attach", shot)["id"])

    assert encoded("red") in last_request_with(models.log, "Match the red one.")
    assert ([each["name"] for each in task["evidence"]], task["files"]) == ([shot.name], [])

    if runtime == "claude":  # a verifier's images go the same way in every CLI
        crew.team("spawn", "judge", "--role", "reviewer", *on(runtime))
        models.parts["judge"] = say("VERDICT: PASS")
    crew.team("tasks reply", task["id"], "Now the blue one.", "--attach", picture_file(tmp_path / "no-suffix", "blue"))

    assert crew.settled(task["id"])["status"] == "done"
    resumed = last_request_with(models.log, "You are ann,")
    assert "Now the blue one." in resumed
    assert [resumed.count(encoded(colour)) for colour in ("red", "blue")] == [1, 1]
    if runtime == "claude":
        judged = last_request_with(models.log, "You are judge")
        assert [judged.count(encoded(colour)) for colour in ("red", "blue")] == [2, 1]


def test_claude_is_sent_the_image_of_a_reply_while_it_works(panel_with, models, repo, tmp_path):
    models.log = tmp_path / "requests.jsonl"
    crew = Crew(panel_with("claude"), repo)
    crew.team("spawn", "ann", *on("claude"))
    models.parts["ann"] = shell('until [ -e "$JAW_ATTACHMENTS/later.png" ]; do sleep 0.05; done') + done("seen")
    task = crew.team("tasks create", "Wait for it.")["id"]
    wait_for(lambda: models.heard_from("ann"), 60)

    crew.team("tasks reply", task, "Here it is.", "--attach", picture_file(tmp_path / "later.png", "blue"))

    assert crew.settled(task)["status"] == "done"
    assert encoded("blue") in last_request_with(models.log, "Here it is.")
