"""A cluster in good health."""

import shutil
from pathlib import Path

from tests.support.crew import OBEDIENT, PASSING, Crew, gates_of
from tests.support.repos import commit, git, make_repo
from tests.support.waiting import wait_for

LEADER = """
    first_time || { cat a b; exit; }
    echo scaffold > base
    jaw team tasks create crew A --agent ann --desc 'DO: signal a; await b; cat base > a; echo 안녕; echo oops >&2' >&2
    jaw team tasks create crew B --agent bo --desc 'DO: signal b; await a; echo bee > b' >&2
"""


def set_goal(crew, script):
    crew.seat("leader", script, "--task", "Reach the goal.", "--host", "west")
    wait_for(lambda: crew.api("GET", "/tasks/1").is_success)


def test_two_workers_take_a_goal_through_the_gates_and_either_web_process_shows_it(cluster, make_crew):
    crew = make_crew(check="test -f base", approval=True)
    crew.seat("ann", OBEDIENT, "--host", "east")
    crew.seat("bo", OBEDIENT, "--host", "west")
    crew.seat("first", f"test -f a -o -f b && {PASSING}", "--role", "reviewer", "--host", "west")
    crew.seat("final", f"test -f a -a -f b && {PASSING}", "--role", "reviewer", "--gate", "v2", "--host", "east")
    set_goal(crew, LEADER)

    assert crew.settled(1)["reason"] == "approval"
    cluster.other_web.jaw("team", "tasks", "approve", "crew", 1)

    goal = crew.until(1, status="done")
    assert gates_of(goal) == [(gate, "pass") for gate in ("checks", "v1", "v2", "approval", "merge")]
    [run] = crew.runs("ann")
    assert [run["host"], *(each["host"] for each in crew.runs("bo"))] == ["east", "west"]
    for web in (cluster.web, cluster.other_web):
        pages = web.logged_in()
        assert "안녕" in web.api("GET", f"/api/runs/{run['id']}/events").text
        assert web.api("GET", f"/api/runs/{run['id']}/log").text == "안녕\noops\n"
        assert "+bee" in web.api("GET", "/api/teams/crew/tasks/1/diff").json()["patch"]
        assert "scaffold" in pages.get("/teams/crew/tasks/2/changes/diff/?path=a").text
        assert pages.get("/teams/crew/tasks/1/files/download/?path=b").text == "bee\n"
        assert "final" in pages.get("/teams/crew/tasks/1/receipt/").text
        assert all(name in pages.get("/workers/").text for name in cluster.workers)

    delivered = cluster.other_web.api("POST", "/api/teams/crew/tasks/1/deliver", {"push": True}).json()
    cluster.other_web.jaw("team", "merge", "crew")
    assert crew.files("main") == crew.files(delivered["branch"]) == ["README.md", "a", "b", "base"]


def test_a_leader_that_waits_sees_what_its_report_did_on_another_host(crew):
    crew.seat("ann", OBEDIENT, "--host", "east")
    script = "echo plan > plan; jaw dispatch --agent ann --task 'DO: cat plan plan > a' >&2 && cat a"
    set_goal(crew, script)
    assert crew.until(1, status="done")["result"] == "plan\nplan"


def test_a_member_goes_to_the_worker_that_has_its_runtime(cluster, crew):
    crew.team("spawn", "ann", "--runtime", "codex", "--role", "worker")
    crew.team("spawn", "pinned", "--runtime", "codex", "--host", "east")
    first, second = crew.add("", "--agent", "ann"), crew.add("", "--agent", "pinned")
    assert "No worker host has codex" in crew.task(first)["detail"]

    stand_in = cluster.workers["west"].bin / "codex"
    stand_in.write_text("#!/bin/sh\nexit 1\n")
    stand_in.chmod(0o755)
    try:
        assert wait_for(crew.runs)[0]["host"] == "west"
        assert "pinned to the worker east, which lacks codex" in crew.task(second)["detail"]
    finally:
        stand_in.unlink()
    assert "east" in crew.refusal("spawn", "bo", "--host", "north")


def test_a_second_worker_cannot_take_a_name_that_is_in_use(cluster, make_panel):
    twin = make_panel(start=False, env=cluster.env | {"JAW_URL": cluster.web.url})
    assert "another --name" in twin.jaw("worker", "--name", "east", check=False).stderr


def test_output_that_postgresql_cannot_hold_as_text_is_kept_in_the_raw_log(crew):
    crew.seat("ann", r"printf 'a\000b\377\n'")
    assert crew.settled(crew.add())["result"] == "ab\ufffd"
    assert crew.panel.api("GET", f"/api/runs/{crew.runs()[0]['id']}/log").content == b"a\0b\xff\n"


def test_stop_reaches_the_runs_own_host_and_its_files_are_pushed(cluster, crew):
    crew.seat("ann", OBEDIENT, "--host", "west")
    task = crew.add("echo half > half; signal up; await never")
    crew.heard("up")
    cluster.other_web.jaw("run", "stop", crew.runs()[0]["id"])
    assert crew.until(task, reason="stopped", files=["half"])
    assert crew.runs()[0]["status"] == "stopped"


