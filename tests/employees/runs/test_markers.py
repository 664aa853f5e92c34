import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from employees.runs.markers import Ending, Verdict, ends_with_marker, read_ending, read_verdict

seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        ("Wrote it.\nTASK_DONE: added login\n\n", Ending(True, "Wrote it.\n\nadded login")),
        ("**TASK_DONE:** 완료", Ending(True, "완료")),
        ("**TASK_DONE: all of it**", Ending(True, "all of it")),
        ("Fine.\r\nTASK_DONE: ok\r\n", Ending(True, "Fine.\n\nok")),
        ("TASK_BLOCKED: Which one?\n- a\n- b", Ending(False, "Which one?\n- a\n- b")),
        ("TASK_DONE: early\nActually, it is broken.", None),
        ("I will end with TASK_DONE: later", None),
        ("> TASK_DONE: a quotation", None),
        ("", None),
    ],
)
def test_endings(answer, ending):
    assert read_ending(answer) == ending


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Sound.\nVERDICT: PASS", Verdict(True, "Sound.")),
        ("a.py:1 is wrong\n**VERDICT: FAIL**\n", Verdict(False, "a.py:1 is wrong")),
        ("VERDICT: PASS or VERDICT: FAIL", None),
        ("VERDICT: PASS, if the tests are fixed", None),
        ("PASS", None),
    ],
)
def test_verdicts(answer, verdict):
    assert read_verdict(answer) == verdict


@seeded
@given(st.text(), st.text(st.characters(categories=["L"]), min_size=1))
def test_only_the_last_line_can_say_done_or_pass(before, after):
    for marker in ("TASK_DONE: yes", "VERDICT: PASS"):
        assert ends_with_marker(f"{before}\n{marker}")
        assert read_verdict(f"{before}\n{marker}\n{after}") is None
        assert read_ending(f"{before}\n{marker}\n{after}") is None
