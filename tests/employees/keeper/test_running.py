"""A command's input, output, limits and exit record."""

import os
import select
import signal
import sys

import psutil
import pytest

from employees.keeper.daemon import awake
from employees.keeper.spool import Exit, Spool, quiet_bell
from tests.employees.keeper.helpers import python, until


def test_output_and_exit_code(start, tmp_path):
    run = start("pwd; echo 경고 >&2; exit 3")
    assert run.wait() == Exit(3, None, "exited", "")
    assert (run.output, run.errors) == (f"{tmp_path}\n", "경고\n")


def test_death_by_signal(start):
    assert start("kill -9 $$").wait() == Exit(None, signal.SIGKILL, "exited", "")


def test_merged_streams_keep_their_order(start):
    run = start("echo 1; echo 2 >&2; echo 3", merge_stderr=True)
    run.wait()
    assert (run.output, run.errors) == ("1\n2\n3\n", "")


def test_the_command_gets_exactly_its_environment(start):
    run = start(["/usr/bin/env"], env={"인사": "안녕"}, mark="abc")
    run.wait()
    assert run.output.splitlines() == ["인사=안녕", "JAW_RUN_MARK=abc"]


def test_neither_environment_nor_prompt_reaches_the_disk_or_the_keepers_own(start, monkeypatch):
    monkeypatch.setenv("JAW_BOSS_TOKEN", "hunter2")
    run = start("echo up; sleep 300", env={"PATH": os.defpath, "JAW_TOKEN": "hunter2"}, stdin="hunter2")
    run.lines(1)
    keeper = psutil.Process(run.keeper.pid)
    stored = [file.read_text() for file in run.spool.folder.iterdir() if file.is_file()]
    assert "hunter2" not in str([stored, keeper.environ(), keeper.cmdline()])


def test_a_large_prompt_passes_through_a_small_keeper(start):
    prompt = "가나다\n" * 200_000
    run = start("cat; sleep 300", stdin=prompt)
    until(lambda: run.spool.stdout.stat().st_size == 2_000_000)
    assert run.output == prompt
    assert psutil.Process(run.keeper.pid).memory_info().rss < 15 * 2**20


def test_a_command_may_ignore_its_prompt(start):
    assert start("true", stdin="x" * 2_000_000).wait() == Exit(0, None, "exited", "")


def test_the_command_inherits_no_signal_settings(start):
    run = start("yes | head -n 1")
    run.wait()
    assert (run.output, run.errors) == ("y\n", "")  # with SIGPIPE ignored, `yes` would complain


def test_the_keeper_holds_none_of_the_panels_descriptors(start):
    reader, writer = os.pipe()
    os.set_inheritable(writer, True)
    start("echo up; sleep 300").lines(1)
    os.close(writer)
    assert select.select([reader], [], [], 0)[0]
    os.close(reader)


def test_a_missing_program(start):
    record = start(["no-such-cli"]).wait()
    assert (record.cause, record.code) == ("missing_binary", None)
    assert "no-such-cli" in record.detail


@pytest.mark.parametrize(
    ("content", "mode", "reason"), [("#!/no/such/node\n", 0o755, "interpreter"), ("true\n", 0o644, "Permission denied")]
)
def test_a_program_that_cannot_start(start, tmp_path, content, mode, reason):
    (tmp_path / "cli").write_text(content)
    (tmp_path / "cli").chmod(mode)
    record = start(["./cli"]).wait()
    assert record.cause == "launch_failed"
    assert reason in record.detail


@pytest.mark.parametrize("argv", [["echo", "a\0b"], ["echo", "x" * 3_000_000], []])
def test_impossible_arguments(start, argv):
    assert start(argv).wait().cause == "launch_failed"


def test_a_missing_working_directory(start, tmp_path):
    record = start("true", cwd=tmp_path / "gone").wait()
    assert record.cause == "launch_failed"
    assert "gone" in record.detail


def test_time_limit(start):
    assert start("while :; do echo .; sleep 0.05; done", time_limit=0.3).wait().cause == "timeout"


def test_silence_limit_also_when_the_streams_are_closed(start):
    assert start("exec >&- 2>&-; sleep 300", silence_limit=0.3).wait().cause == "silence"


def test_output_on_either_stream_breaks_the_silence(start):
    run = start("while :; do echo . >&2; sleep 0.02; done", silence_limit=1.5, time_limit=1.7)
    assert run.wait().cause == "timeout"


def test_zero_is_no_limit(start):
    assert start("echo hi", time_limit=0, silence_limit=0, log_limit=0).wait() == Exit(0, None, "exited", "")


@pytest.mark.parametrize(
    ("command", "cause"),
    [("yes", "log_limit"), ("yes | head -c 1001", "log_limit"), ("yes | head -c 1000", "exited")],
)
def test_log_limit(start, command, cause):
    run = start(command, log_limit=1000)
    assert run.wait().cause == cause
    assert len(run.output) == 1000


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_lost_output_is_not_a_success(start, tmp_path):
    spool = Spool(tmp_path)
    spool.stdout.symlink_to("/dev/full")
    assert start("echo done", spool=spool).wait().cause == "disk_full"


def test_the_bell_is_silent_until_there_is_news(start, tmp_path):
    os.mkfifo(tmp_path / "cue")
    run = start("read line < cue; echo $line; sleep 300")
    bell = run.spool.open_bell()
    quiet_bell(bell)
    assert not select.select([bell], [], [], 0)[0]
    (tmp_path / "cue").write_text("news\n")
    assert select.select([bell], [], [], 45)[0]
    assert run.output == "news\n"
    os.close(bell)


def test_an_unheard_bell_holds_nothing_up(start):
    run = start(python("print('x' * 1_000_000)"), begin=False)
    bell = run.spool.open_bell()
    os.write(bell, b"." * 1_000_000)
    run.keeper.begin(run.job)
    assert until(run.spool.exit_record).code == 0
    os.close(bell)


def test_a_blank_record_is_no_record(tmp_path):
    (tmp_path / "exit").write_text(" " * 4096)
    assert Spool(tmp_path).exit_record() is None


def test_the_inhibitor_lasts_as_long_as_the_keeper_holds_it(tmp_path):
    stand_in = tmp_path / "inhibit"
    stand_in.write_text(f'#!/bin/sh\necho $$ > {tmp_path}/pid\nexec "$@"\n')
    stand_in.chmod(0o755)
    hold = awake.keep_awake(["inhibit"], str(tmp_path))
    pid = int(until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
    assert os.waitpid(pid, os.WNOHANG) == (0, 0)
    os.close(hold)
    assert os.waitpid(pid, 0) == (pid, 0)
    assert awake.keep_awake(["absent"], str(tmp_path)) is None
