"""Merging and discarding: each task leaves as one commit, and what leaves is what was proved."""

import subprocess

import pytest

from tests.support.crew import FOLLOWING
from tests.support.programs import need
from tests.support.repos import commit, git
from tests.support.waiting import wait_for

B_NEEDS_A = "test ! -e b || test -e a"


@pytest.fixture
def crew(make_crew):
    crew = make_crew(check=B_NEEDS_A)
    crew.seat("ann", FOLLOWING)
    return crew


def finish(crew, **scripts):
    return [crew.settled(crew.add(script, title=title))["id"] for title, script in scripts.items()]


def hook(crew, name, script, folder=".git/hooks"):
    (file := crew.repo / folder / name).parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


def slow_check(crew):
    signals = crew.signals
    crew.team("edit", "--check", f"touch {signals}/checking; until [ -e {signals}/go ]; do sleep 0.02; done")


def checks_run(crew):
    return sum(run["purpose"] == "final_check" for run in crew.runs())


def test_tasks_leave_in_a_line_with_no_check_that_is_not_needed(crew):
    finish(crew, A="touch a", B="touch b")
    assert (crew.team("merge")["tasks"], crew.log(), checks_run(crew)) == (2, ["A", "B"], 0)
    assert git(crew.repo, "rev-parse", crew.integration) == git(crew.repo, "rev-parse", "main")
    assert crew.team("merge")["tasks"] == 0


def test_a_chosen_task_comes_with_what_it_needs_and_nothing_else(crew):
    x, a, y, b = finish(crew, X="touch x", A="touch a", Y="touch y", B="touch b")

    merged = crew.team("merge", b)

    assert (crew.log(), merged["ids"], merged["needed"]) == (["A", "B"], [a, b], [a])
    assert "panel's own" in crew.refusal("merge", "--target", crew.integration)
    crew.team("merge", y, x)
    assert crew.log() == ["A", "B", "X", "Y"]


def test_only_the_task_whose_lines_are_built_on_comes_along(crew):
    commit(crew.repo, {"f": "".join(f"{number}\n" for number in range(20))}, "Numbers")
    top, _, again = finish(crew, Top="sed -i 1s/$/x/ f", Bottom="sed -i 20s/$/y/ f", Again="sed -i 1s/$/z/ f")
    assert crew.team("merge", again)["needed"] == [top]
    crew.settled(crew.add("sed -i 1s/$/!/ f", title="Later"))
    crew.team("merge")
    assert crew.log() == ["Numbers", "Top", "Again", "Bottom", "Later"]
    assert crew.read("f", "main").split()[::19] == ["0xz!", "19y"]


def test_a_tree_that_fails_the_check_never_leaves(make_crew):
    crew = make_crew(check="! (test -e a && test -e mine && echo they clash)")
    crew.seat("ann", FOLLOWING)
    a, _ = finish(crew, A="touch a", B="touch b")
    commit(crew.repo, {"mine": ""}, "Mine")
    assert "they clash" in crew.refusal("merge", a)
    assert crew.log() == ["Mine"]


def test_a_clash_with_the_users_commit_is_repaired_and_the_merge_then_goes_ahead(make_crew):
    crew = make_crew(check="! (test -e a && test -e mine) || test -e glue")
    crew.seat("ann", "if told 'fail the check'; then touch glue; echo TASK_DONE: Glue them; else touch a; fi")
    finish(crew, A="true")
    commit(crew.repo, {"mine": ""}, "Mine")
    assert "goes ahead by itself" in crew.refusal("merge")
    wait_for(lambda: crew.log() == ["Mine", "A", "Glue them"])


def test_a_resolved_conflict_with_the_target_leaves_within_its_task(crew):
    crew.team("remove", "ann")
    crew.seat("bo", f'if grep -q "^<<<<<<<" README.md; then echo both > README.md; else {FOLLOWING}; fi')
    _, apart = finish(crew, A="echo team > README.md; touch a", Apart="touch apart")
    commit(crew.repo, {"README.md": "user\n"}, "Mine")
    crew.settled(crew.add("touch c", title="C"))

    assert crew.team("merge", apart)["needed"] == []
    crew.team("merge")

    assert (crew.log(), crew.read("README.md", "main~1")) == (["Mine", "Apart", "A", "C"], "both")


