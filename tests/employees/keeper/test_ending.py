"""Who ends with a run, and who does not."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from employees.keeper import control
from employees.keeper.daemon.wire import Inbox, Order
from employees.keeper.spool import Exit, Spool
from tests.employees.keeper.helpers import follow, python, running, until

# A plain child, an orphan in a session of its own, and a child with no environment that ignores SIGTERM.
LITTER = """
import os, signal, subprocess, sys, time
print(subprocess.Popen(["sleep", "300"]).pid, flush=True)
if os.fork() == 0:
    print(subprocess.Popen(["sleep", "300"], start_new_session=True).pid, flush=True)
    os._exit(0)
os.wait()
ignore = lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(subprocess.Popen(["/bin/sleep", "300"], env={}, preexec_fn=ignore).pid, flush=True)
"""

PANEL = """
import sys, time
from pathlib import Path
from employees.keeper.control import Keeper
from employees.keeper.job import Job
from employees.keeper.spool import Spool

folder = Path(sys.argv[1])
working, waiting = Keeper.spawn(Spool(folder / "working")), Keeper.spawn(Spool(folder / "waiting"))
working.begin(Job(["sh", "-c", "cat cue"], folder, {}, "", folder.name, 60, 60, 1000, None))
print(working.pid, working.started, flush=True)
time.sleep(300)
"""


def test_nothing_outlives_a_normal_exit(start, bystander):
    run = start(python(LITTER))
    assert run.wait() == Exit(0, None, "exited", "")
    assert [running(int(pid)) for pid in run.lines(3)] == [False] * 3
    assert running(bystander.pid)


def test_nothing_outlives_a_stop(start, bystander):
    run = start(python(LITTER + "time.sleep(300)"))
    pids = run.lines(3)
    run.stop()
    record = run.wait()
    assert (record.cause, record.signal) == ("stopped", signal.SIGTERM)
    assert [running(int(pid)) for pid in pids] == [False] * 3
    assert running(bystander.pid)


def test_a_sweep_clears_up_after_a_killed_keeper(start):
    run, other = start(python(LITTER + "time.sleep(300)")), start("echo $$; exec sleep 300")
    pids = run.lines(3)
    os.kill(run.keeper.pid, signal.SIGKILL)
    until(lambda: not control.is_alive(run.keeper.pid, run.keeper.started, run.spool))
    control.sweep(run.job.mark)
    assert run.spool.exit_record() is None
    assert [running(int(pid)) for pid in pids] == [False] * 3
    assert running(int(other.lines(1)[0]))


def test_a_stopped_command_may_say_goodbye(start):
    run = start("trap 'echo bye; exit 7' TERM; sleep 300 & echo up; wait")
    run.lines(1)
    run.stop()
    record = run.wait()
    assert (record.cause, record.code, run.output) == ("stopped", 7, "up\nbye\n")


def test_a_signal_to_the_commands_group_spares_the_keeper(start):
    assert start("kill -9 0").wait() == Exit(None, signal.SIGKILL, "exited", "")


def test_a_stop_that_beats_the_interpreters_start(start, tmp_path):
    run = start("touch ran", begin=False)
    run.stop()
    assert run.wait().cause == "stopped"
    run.keeper.begin(run.job)
    assert not (tmp_path / "ran").exists()


def test_an_abandoned_keeper_says_so_and_leaves_no_zombie(start):
    run = start("true", begin=False)
    run.keeper.abandon()
    assert run.wait().cause == "never_started"
    until(lambda: not psutil.pid_exists(run.keeper.pid))


def test_half_an_order_is_not_an_order():
    data, inbox = Order(argv=["true"]).encode(), Inbox()
    assert [inbox.feed(bytes([byte])) for byte in data[:-1]] == [None] * (len(data) - 1)
    assert inbox.feed(data[-1:]).argv == ["true"]


def test_a_reused_pid_is_left_alone(start, bystander):
    run = start("sleep 300")
    assert control.is_alive(run.keeper.pid, run.keeper.started, run.spool)
    earlier = run.keeper.started - 1000
    assert not control.is_alive(bystander.pid, earlier, run.spool)
    control.stop(bystander.pid, earlier, run.spool)
    run.stop()
    run.wait()
    assert bystander.poll() is None


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGHUP])
def test_keepers_outlive_the_panel(tmp_path, number):
    os.mkfifo(tmp_path / "cue")
    with subprocess.Popen(
        [sys.executable, "-c", PANEL, tmp_path],
        cwd=control.IMPORT_ROOT,
        env={},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(one, signal.SIG_DFL) for one in (signal.SIGINT, signal.SIGHUP)],
    ) as panel:
        pid, started = panel.stdout.readline().split()
        os.killpg(panel.pid, number)
    working, waiting = Spool(tmp_path / "working"), Spool(tmp_path / "waiting")
    assert follow(waiting, waiting.exit_record).cause == "never_started"
    assert control.is_alive(int(pid), float(started), working)
    (tmp_path / "cue").write_text("finished")
    assert follow(working, working.exit_record) == Exit(0, None, "exited", "")
    assert working.stdout.read_text() == "finished"
    until(lambda: not control.is_alive(int(pid), float(started), working))


def test_a_keeper_whose_start_time_has_moved_is_known_by_its_lock(start, bystander, monkeypatch):
    """As on macOS after a correction of the clock."""
    monkeypatch.setattr(control, "STEADY_START_TIMES", False)
    run = start("echo up; sleep 300")
    run.lines(1)
    moved = run.keeper.started - 1000
    assert control.is_alive(run.keeper.pid, moved, run.spool)

    control.stop(run.keeper.pid, moved, run.spool)

    assert run.wait().cause == "stopped"
    until(lambda: not control.is_alive(bystander.pid, moved, run.spool))  # as if it had been given the same pid


def test_a_changing_file_breaks_the_silence_until_it_rests(start, tmp_path):
    script = "for _ in $(seq 15); do touch pulse; sleep 0.1; done; touch worked; sleep 300"

    assert start(script, silence_limit=1, pulse=(tmp_path / "pulse",)).wait().cause == "silence"
    assert (tmp_path / "worked").exists()
