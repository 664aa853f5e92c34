"""The merge queue, and the user's own branches."""

import pytest

from tests.support.crew import OBEDIENT, PASSING, gates_of
from tests.support.repos import commit, git
from tests.support.waiting import wait_for

NO_MARKERS = "! grep -rq '^<<<<<<<' --exclude-dir=.git ."
RESOLVE = "sed -i '/^[<=>]\\{7\\}/d' shared.txt"


def test_twenty_tasks_from_five_workers_land_and_every_commit_passes_the_checks(make_crew):
    crew = make_crew(check=f'{NO_MARKERS} && test -z "$(sort shared.txt | uniq -d)"')
    start = commit(crew.repo, {"shared.txt": "start\n"})
    for number in range(20):
        contended = f"grep -qx {number} shared.txt || echo {number} >> shared.txt; {RESOLVE}"
        crew.add(f"await go; {contended if number % 3 == 0 else f'echo {number} > own-{number}'}")
    for name in "abcde":
        crew.seat(name)
    crew.signal("go")

    assert crew.wait()
    landed = git(crew.repo, "rev-list", "--first-parent", f"{start}..{crew.integration}").split()
    assert len(landed) == 20
    for each in landed:
        lines = crew.read("shared.txt", each).splitlines()
        assert len(set(lines)) == len(lines) and all(line.isalnum() for line in lines)
    assert sorted(crew.read("shared.txt").split()) == sorted(["start", *map(str, range(0, 20, 3))])
    assert any(("merge", "fail") in gates_of(crew.task(task)) for task in range(1, 21))


def test_two_changes_that_pass_alone_but_not_together_do_not_both_land(make_crew):
    crew = make_crew(check="! (test -f a && test -f b)", max_rounds=1)
    tasks = [crew.add("signal a; await b; touch a"), crew.add("signal b; await a; touch b")]
    crew.seat("ann")
    crew.seat("bo")

    assert not crew.wait()
    loser = next(task for task in map(crew.task, tasks) if task["status"] == "failed")
    assert gates_of(loser) in ([("checks", "fail")], [("checks", "pass"), ("merge", "fail")])
    assert len({"a", "b"} & set(crew.files())) == 1


def test_conflict_markers_that_are_left_in_fail_the_merge(make_crew):
    crew = make_crew(max_rounds=1)
    tasks = [
        crew.add("first_time && { signal a; await b; echo a > README.md; }; true"),
        crew.add("first_time && { signal b; await a; echo b > README.md; }; true"),
    ]
    crew.seat("ann")
    crew.seat("bo")

    assert not crew.wait()
    loser = next(task for task in map(crew.task, tasks) if task["status"] == "failed")
    assert "Conflict markers are left in: README.md" in loser["gates"][-1]["text"]
    assert "- README.md" in crew.prompts(loser["agent"])[-1]
    assert crew.read("README.md") in "ab"


def test_removing_the_author_or_shutting_down_does_not_lose_a_task_at_its_gates(make_crew, panel):
    crew = make_crew()
    crew.team("edit", "--check", f"touch {crew.signals}/checking; until [ -e {crew.signals}/go ]; do sleep 0.02; done")
    crew.seat("ann")
    task = crew.add("echo x > x")
    crew.heard("checking")

    crew.team("remove", "ann")
    crew.team("lifecycle shutdown")
    held = crew.settled(task)
    assert (held["status"], crew.files(), crew.read("x", held["branch"])) == ("review", ["README.md"], "x")

    crew.signal("go")
    crew.team("resume")
    assert crew.wait()
    assert crew.read("x") == "x"


def test_a_merge_keeps_the_users_edits_and_waits_while_they_overlap(crew):
    commit(crew.repo, {"staged.txt": "1\n", "unstaged.txt": "1\n"})
    crew.seat("ann")
    crew.settled(crew.add("echo theirs > README.md"))
    edits = {"staged.txt": "2\r\n", "unstaged.txt": "3", "untracked.txt": "4\n", "README.md": "mine\n"}
    for name, text in edits.items():
        (crew.repo / name).write_bytes(text.encode())
    git(crew.repo, "add", "staged.txt")

    assert "README.md" in crew.refusal("merge")
    assert {name: (crew.repo / name).read_bytes().decode() for name in edits} == edits

    git(crew.repo, "checkout", "README.md")
    wait_for(lambda: (crew.repo / "README.md").exists() and crew.read("README.md", "main") == "theirs")
    assert {name: (crew.repo / name).read_bytes().decode() for name in edits} == edits | {"README.md": "theirs\n"}
    assert git(crew.repo, "diff", "--cached", "--name-only") == "staged.txt"
    assert git(crew.repo, "log", "-1", "--format=%an", "main") == "Test"


def test_auto_merge_moves_the_target_after_each_task(make_crew):
    crew = make_crew(auto_merge=True)
    crew.seat("ann")
    crew.settled(crew.add("echo x > x"))
    wait_for((crew.repo / "x").exists)


