"""Nothing is lost and nothing stalls, whatever is killed."""

import signal
import sqlite3
import subprocess
from contextlib import closing, suppress

import psutil
import pytest

from tests.support.crew import Crew
from tests.support.panel import DATABASE, is_alive
from tests.support.programs import need
from tests.support.waiting import wait_for

ORPHANS = """
    sleep 601 & echo $! >> "$SIGNALS/pids"
    setsid sh -c 'echo $$ >> "$0/pids"; exec sleep 601' "$SIGNALS" &
    sh -c 'trap "" TERM; echo $$ >> "$0/pids"; while :; do sleep 601; done' "$SIGNALS" &
    until [ "$(wc -l < "$SIGNALS/pids")" = 3 ]; do sleep 0.02; done
    signal up; await go
"""


def transcript(panel, run_id):
    return panel.jaw("run", "logs", run_id).stdout


def keepers(panel):
    found = []
    for each in panel.offspring():
        with suppress(psutil.Error):  # it has just ended
            found += [each] * ("employees.keeper" in " ".join(each.cmdline()))
    return found


def orphans(crew):
    return [psutil.Process(int(pid)) for pid in (crew.signals / "pids").read_text().split()]


@pytest.mark.parametrize("ends_while_down", [True, False])
def test_a_killed_panel_picks_up_its_run_and_the_waiting_dispatch_gets_the_result(crew, panel, ends_while_down):
    crew.hire("ann", "seq -f line-%g 1 50; signal up; await go; seq -f line-%g 51 99; echo x > x; echo TASK_DONE: all")
    waiting = panel.popen("dispatch", "--agent", "ann", "--task", "Count", cwd=crew.repo)
    crew.heard("up")
    wait_for(lambda: "line-50" in transcript(panel, 1))

    panel.kill()
    if ends_while_down:
        crew.signal("go")
        wait_for(lambda: not keepers(panel))
    panel.start()
    crew.signal("go")

    assert "line-99" in waiting.communicate(timeout=60)[0]
    assert waiting.returncode == 0
    assert [word for word in transcript(panel, 1).split() if word.startswith("line-")] == [
        f"line-{number}" for number in range(1, 100)
    ]
    assert len(list(crew.signals.glob("prompt-*"))) == 1
    assert crew.read("x") == "x"


def test_after_a_reboot_the_task_goes_on_from_its_uncommitted_files(crew, panel):
    crew.seat("ann")
    task = crew.add(
        "if first_time; then echo new > new; echo edit > README.md; signal up; await never; fi; cat new README.md"
    )
    crew.heard("up")

    panel.stop()
    panel.start()

    task = crew.settled(task)
    assert (task["status"], task["result"]) == ("done", "new\nedit")
    assert "cut short" in crew.prompts("ann")[1]


def test_what_a_killed_keeper_leaves_is_ended_before_the_task_runs_again(crew, panel):
    survivors = 'for pid in $(cat "$SIGNALS/pids"); do grep -s "State:.[^Z]" /proc/$pid/status; done'
    crew.seat("ann", f"if first_time; then {ORPHANS} fi; {survivors}; true")
    task = crew.add()
    crew.heard("up")
    left = orphans(crew)

    keepers(panel)[0].kill()

    task = crew.settled(task)
    assert (task["status"], task["result"], len(task["runs"])) == ("done", "", 2)
    assert not any(map(is_alive, left))


@pytest.mark.parametrize("stopped", [True, False])
def test_no_descendant_outlives_its_run_and_a_bystander_does(crew, panel, stopped):
    crew.seat("ann", ORPHANS)
    with subprocess.Popen(["sleep", "601"]) as bystander:
        try:
            task = crew.add()
            crew.heard("up")
            left = orphans(crew)
            panel.jaw("run", "stop", 1) if stopped else crew.signal("go")
            crew.settled(task)
            assert not any(map(is_alive, left))
            assert bystander.poll() is None
        finally:
            bystander.kill()


@pytest.mark.parametrize(
    ("flags", "reason"), [((), "stopped"), (("--timeout", 2), "timeout"), (("--silence", 2), "timeout")]
)
def test_a_run_that_is_ended_frees_its_member_keeps_its_files_and_can_be_retried(crew, panel, flags, reason):
    crew.seat("ann", hire=flags)
    task = crew.add("if first_time; then echo kept > kept; signal up; await never; fi; cat kept")
    crew.heard("up")
    if not flags:
        panel.jaw("run", "stop", 1)

    ended = crew.settled(task)
    assert (ended["status"], ended["reason"], crew.read("kept", ended["branch"])) == ("failed", reason, "kept")
    assert crew.settled(crew.add())["status"] == "done"
    crew.team("tasks retry", task)
    assert crew.settled(task)["result"] == "kept"


def test_an_agent_that_keeps_being_killed_is_given_up_on(crew):
    crew.seat("ann")
    task = crew.settled(crew.add("kill -9 $$"))
    assert (task["status"], len(task["runs"])) == ("failed", 6)


