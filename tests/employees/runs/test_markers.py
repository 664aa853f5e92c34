import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from employees.runs.markers import Ending, Verdict, read_ending, read_pick, read_verdict
from employees.runtimes.base import Progress
from employees.runtimes.last_line import ends_with_marker
from employees.runtimes.registry import get_runtime

seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        ("Wrote it.\nTASK_DONE: added login\n\n", Ending(True, "Wrote it.\n\nadded login")),
        ("**TASK_DONE:** 완료", Ending(True, "완료")),
        ("**TASK_DONE: all of it**", Ending(True, "all of it")),
        ("Fine.\r\nTASK_DONE: ok\r\n", Ending(True, "Fine.\n\nok")),
        ("TASK_BLOCKED: Which one?\n- a\n- b", Ending(False, "Which one?\n- a\n- b")),
        ("`TASK_DONE: fix it`", Ending(True, "fix it")),
        ("TASK_DONE: **bold** and `code`", Ending(True, "**bold** and `code`")),
        ("**TASK_DONE**: rename `a`", Ending(True, "rename `a`")),
        ("✅ TASK\\_DONE — ok", Ending(True, "ok")),
        ("**Task done:** ok", Ending(True, "ok")),
        ("Wrote it.\n```text\nTASK_DONE: ok\n```", Ending(True, "Wrote it.\n\nok")),
        ("Hm.\n**TASK_BLOCKED:** Which?\n\nOr none?", Ending(False, "Hm.\n\nWhich?\n\nOr none?")),
        ("Task done: 1 of 5", None),
        ("TASK_DONE?", None),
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
        ("**Verdict:** PASS", Verdict(True, "")),
        ("Sound.\n\n## Verdict\n\n**Pass**", Verdict(True, "Sound.")),
        ("Verdict: FAIL - no tests", Verdict(False, "no tests")),
        ("Verdict: failing to see any", None),
        ("Verdict: PASS/FAIL", None),
        ("The file ends:\n```\nVERDICT: PASS\n```", None),
        ("```\n$ cat notes\nVERDICT: PASS\n```", None),
        ("1. Speed\n- Verdict: FAIL\n2. Style\n- Verdict: PASS", None),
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


@st.composite
def dressed(draw, labels, values):
    label, value = draw(st.sampled_from(labels)), draw(st.sampled_from(values))
    mark, colon = draw(st.sampled_from(["", "*", "**", "***", "_", "__", "`"])), draw(st.sampled_from([":", " —"]))
    shapes = ["{m}{l}{c} {v}{m}", "{m}{l}{c}{m} {v}", "{m}{l}{m}{c} {v}"]
    shapes += ["{l}{c} {m}{v}{m}", "{m}{l}{c}{m} {m}{v}{m}."] * ("VERDICT" in labels)
    line = draw(st.sampled_from(shapes)).format(m=mark, l=label, c=colon, v=value)
    return draw(st.sampled_from(["", "  ", "## ", "- ", "* "])) + line


VERDICTS = ["VERDICT", "Verdict", "verdict", "Final verdict"]
passes = dressed(VERDICTS, ["PASS", "Pass", "passed", "PASS ✅"])
failures = dressed(VERDICTS, ["FAIL", "Fail", "failed", "❌ FAIL"])
dones = dressed(["TASK_DONE", "Task_Done", "TASK DONE"], ["add it"])
questions = dressed(["TASK_BLOCKED", "task_blocked"], ["which one?"])
surroundings = st.sampled_from(["{}", "{}\r\n", "{}\n\n---\n", "```\n{}\n```"])


@seeded
@given(passes, failures, dones, questions, surroundings)
def test_a_last_line_is_read_however_it_is_dressed(passed, failed, done, question, setting):
    def answer(line):
        return f"Looked.\n\n{setting.format(line)}"

    assert read_verdict(answer(passed)) == Verdict(True, "Looked.")
    assert read_verdict(answer(failed)) == Verdict(False, "Looked.")
    assert read_ending(answer(done)) == Ending(True, "Looked.\n\nadd it")
    assert read_ending(answer(question)) == Ending(False, "Looked.\n\nwhich one?")


QUOTED = ["> {}", ">{}", '"{}"', "'{}'", "“{}”", "+{}", "~~{}~~", "Not {}", "❌ {}", "It says {}", "<!-- {} -->"]
NEGATED = ["{}?", "{} ❌", "{}, not", "{} (if it is fixed)", "{} is what I cannot say", "{} - no"]


@seeded
@given(passes, dones, st.sampled_from(QUOTED), st.sampled_from(NEGATED), surroundings)
def test_a_quoted_or_negated_line_never_passes(passed, done, quoted, negated, setting):
    assert read_verdict(setting.format(quoted.format(passed))) is None
    assert read_verdict(setting.format(negated.format(passed))) is None
    assert read_ending(setting.format(quoted.format(done))) is None


@seeded
@given(dressed(VERDICTS, ["NOT PASS", "no pass", "cannot pass", "~~PASS~~", '"PASS"', "PASSABLE", "❌ PASS"]))
def test_only_a_plain_pass_passes(line):
    assert read_verdict(line) is None


@seeded
@given(passes | failures | dones | questions | st.text(), st.sampled_from(["{}", *QUOTED, *NEGATED]))
def test_a_program_has_said_its_last_word_exactly_when_the_engine_can_read_it(line, setting):
    progress = Progress()
    get_runtime("command").parse(setting.format(line), progress)
    assert progress.finished == bool(read_ending(progress.answer) or read_verdict(progress.answer))


@pytest.mark.parametrize(
    ("line", "letter"),
    [("PICK: B", "B"), ("**Pick: Attempt a**", "A"), ("`PICK: C`.", "C"), ("PICK: A or B", None), ("> PICK: A", None)],
)
def test_a_pick_is_one_letter_on_the_last_line(line, letter):
    pick = read_pick(f"Reasons.\n\n{line}")
    assert (pick and (pick.letter, pick.findings)) == (letter and (letter, "Reasons."))
