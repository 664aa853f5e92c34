"""Nothing is lost or done twice when a part of the cluster dies in the middle of a run."""

import signal

import pytest

from tests.cluster.cluster import LOST_SECONDS
from tests.support.crew import OBEDIENT
from tests.support.repos import git
from tests.support.waiting import wait_for


def landed(crew):
    return int(git(crew.repo, "rev-list", "--count", f"main..{crew.integration}"))


def end_the_run(crew):
    crew.signal("go")
    crew.heard("over")


def assert_done_once(crew, task):
    assert crew.until(task, status="done")["result"] == "before\nafter"
    [run] = crew.runs()
    assert crew.panel.api("GET", f"/api/runs/{run['id']}/log").text == "before\nafter\n"
    assert (crew.read("n"), landed(crew)) == ("once", 1)


@pytest.fixture
def running(crew):
    """A task in the middle of its run, on the worker east."""
    crew.seat("ann", OBEDIENT, "--host", "east")
    task = crew.add("echo before; echo once >> n; signal up; await go; echo after; signal over")
    crew.heard("up")
    return task


def test_a_restarted_worker_picks_up_the_run_that_ended_meanwhile(cluster, crew, running):
    with cluster.nobody_given_up_on("east"):
        cluster.workers["east"].kill()
        end_the_run(crew)
        cluster.start()
    assert_done_once(crew, running)


def test_a_worker_that_died_with_its_keepers_goes_on_from_the_files(cluster, crew, running):
    with cluster.nobody_given_up_on("east"):
        cluster.unplug("east")
        crew.signal("go")
        cluster.start()
    crew.until(running, status="done")
    assert [run["trouble"] for run in crew.runs()] == ["interrupted", None]
    assert (crew.read("n"), landed(crew)) == ("once\nonce", 1)


def test_a_run_ends_while_redis_is_down(cluster, crew, running):
    cluster.redis.kill()
    end_the_run(crew)
    wait_for(lambda: crew.runs()[0]["status"] == "finished")
    cluster.start()
    assert_done_once(crew, running)


def test_a_long_outage_of_postgresql_makes_no_worker_look_lost(cluster, crew, running):
    cluster.postgres.kill()
    end_the_run(crew)
    # Its heartbeat monitor complains once a second.
    wait_for(lambda: cluster.other_web.log.count("could not use the database") > LOST_SECONDS + 1)
    cluster.start()
    assert_done_once(crew, running)
    assert not any("is lost" in panel.log for panel in cluster.processes)


def test_a_remote_that_is_away_is_waited_for(crew, running):
    away = crew.repo.rename(crew.repo.with_name("away"))
    crew.seat("bo", OBEDIENT, "--host", "west")
    starting = crew.add("true", "--agent", "bo")
    end_the_run(crew)
    for task in (running, starting):
        assert "remote cannot be reached" in crew.until(task, status="in_progress", reason="retry")["detail"]

    away.rename(crew.repo)
    assert crew.wait()
    assert (len(crew.runs()), crew.read("n"), landed(crew)) == (2, "once", 1)


def test_a_lost_workers_task_goes_on_elsewhere_and_it_cannot_complete_or_push_when_it_is_back(cluster, crew):
    script = """
        if first_time asked; then echo pushed > first; echo TASK_BLOCKED: Go on?
        elif first_time stray; then
            echo stale > second; signal up; await taken
            jaw team tasks complete crew 1 --result stale || signal refused
            await never
        else cat first > second; signal elsewhere; await go; echo fresh; fi
    """
    crew.seat("ann", script)
    crew.settled(task := crew.add())
    home = crew.runs()[0]["host"]
    crew.team("tasks reply", task, "Yes")
    crew.heard("up")
    crew.seat("pinned", OBEDIENT, "--host", home)
    worker = cluster.workers[home]

    worker.process.send_signal(signal.SIGSTOP)
    waiting = crew.add("true", "--agent", "pinned")
    crew.heard("elsewhere")
    assert f"pinned to the worker {home}, which is lost" in crew.task(waiting)["detail"]
    crew.signal("taken")
    crew.heard("refused")

    cluster.start()
    crew.until(waiting, status="done")
    wait_for(lambda: [each.pid for each in worker.offspring()] == [worker.process.pid])
    assert crew.files(f"jaw/crew/task/{task}") == ["README.md", "first"]
    crew.signal("go")
    assert crew.until(task, status="done")["result"] == "fresh"
    assert (crew.read("second"), landed(crew)) == ("pushed", 1)
    runs = [(run["host"] == home, run["trouble"]) for run in crew.runs("ann")]
    assert runs == [(True, None), (True, "interrupted"), (False, None)]
    [rescued] = git(crew.repo, "branch", "--list", "jaw/crew/rescued/*").split()
    assert crew.read("second", rescued) == "stale"


def test_a_worker_that_freezes_as_its_merge_lands_does_not_have_it_land_twice(cluster, crew):
    hook = crew.repo / ".git/hooks/post-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(
        f"""#!/bin/sh
        read old new ref
        case "$ref $old" in */integration\\ 0000000*) ;; */integration*)
            touch {crew.signals}/landed; until [ -e {crew.signals}/go ]; do sleep 0.02; done
        esac"""
    )
    hook.chmod(0o755)
    crew.seat("ann", OBEDIENT, "--host", "west")
    task = crew.add("echo a > a")
    crew.heard("landed")
    cluster.workers["east"].process.send_signal(signal.SIGSTOP)  # the first by name runs the queue, and has its lock
    crew.signal("go")

    assert "Landed on" in crew.until(task, status="done")["gates"][-1]["text"]
    cluster.start()
    assert crew.settled(crew.add("echo b > b"))["status"] == "done"
    assert (landed(crew), len(crew.runs()), len(crew.task(task)["gates"])) == (2, 2, 1)