def test_deliver_makes_a_clean_branch_and_a_pull_request_with_the_receipt(make_crew, panel, tmp_path):
    crew = make_crew(check="true")
    git(tmp_path, "init", "--bare", "origin.git")
    git(crew.repo, "remote", "add", "origin", tmp_path / "origin.git")
    gh = panel.bin / "gh"
    gh.unlink(missing_ok=True)
    gh.write_text(f'#!/bin/sh\n{{ echo "$@"; cat; }} > {tmp_path}/asked\necho https://example.com/pull/1\n')
    gh.chmod(0o755)
    crew.seat("ann")
    crew.settled(crew.add("echo a > a"))
    second = crew.settled(crew.add("echo b > b", title="Add b"))

    delivered = crew.team("deliver", second["id"], "--branch", "add-b", "--pr")

    assert delivered["url"] == "https://example.com/pull/1"
    assert git(tmp_path / "origin.git", "ls-tree", "--name-only", "add-b").split() == ["README.md", "b"]
    assert git(crew.repo, "rev-parse", "add-b^") == git(crew.repo, "rev-parse", "main")
    assert "| Checks | passed |" in (tmp_path / "asked").read_text()


def test_revert_takes_one_task_back_and_keeps_the_later_ones(make_crew):
    crew = make_crew(check="true")
    crew.seat("ann")
    first = crew.settled(crew.add("echo a > a"))
    crew.settled(crew.add("echo b > b"))

    crew.team("tasks revert", first["id"])

    assert crew.wait()
    assert crew.files() == ["README.md", "b"]
    assert "already" in crew.refusal("tasks revert", first["id"])


def test_a_conflict_with_an_amended_target_is_resolved_once_and_the_old_commit_stays_gone(crew):
    old = commit(crew.repo, {"f": "one\n"})
    crew.seat("ann", f'if grep -q "^<<<<<<<" f; then echo both > f; else {OBEDIENT}; fi')
    crew.settled(crew.add("echo team > f"))
    (crew.repo / "f").write_text("user\n")
    git(crew.repo, "commit", "--all", "--amend", "--message", "Amended")

    crew.add("echo x > x")

    assert crew.wait()
    assert [task["kind"] for task in crew.team("tasks list")] == ["task", "task", "sync"]
    assert (crew.read("f"), crew.read("x")) == ("both", "x")
    assert old not in git(crew.repo, "rev-list", crew.integration)


@pytest.mark.parametrize("reworked", [False, True])
def test_what_the_user_drops_under_a_waiting_task_does_not_land_with_it(make_crew, reworked):
    crew = make_crew(approval=True)
    commit(crew.repo, {"secret": "key\n"})
    crew.seat("ann")
    task = crew.settled(crew.add("echo x > x"))["id"]
    git(crew.repo, "reset", "--hard", "HEAD~1")
    if reworked:
        crew.team("tasks reject", task, "--reason", "Once more.")
        crew.settled(task)

    crew.team("tasks approve", task)

    assert crew.wait()
    assert crew.files() == ["README.md", "x"]


@pytest.mark.parametrize(("users_file", "merged"), [("harmless", True), ("b", False)])
def test_the_targets_new_commits_are_checked_with_the_teams_work_before_a_merge(make_crew, panel, users_file, merged):
    crew = make_crew(check="! (test -f a && test -f b)", max_rounds=1)
    crew.seat("ann")
    crew.settled(crew.add("echo a > a"))
    commit(crew.repo, {users_file: "mine\n"})

    assert (panel.jaw("team", "merge", crew.name, check=False).returncode == 0) == merged

    assert crew.wait() == merged
    assert ("a" in crew.files("main")) == merged


def test_a_waiting_merge_never_takes_work_that_finished_after_it_was_asked_for(crew):
    crew.seat("ann")
    crew.settled(crew.add("echo a > a"))
    (crew.repo / "a").write_text("mine")
    crew.refusal("merge")
    crew.settled(crew.add("echo later > later"))

    (crew.repo / "a").unlink()

    wait_for(lambda: not crew.team("status")["merge_detail"])
    assert crew.files("main") == ["README.md", "a"]


def test_a_revert_that_conflicts_meets_every_gate(crew):
    commit(crew.repo, {"f": "zero\n"})
    crew.seat("ann", f'if grep -qs "^<<<<<<<" f; then echo resolved > f; else {OBEDIENT}; fi')
    first = crew.settled(crew.add("echo one > f"))
    crew.settled(crew.add("echo two > f"))
    crew.team("merge")
    crew.team("edit", "--approval")
    crew.seat("vera", PASSING, "--gate", "v1")
    crew.seat("val", PASSING, "--gate", "v2")

    revert = crew.settled(crew.team("tasks revert", first["id"])["id"])

    assert (revert["reason"], gates_of(revert), crew.read("f")) == ("approval", [("v1", "pass"), ("v2", "pass")], "two")
    crew.team("tasks approve", revert["id"])
    assert crew.wait()
    assert (crew.read("f"), crew.task(first["id"])["reason"]) == ("resolved", "reverted")


def test_a_landed_task_cannot_be_forced_to_another_status(crew):
    crew.seat("ann")
    task = crew.settled(crew.add("echo x > x"))["id"]
    for status in ("failed", "cancelled", "pending", "backlog", "blocked"):
        assert "has landed" in crew.refusal("tasks update", task, "--status", status)
    assert crew.team("merge")["tasks"] == 1
