"""Batches on a real panel. `test_batch_rules.py` has the rules."""

import pytest

from tests.support.crew import gates_of
from tests.support.repos import commit, git
from tests.support.waiting import wait_for
from tests.tasks_app.engine.test_way_out import hook


def gather(crew, *scripts):
    """Leave a batch of these at its check, which awaits the signal `go`. One of them must add the file `a`."""
    signals = crew.signals
    holds = f"if [ -e a ]; then touch {signals}/batch; until [ -e {signals}/go ]; do sleep 0.02; done; fi"
    crew.team("edit", "--check", f"until [ -e {signals}/first ]; do sleep 0.02; done; {holds}; test ! -e broken")
    crew.seat("ann")
    crew.until(crew.add("touch first"), stage="checks")
    tasks = [crew.add(script) for script in scripts]
    crew.until(tasks[-1], stage="checks")
    crew.signal("first")
    crew.heard("batch")
    return tasks


def checks_run(crew):
    return [run for run in crew.runs() if run["agent"] == "checks"]


def test_one_run_judges_all_that_wait_and_only_the_culprit_goes_back(crew):
    a, culprit, c = gather(crew, "touch a", "touch b; first_time && touch broken || rm broken", "touch c")
    crew.signal("go")

    assert crew.wait()
    assert [crew.task(each)["rounds"] for each in (a, culprit, c)] == [0, 1, 0]
    assert gates_of(crew.task(culprit)) == [("checks", "fail"), ("checks", "pass"), ("merge", "pass")]
    assert crew.files() == ["README.md", "a", "b", "c", "first"]


def test_a_batch_lands_exactly_once_across_a_kill(crew, panel):
    tasks = gather(crew, "touch a", "touch b", "touch c")
    real = (panel.bin / "git").resolve()
    (panel.bin / "git").unlink()
    pause = f"touch {crew.signals}/moved; until [ -e {crew.signals}/back ]; do sleep 0.02; done"
    hook(crew, "git", f'{real} "$@" || exit; case "$*" in *update-ref*integration*) {pause};; esac', panel.bin)
    crew.signal("go")
    crew.heard("moved")

    panel.kill()
    crew.signal("back")
    panel.start()

    assert crew.wait()
    assert (len(checks_run(crew)), len(crew.log(crew.integration))) == (2, 4)
    assert f"together with #{tasks[0]}, #{tasks[2]}" in crew.task(tasks[1])["receipt"]
    crew.team("merge", tasks[1])
    assert crew.files("main") == ["README.md", "b"]


@pytest.mark.parametrize("deed", ["stop", "cancel"])
def test_a_batch_ends_when_it_is_stopped_or_nobody_is_left_in_it(crew, panel, deed):
    tasks = gather(crew, "touch a", "touch b")
    if deed == "stop":
        panel.jaw("run", "stop", checks_run(crew)[-1]["id"])
    for task in tasks * (deed == "cancel"):
        crew.team("tasks cancel", task)

    wait_for(lambda: checks_run(crew)[-1]["status"] == "stopped")
    assert {crew.settled(task)["status"] for task in tasks} == {"blocked" if deed == "stop" else "cancelled"}
    assert len(checks_run(crew)) == 2


def test_a_task_waits_for_a_red_branch_and_goes_on_when_the_user_commits_the_fix(make_crew):
    crew = make_crew(check="test ! -e broken")
    commit(crew.repo, {"broken": ""})
    crew.seat("ann")
    task = crew.settled(crew.add("touch a"))
    assert (task["reason"], task["rounds"], task["needs_owner"]) == ("check_red", 0, True)

    git(crew.repo, "revert", "--no-edit", "HEAD")

    crew.until(task["id"], status="done")
    assert len(crew.runs("ann")) == 1