def test_scratch_and_private_teams_need_no_remote(cluster, panel):
    crew = Crew(panel, None)
    crew.seat("ann", OBEDIENT, "--host", "east")
    crew.seat("bo", OBEDIENT, "--host", "west")
    first = crew.add("echo a > a", "--agent", "ann")
    assert crew.settled(crew.add("cat a", "--agent", "bo", "--depends-on", first))["result"] == "a"

    done = cluster.other_web.json("dispatch", "--agent", "ann", "--task", "DO: echo report > report.md")
    assert (done["team"], (Path(done["artifacts"]) / "report.md").read_text()) == ("scratch", "report\n")

    trash = panel.api("DELETE", "/api/teams/crew").json()["trash"]
    assert git(trash, "show", "jaw/crew/integration:a") == "a"


def test_a_dispatch_finds_the_team_of_its_checkouts_remote(panel, crew, tmp_path):
    crew.hire("ann")
    git(tmp_path, "clone", crew.repo, "clone")
    order = ("dispatch", "--agent", "ann", "--task", "DO: true", "--no-wait")
    assert panel.json(*order, cwd=tmp_path / "clone")["team"] == "crew"
    from_afar = panel.api("POST", "/api/dispatch", {"agent": "ann", "task": "DO: true", "origin": f"{crew.repo}.git"})
    assert from_afar.json()["task"]["team"] == "crew"
    assert "--remote" in panel.jaw(*order, cwd=make_repo(tmp_path / "unknown"), check=False).stderr


def test_a_remote_is_checked_before_a_team_depends_on_it(panel, crew, tmp_path):
    def refusal(*args):
        return panel.jaw("team", *args, check=False).stderr

    git(tmp_path, "init", "--bare", "empty")
    assert "whole URL" in refusal("init", "other", "--remote", tmp_path / "missing")
    assert "Push it" in refusal("init", "other", "--remote", tmp_path / "empty")
    assert "Have the set-up copy" in refusal("edit", "crew", "--copy", ".env")
    crew.seat("ann")
    crew.settled(crew.add("echo a > a"))
    assert "lacks the team's work" in refusal("edit", "crew", "--remote", tmp_path / "empty")
    assert "only repository" in refusal("edit", "crew", "--remote", "")


def test_commits_on_no_branch_reach_a_process_that_never_saw_them(cluster, crew):
    crew.seat("ann")
    crew.settled(task := crew.add("echo a > a"))
    commit(crew.repo, {"a": "a\n"}, "Squashed by hand")
    crew.settled(crew.add("echo b > b"))
    git(crew.repo, "reflog", "expire", "--expire=now", "--all")
    git(crew.repo, "gc", "--prune=now")

    reverting = cluster.other_web.json("team", "tasks", "revert", "crew", task)["id"]
    assert crew.until(reverting, status="done")["files"] == ["a"]
    assert crew.files() == ["README.md", "b"]


def test_destroying_a_team_clears_every_worker_and_keeps_unmerged_work(cluster, crew):
    crew.seat("ann", OBEDIENT, "--host", "east")
    crew.seat("bo", OBEDIENT, "--host", "west")
    crew.settled(crew.add("true", "--agent", "ann"))
    task = crew.add("echo half > half; signal up; await never", "--agent", "bo")
    crew.heard("up")
    [team_id] = cluster.sql("SELECT id FROM tasks_app_team WHERE name = 'crew'")

    assert crew.api("DELETE", "").json()["kept_branches"] == [f"jaw/crew/task/{task}"]
    assert crew.read("half", f"jaw/crew/task/{task}") == "half"
    wait_for(lambda: not any(list(worker.home.glob(f"[wm]*/{team_id}")) for worker in cluster.workers.values()))


def test_another_worker_rebuilds_an_integration_branch_that_was_deleted_at_the_remote(crew):
    crew.seat("ann", OBEDIENT, "--host", "east")
    crew.seat("bo", OBEDIENT, "--host", "west")
    crew.settled(crew.add("echo a > a", "--agent", "ann"))
    git(crew.repo, "branch", "-D", crew.integration)

    assert crew.settled(crew.add("cp a b", "--agent", "bo"))["status"] == "done"
    assert crew.files() == ["README.md", "a", "b"]


def test_one_machine_works_from_a_remote_alone_or_from_its_checkout(make_panel, repo, tmp_path):
    remote = shutil.copytree(repo, tmp_path / "remote")
    panel = make_panel()
    for name, checkout, holder, other in (("far", None, remote, repo), ("near", repo, repo, remote)):
        crew = Crew(panel, checkout, name, remote=remote)
        crew.seat(name)
        assert crew.settled(crew.add("echo a > a"))["status"] == "done"
        assert git(holder, "show", f"{crew.integration}:a") == "a"
        assert not git(other, "branch", "--list", crew.integration)
