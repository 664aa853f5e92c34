import json

import pytest

from employees.runtimes.base import Event, Kind, Progress
from employees.runtimes.registry import get_runtime
from employees.runtimes.steps import note_steps
from employees.runtimes.stream import read_stream

KINDS = {"+": Kind.TOOL_CALL, "-": Kind.TOOL_RESULT, "s": Kind.TEXT, "t": Kind.THINKING}


@pytest.mark.parametrize(
    ("story", "between_steps", "steps"),
    [
        ("", False, 0),  # the session may not hold the prompt yet
        ("say", True, 0),
        ("say +a", False, 0),
        ("+a think", False, 0),
        ("+a -a", True, 1),
        ("+a -a +b", False, 1),
        ("+a +b -b", False, 0),
        ("+a +b -b -a", True, 1),
        ("+server say +a -a", True, 1),
        ("+server +a -a +b -b", True, 1),
        ("+server say +a -server", False, 0),
    ],
)
def test_a_step_ends_with_the_last_of_its_calls(story, between_steps, steps):
    progress = Progress()

    note_steps([Event(KINDS[word[0]], call_id=word[1:]) for word in story.split()], progress)

    assert (progress.between_steps, progress.steps) == (between_steps, steps)


def test_claude_listens_from_taking_its_prompt_until_its_result():
    claude, progress = get_runtime("claude"), Progress()

    def hear(**line):
        assert Kind.UNKNOWN not in [
            event.kind for event in read_stream(claude, json.dumps(line).encode(), progress, final=True)[0]
        ]
        return progress.listening, progress.heard, progress.finished

    def take(number, state="started"):
        its_id = json.loads(claude.interjection(number, "Hello", ()))["uuid"]
        return hear(type="command_lifecycle", command_uuid=its_id, state=state)

    assert hear(type="system", subtype="init") == (False, [], False)
    assert take(0) == take(26, "queued") == (True, [], False)
    assert hear(type="result", result="TASK_DONE: red") == (False, [], True)
    assert take(26) == (False, [26], False)  # it came as the run ended, and Claude goes on for it
