"""Corrections, merges and deliveries, when the branches live on a remote and the work is done on other hosts."""

from tests.support.crew import FOLLOWING
from tests.support.repos import commit, git
from tests.support.waiting import wait_for
from tests.tasks_app.engine.test_way_out import B_NEEDS_A, finish, slow_check


def test_a_task_with_two_corrections_leaves_as_one_commit_on_a_rewritten_target(cluster, make_crew):
    crew = make_crew(check="true")
    commit(crew.repo, {"mine": "1\n"}, "Mine")
    crew.seat("ann", FOLLOWING, "--host", "east")
    [task] = finish(crew, hey="echo 1 > a; git add a; git commit --quiet --message 'feat: add a'")
    crew.reply(task, "echo 2 >> a")
    git(crew.repo, "commit", "--amend", "--message", "Mine, reworded")
    crew.reply(task, "echo 3 >> a")

    cluster.other_web.jaw("team", "merge", "crew")

    assert [each["id"] for each in crew.team("tasks list")] == [task]
    assert (crew.log(), crew.read("a", "main")) == (["Mine, reworded", "feat: add a"], "1\n2\n3")


def test_a_delivery_carries_what_it_needs_and_grows_with_a_correction(cluster, make_crew):
    crew = make_crew(check=B_NEEDS_A)
    crew.seat("ann", FOLLOWING)
    mistake, a, _, b = finish(crew, Mistake="touch oops", A="touch a", X="touch x", B="touch b")

    first = crew.team("deliver", b, "--push")
    crew.reply(b, "echo fixed > b; echo TASK_DONE: Fix b")
    second = cluster.other_web.json("team", "deliver", "crew", b)

    assert (first["needed"], second["branch"]) == ([a], first["branch"])
    assert crew.log(first["branch"]) == ["A", "B", "Fix b"]
    crew.team("tasks revert", mistake)
    crew.team("merge")
    assert crew.files("main") == ["README.md", "a", "b", "x"]


def test_a_merge_goes_on_when_the_process_that_was_asked_is_killed(cluster, crew):
    crew.seat("ann", FOLLOWING)
    finish(crew, A="touch a")
    slow_check(crew)
    cluster.other_web.popen("team", "merge", "crew")
    crew.heard("checking")

    cluster.other_web.kill()
    crew.signal("go")

    wait_for(lambda: crew.log() == ["A"])
    assert crew.team("merge")["tasks"] == 0