def test_a_commit_by_hand_on_the_integration_branch_is_not_lost(crew):
    finish(crew, A="touch a")
    git(crew.repo, "switch", crew.integration)
    commit(crew.repo, {"by-hand": "1\n"}, "fix: by hand")
    crew.team("merge")
    finish(crew, B="touch b")
    crew.team("merge")
    assert crew.log() == ["A", "fix: by hand", "B"]


def test_the_message_can_be_given_and_goes_through_the_users_hook_and_signing(crew, tmp_path):
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    settings = {"gpg.format": "ssh", "gpg.ssh.program": need("ssh-keygen"), "user.signingKey": tmp_path / "key"}
    for name, value in (settings | {"commit.gpgSign": "true", "core.hooksPath": ".husky"}).items():
        git(crew.repo, "config", name, value)
    rules = 'grep -q "^feat" "$1" || { echo start with feat; exit 1; }; printf "\\nFrom: $PWD\\n" >> "$1"'
    hook(crew, "commit-msg", rules, ".husky")
    a, _ = finish(crew, A="touch a", B="touch b")

    assert "start with feat" in crew.refusal("merge")
    assert "Name that one task" in crew.refusal("merge", "--message", "feat: both")
    assert crew.log() == []
    crew.team("merge", a, "--message", "feat: --add $(a)")

    assert git(crew.repo, "log", "-1", "--format=%B") == f"feat: --add $(a)\n\nFrom: {crew.repo}"
    assert "SSH SIGNATURE" in git(crew.repo, "cat-file", "commit", "main")


def test_a_waiting_merge_can_be_called_off(crew):
    finish(crew, A="touch a")
    slow_check(crew)
    merging = crew.panel.popen("team", "merge", "crew")
    crew.heard("checking")

    crew.team("merge", "--cancel")

    assert "called it off" in merging.communicate()[1]
    wait_for(lambda: crew.runs()[-1]["status"] == "stopped")
    assert (crew.log(), crew.team("status")["merge_detail"]) == ([], None)
    assert "nothing to call off" in crew.refusal("merge", "--cancel")


def test_a_user_who_commits_during_the_check_gets_it_run_again(crew):
    finish(crew, A="touch a")
    slow_check(crew)
    merging = crew.panel.popen("team", "merge", "crew")
    crew.heard("checking")
    commit(crew.repo, {"mine": ""}, "Mine")
    crew.signal("go")
    assert "Merged 1 task " in merging.communicate()[0]
    assert (crew.log(), checks_run(crew)) == (["Mine", "A"], 2)


@pytest.mark.parametrize("moment", ["check", "hook", "after the branch moved"])
def test_a_merge_happens_exactly_once_across_a_kill(crew, panel, moment):
    first, _ = finish(crew, A="echo one > a", Later="echo two > a")
    pause = f"touch {crew.signals}/checking; until [ -e {crew.signals}/go ]; do sleep 0.02; done"
    if moment == "check":
        slow_check(crew)
    elif moment == "hook":
        hook(crew, "commit-msg", pause)
    else:
        real = (panel.bin / "git").resolve()
        (panel.bin / "git").unlink()
        hook(crew, "git", f'{real} "$@" || exit; case "$*" in *"merge --ff-only"*) {pause};; esac', panel.bin)
    panel.popen("team", "merge", "crew", first)
    crew.heard("checking")

    panel.kill()
    crew.signal("go")
    panel.start()

    wait_for(lambda: crew.task(first)["merged_commit"])
    crew.team("merge")
    assert (crew.log(), len(crew.team("tasks list"))) == (["A", "Later"], 2)


def test_a_forced_task_can_be_merged_though_the_check_fails(crew):
    task = crew.add("touch b; signal up; await never")
    crew.heard("up")
    crew.team("tasks update", task, "--status", "done")
    crew.settled(task)
    assert crew.team("merge")["tasks"] == 1


def test_discarding_leaves_nothing_in_the_users_history_and_retry_brings_it_back(crew):
    mistake, _ = finish(crew, Mistake="echo oops > oops", Good="touch good")
    crew.reply(mistake, "echo again > again")

    discarded = crew.team("tasks revert", mistake)

    assert (discarded["id"], discarded["status"], discarded["reason"]) == (mistake, "cancelled", "discarded")
    assert crew.wait()
    crew.team("merge")
    assert (crew.log(), git(crew.repo, "log", "main", "--", "oops", "again")) == (["Good"], "")
    assert crew.reply(mistake, "true")["files"] == ["again", "oops"]
    crew.team("merge")
    assert crew.files("main") == ["README.md", "again", "good", "oops"]


