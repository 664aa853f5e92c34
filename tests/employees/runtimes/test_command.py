import shlex
import sys
import time

import pytest

from employees.runtimes.base import Kind
from employees.runtimes.events import ANSWER_CHARACTERS
from jaw_web.errors import Invalid
from tests.employees.runtimes.bench import Bench


@pytest.fixture
def run(tmp_path):
    def run(code, **options):
        command = shlex.join([sys.executable, "-uc", f"import sys, time\n{code}"])
        return Bench(tmp_path, "command", command).run("할 일", confined=False, **options)

    return run


def test_the_prompt_goes_in_and_the_output_is_the_answer(run):
    outcome = run("print(sys.stdin.read().upper())")

    assert (outcome.progress.answer, outcome.progress.trouble) == ("BE BRIEF.\n\n할 일", "")


def test_usage_lines_add_up_and_are_no_part_of_the_answer(run):
    line = 'JAW_USAGE: {"input_tokens": 1000, "output_tokens": 7, "cost_usd": 0.25}'

    outcome = run(f"print('a', {line!r}, 'JAW_USAGE: is how', {line!r}, sep='\\n')")

    progress = outcome.progress
    assert (progress.input_tokens, progress.output_tokens, progress.cost_usd) == (2000, 14, 0.5)
    assert progress.answer == "a\nJAW_USAGE: is how"
    assert outcome.texts(Kind.USAGE)[-1] == "2,000 tokens in, 14 out, $0.5000"


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_usage_limit_with_a_failing_exit_is_a_quota(run, stream):
    wording = "You've hit your usage limit. Try again in 2 hours."

    progress = run(f"print('working'); print({wording!r}, file=sys.{stream}); sys.exit(1)").progress

    assert (progress.trouble, progress.error) == ("quota", wording)
    assert progress.resets_at == pytest.approx(time.time() + 7200, abs=60)


def test_the_same_words_with_a_clean_exit_are_only_words(run):
    assert run("print('Fixed: usage limit reached')").progress.trouble == ""


def test_a_failing_exit_outweighs_the_marker(run):
    progress = run("print('TASK_DONE: no'); sys.exit('it broke')").progress

    assert (progress.trouble, progress.error) == ("other", "The program exited with status 1: it broke")


def test_a_program_that_hangs_after_its_marker_keeps_its_answer(run):
    outcome = run("print('TASK_DONE: yes'); time.sleep(60)", stop_when=lambda so_far: so_far.progress.finished)

    assert (outcome.progress.answer, outcome.progress.trouble) == ("TASK_DONE: yes", "")


def test_a_flood_makes_few_events_and_keeps_its_end(run):
    outcome = run("sys.stdout.write(''.join(f'line {n}\\n' for n in range(200_000)))")

    assert "\n".join(outcome.texts(Kind.TEXT)).splitlines() == [f"line {n}" for n in range(200_000)]
    assert len(outcome.events) < 1000
    assert outcome.progress.answer.endswith("line 199999")
    assert len(outcome.progress.answer) <= ANSWER_CHARACTERS


@pytest.mark.parametrize("command", ["", "echo 'unclosed"])
def test_a_command_that_cannot_be_read_is_refused(tmp_path, command):
    bench = Bench(tmp_path, "command", command)

    with pytest.raises(Invalid, match="command"):
        bench.runtime.launch(bench.request())
