"""`recorded` holds the pinned CLIs' real output; that of the untested ones is written from documents."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import employees.runtimes
from employees.runtimes.base import Kind, Progress, Trouble
from employees.runtimes.registry import RUNTIMES
from employees.runtimes.stream import EVENT_CHARACTERS, read_stream

RECORDED = Path(__file__).with_name("recorded")
LIKE = {"ai-e": "claude-e"}
SOURCE = "".join(path.read_text() for path in sorted(Path(employees.runtimes.__file__).parent.glob("*.py")))
WORDS = st.sampled_from(sorted(set(re.findall(r'"([\w./]+)"', SOURCE))))
ODD = st.sampled_from([None, True, -1, 10**30, 1e999, float("nan"), "", "\x00\ud800", "--flag", [], [[]], {}, [{}]])
VALUES = st.recursive(
    ODD | WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2)
)


def recording(name):
    return (RECORDED / f"{LIKE.get(name, name)}.txt").read_bytes()


def read_in_pieces(name, output, cuts=(), exit_code=0):
    progress, events, offset = Progress(), [], 0
    for end in [*sorted(cut % (len(output) + 1) for cut in cuts), None]:
        found, used = read_stream(RUNTIMES[name], output[offset:end], progress, final=end is None)
        events += found
        offset += used
        progress = Progress(**json.loads(json.dumps(asdict(progress), allow_nan=False)))
    assert offset == len(output)
    RUNTIMES[name].conclude(progress, exit_code=exit_code, stderr="", run_dir=RECORDED)
    return events, progress


def assert_storable(events, progress):
    stored = json.dumps([asdict(progress), *map(asdict, events)], ensure_ascii=False, allow_nan=False)
    assert b"\\u0000" not in stored.replace("\\\\", "").encode()
    assert progress.trouble in ("", *Trouble)
    assert 0 <= progress.input_tokens + progress.output_tokens < 2**63
    assert not progress.session_id.startswith("-")


def spoil(value, data):
    """The same JSON with one part of it replaced."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 5)):
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = spoil(value[key], data)
        return value
    return data.draw(VALUES)


@pytest.mark.parametrize("name", RUNTIMES)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(data=st.data(), noise=st.binary(), cuts=st.lists(st.integers(0), max_size=4), exit_code=st.integers(-9, 255))
def test_never_raises(name, data, noise, cuts, exit_code):
    lines = [
        json.dumps(spoil(json.loads(line), data)).encode() if line.startswith(b"{") else line
        for line in recording(name).splitlines()
    ]

    assert_storable(*read_in_pieces(name, b"\n".join([*lines, noise]), cuts, exit_code))


@pytest.mark.parametrize("name", RUNTIMES)
@settings(derandomize=True, max_examples=15, deadline=None)
@given(cuts=st.lists(st.integers(0, 10**5), max_size=8))
def test_where_the_output_is_cut_changes_nothing(name, cuts):
    def told(events, progress):
        return re.sub(r"\s", "", "".join(event.text for event in events)), progress

    assert told(*read_in_pieces(name, recording(name), cuts)) == told(*read_in_pieces(name, recording(name)))


@pytest.mark.parametrize("name", RUNTIMES)
def test_a_recording_reads_as_a_tool_call_and_an_answer(name):
    events, progress = read_in_pieces(name, recording(name))

    assert progress.answer.endswith("TASK_DONE: 끝")
    assert progress.trouble == ""
    assert Kind.UNKNOWN not in [event.kind for event in events]
    if name != "command":
        assert progress.finished
        assert ["ls" in event.text for event in events if event.kind == Kind.TOOL_CALL] == [True]


@pytest.mark.parametrize("name", RUNTIMES)
def test_huge_and_deep_lines_are_clipped(name):
    deep = '{"type": "tool_use", "parameters": ' + "[" * 900 + "]" * 900 + "}"
    output = "\n".join(["x" * 10_000_000, "[" * 100_000, deep]).encode()

    events, progress = read_in_pieces(name, output, exit_code=1)

    assert "characters left out" in events[0].text
    assert all(len(event.text) <= EVENT_CHARACTERS >= len(event.detail) for event in events)
    assert len(json.dumps(asdict(progress))) < 300_000


def test_an_unended_line_waits_for_its_end():
    progress = Progress()

    events, used = read_stream(RUNTIMES["command"], "\ufeffone\r\n둘".encode()[:-1], progress, final=False)

    assert ([event.text for event in events], used) == (["one"], 8)


def test_a_line_that_is_not_understood_stays_visible():
    events, _ = read_in_pieces("codex", b'Update available!\n{"type": "novelty"}\n')

    assert [(event.kind, event.text) for event in events] == [
        (Kind.UNKNOWN, "Update available!"),
        (Kind.UNKNOWN, '{"type": "novelty"}'),
    ]


def test_endless_retries_are_given_up_and_an_answer_takes_that_back():
    retry = b'{"type": "error", "message": "Reconnecting... waiting for network"}\n'
    answer = b'{"type": "item.completed", "item": {"type": "agent_message", "text": "back"}}\n'

    outcomes = [read_in_pieces("codex", output)[1] for output in (retry * 3, retry * 12, retry * 12 + answer)]

    assert [(each.finished, each.trouble) for each in outcomes] == [(False, ""), (True, "transient"), (False, "")]


def test_claudes_cached_input_is_counted_once_a_message():
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 5}
    lines = [json.dumps({"type": "assistant", "message": {"id": name, "usage": usage}}) for name in "aaba"]

    _, progress = read_in_pieces("claude", "\n".join(lines).encode())

    assert (progress.input_tokens, progress.output_tokens) == (642, 10)


def test_a_copilot_that_was_stopped_has_not_finished():
    output = b'{"type":"abort","data":{"reason":"user_initiated"}}\n{"type":"result","sessionId":"abc","exitCode":0}\n'

    assert not read_in_pieces("copilot", output)[1].finished