def test_a_task_that_built_on_discarded_lines_goes_back_through_every_gate(crew):
    first, second = finish(crew, First="echo one > README.md", Second="echo two > README.md")
    crew.team("edit", "--approval")

    crew.team("tasks revert", first)

    assert crew.settled(second)["reason"] == "approval"
    assert (crew.read("README.md"), crew.team("merge")["tasks"]) == ("# Project", 0)
    assert f"#{first} was discarded" in crew.prompts("ann")[-1]


def test_cancelling_a_task_that_is_open_again_discards_its_earlier_round(crew):
    [task] = finish(crew, A="touch a")
    crew.team("tasks reply", task, "DO: signal up; await never")
    crew.heard("up")
    assert "Discard" in crew.refusal("tasks update", task, "--status", "cancelled")
    assert crew.team("tasks cancel", task)["reason"] == "discarded"
    assert crew.files() == ["README.md"]


def test_merged_work_is_reverted_by_a_commit_and_discarding_that_restores_it(crew):
    [task] = finish(crew, A="touch a")
    crew.reply(task, "touch a2")
    crew.team("merge")

    revert = crew.settled(crew.team("tasks revert", task)["id"])
    assert crew.task(task)["reason"] == "reverted"
    crew.team("tasks revert", revert["id"])
    assert (crew.task(task)["status"], crew.team("merge")["tasks"]) == ("done", 0)
    crew.settled(crew.team("tasks revert", task)["id"])
    crew.team("merge")

    assert (crew.log(), crew.files("main")) == (["A", 'Revert "A"'], ["README.md"])


def test_retry_brings_back_every_round_of_a_reverted_task(crew):
    [task] = finish(crew, A="echo 1 > a")
    crew.reply(task, "echo 2 > a2")
    crew.team("merge")
    git(crew.repo, "commit", "--amend", "--message", "Reworded")
    crew.settled(crew.team("tasks revert", task)["id"])
    crew.team("merge")
    assert git(crew.repo, "log", "-1", "--format=%B") == 'Revert "A"'  # the commit that it would name is gone
    crew.team("remove", "ann")
    crew.seat("bo", "true")

    crew.team("tasks retry", task)

    assert crew.settled(task)["files"] == ["a", "a2"]
    crew.team("merge")
    assert crew.files("main") == ["README.md", "a", "a2"]


def test_deleting_what_another_task_wrote_builds_on_that_task(crew):
    first, old, tidy, _ = finish(crew, First="touch f", Old="echo 1 > old", Tidy="rm old", Later="echo 2 > later")
    crew.reply(first, "rm later; echo 3 > f")
    assert crew.team("merge", tidy)["needed"] == [old]
    crew.team("merge")
    assert (crew.log(), crew.files("main")) == (["Old", "Tidy", "First", "Later"], ["README.md", "f"])


def test_a_discard_spares_a_task_that_changed_other_lines_of_the_file(crew):
    commit(crew.repo, {"f": "".join(f"{number}\n" for number in range(20))}, "Numbers")
    top, bottom, again = finish(crew, Top="sed -i 1s/$/x/ f", Bottom="sed -i 20s/$/y/ f", Again="sed -i 1s/$/z/ f")
    crew.team("pause")
    crew.team("tasks revert", top)
    assert [crew.task(each)["status"] for each in (bottom, again)] == ["done", "pending"]


@pytest.mark.parametrize("deed", ["merge", "discard"])
def test_a_task_keeps_a_change_that_another_task_also_made(crew, deed):
    crew.team("edit", "--check", "", "--approval")
    first, second = finish(crew, A="touch a; echo same > both", B="touch b; echo same > both")
    for task in (first, second):
        crew.team("tasks approve", task)
    if deed == "discard":
        crew.team("tasks revert", first)
        crew.team("tasks approve", crew.settled(second)["id"])
    crew.team("merge", second)
    assert {"b", "both"} <= set(crew.files("main"))