def test_a_missing_program_is_named_and_retry_works_once_it_is_there(crew, panel):
    panel.jaw("employee", "add", "ann", "--runtime", "command", "--command", "late-agent")
    failed = panel.json("dispatch", "--agent", "ann", "--task", "Go", cwd=crew.repo, check=False)
    assert failed["reason"] == "runtime_missing"
    assert "late-agent" in failed["detail"]

    (panel.bin / "late-agent").write_text("#!/bin/sh\necho here\n")
    (panel.bin / "late-agent").chmod(0o755)
    crew.team("tasks retry", failed["id"])
    assert crew.settled(failed["id"])["result"] == "here"


def test_an_agent_that_hangs_after_its_result_keeps_it(crew):
    crew.seat("ann")
    task = crew.settled(crew.add("echo x > x; echo TASK_DONE: wrote x; await never"))
    assert (task["status"], task["result"], crew.read("x")) == ("done", "wrote x", "x")


def test_shutdown_keeps_the_work_and_destroy_keeps_the_only_copy(crew):
    crew.seat("ann")
    task = crew.add("echo half > half; signal up; await never")
    crew.heard("up")

    crew.team("lifecycle shutdown")
    held = crew.task(task)
    assert (held["status"], crew.read("half", held["branch"])) == ("pending", "half")

    assert crew.team("lifecycle destroy")["kept_branches"] == [held["branch"]]
    assert crew.read("half", held["branch"]) == "half"
    assert not any((crew.panel.home / "work").iterdir())


def test_ctrl_c_says_what_still_runs(crew, panel):
    crew.seat("ann")
    crew.add("signal up; await never")
    crew.heard("up")
    panel.kill(signal.SIGINT)
    assert "run 1: ann on #1" in panel.log
    assert "jaw run stop" in panel.log
    assert keepers(panel)


def test_a_flood_of_output_causes_no_error_and_stop_still_works(make_panel, repo):
    crew = Crew(make_panel(env={"JAW_MAX_RUNS": 10}), repo)
    for number in range(10):
        crew.seat(f"loud-{number}")
    loud = [crew.add(f"signal up-{number}; while :; do seq 100; sleep 0.1; done") for number in range(10)]
    for number in range(10):
        crew.heard(f"up-{number}")

    for _ in range(30):
        card = crew.api("POST", "/tasks", {"title": "Moving", "backlog": True}).raise_for_status().json()["id"]
        crew.api("POST", f"/tasks/{card}/cancel", {}).raise_for_status()
    for run in crew.runs():
        crew.panel.jaw("run", "stop", run["id"])

    assert {crew.settled(task)["reason"] for task in loud} == {"stopped"}
    assert crew.panel.log.strip() == ""


def test_a_full_disk_gives_a_clear_reason_no_false_done_and_recovery(make_panel, repo, tmp_path):
    small = tmp_path / "small"
    small.mkdir()
    if subprocess.run([need("mount"), "-t", "tmpfs", "-o", "size=24m", "tmpfs", small], check=False).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    panel = make_panel(env={"JAW_HOME": small / "data"})
    try:
        crew = Crew(panel, repo)
        crew.seat("ann")
        task = crew.add("signal up; await go; seq 200000; echo whole > result")
        crew.heard("up")
        subprocess.run(["cp", "/dev/zero", small / "ballast"], capture_output=True, check=False)
        crew.signal("go")
        wait_for(lambda: not keepers(panel))

        refused = wait_for(
            lambda: (said := crew.api("POST", "/tasks", {"title": "x" * 400, "backlog": True})).is_error and said
        )
        assert (refused.status_code, "disk" in refused.text) == (507, True)
        assert crew.task(task)["status"] != "done"

        (small / "ballast").unlink()
        assert crew.settled(task)["status"] == "done"
        assert crew.read("result") == "whole"
    finally:
        panel.stop()
        subprocess.run(["umount", "--lazy", small], check=True)


def run_sql(panel, statement):
    with closing(sqlite3.connect(panel.home / DATABASE, timeout=30)) as database, database:
        database.execute(statement)


def test_a_turn_that_keeps_raising_blocks_its_task_with_the_error_and_keeps_its_files(crew, panel):
    crew.seat("ann")
    task = crew.add("first_time && { echo kept > kept.txt; signal up; await go; }; true")
    crew.heard("up")
    fault = "WHEN NEW.status = 'review' BEGIN SELECT RAISE(ABORT, 'a planted fault'); END"
    run_sql(panel, f"CREATE TRIGGER fault BEFORE UPDATE ON tasks_app_task {fault}")
    crew.signal("go")

    blocked = crew.until(task, status="blocked", reason="error", needs_owner=True)

    assert "IntegrityError: a planted fault" in blocked["detail"]
    run_sql(panel, "DROP TRIGGER fault")
    crew.team("tasks retry", task)
    assert crew.wait()
    assert crew.read("kept.txt") == "kept"
