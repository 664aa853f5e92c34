"""One task is one conversation, until its change has reached the user's branch."""

import pytest

from tests.support.crew import FOLLOWING, PASSING, Crew, gates_of
from tests.support.repos import commit, git

COMMIT = "git add --all && git commit --quiet --message"


@pytest.fixture
def crew(make_crew):
    crew = make_crew(check="test ! -e broken")
    crew.seat("ann", FOLLOWING)
    return crew


def dispatch(crew, script):
    words = f"hey can you add a greeting\nDO: {script}"
    return crew.panel.json("dispatch", "--team", crew.name, "--agent", "ann", "--task", words)


def test_a_dispatch_and_two_corrections_are_one_card_and_one_well_named_commit(crew):
    first = dispatch(crew, f"echo hello > greeting; {COMMIT} 'feat: add a greeting' --message 'It is polite.'")
    crew.reply(first["id"], "echo world >> greeting")
    last = crew.reply(first["id"], "echo doc > doc; echo TASK_DONE: greets, with a doc")

    assert [task["id"] for task in crew.team("tasks list")] == [first["id"]]
    assert (last["branch"], last["files"], last["verdict"]) == (first["branch"], ["doc", "greeting"], "checked")
    assert "+hello\n+world" in crew.team("tasks diff", first["id"])["patch"]
    git(crew.repo, "merge-base", "--is-ancestor", first["commit"], first["branch"])

    merged = crew.team("merge")

    assert git(crew.repo, "log", "-1", "--format=%an %cn %B") == "Test Test feat: add a greeting\n\nIt is polite."
    assert (crew.log(), (crew.repo / "greeting").read_text()) == (["feat: add a greeting"], "hello\nworld\n")
    task = crew.task(first["id"])
    assert task["merged_commit"] == merged["commit"] == git(crew.repo, "rev-parse", "main")
    assert f"Commit `{merged['commit'][:10]}` on `main`" in task["receipt"]
    assert task["files"] == ["doc", "greeting"]


def test_only_after_the_merge_does_a_reply_start_a_linked_task(crew):
    first = dispatch(crew, "echo a > a")
    crew.team("merge")
    linked = crew.reply(first["id"], "echo b > b")
    crew.team("merge")
    assert linked["id"] != first["id"]
    assert crew.log() == ["Add a", "Add b"]


def test_a_reply_notices_that_the_user_has_merged_by_hand(crew):
    first = dispatch(crew, "echo a > a")
    git(crew.repo, "merge", "--squash", crew.integration)
    git(crew.repo, "commit", "--message", "Mine")
    assert crew.reply(first["id"], "echo b > b")["id"] != first["id"]


@pytest.mark.parametrize("ending", ["failed", "stopped", "cancelled"])
def test_a_reply_continues_a_task_that_ended_badly_and_frees_its_dependants(crew, ending):
    task = crew.add(
        "echo a > a; exit 1" if ending == "failed" else "echo a > a; signal up; await never", "--dod", "Has a"
    )
    dependant = crew.add("cp a copy", "--depends-on", task)
    if ending != "failed":
        crew.heard("up")
        crew.panel.jaw("run", "stop", crew.runs()[0]["id"]) if ending == "stopped" else crew.team("tasks cancel", task)
    assert crew.settled(dependant)["reason"] == "dependency_failed"

    again = crew.reply(task, "echo b >> a")

    assert (again["id"], again["status"], again["dod"]) == (task, "done", "Has a")
    assert crew.wait()
    assert crew.read("copy") == "a\nb"


def test_a_correction_meets_the_gates_again_and_may_change_nothing(crew):
    task = dispatch(crew, "echo a > a")["id"]
    crew.seat("vera", PASSING, "--gate", "v1")
    again = crew.reply(task, "echo It is fine as it is")
    assert (again["verdict"], again["files"], gates_of(again)[-1]) == ("verified", ["a"], ("v1", "pass"))
    assert crew.team("merge")["tasks"] == 1


def test_a_merge_leaves_out_a_task_that_is_open_again_with_whatever_needs_it(make_crew):
    crew = make_crew(check="test ! -e imports-a || test -e a")
    crew.seat("ann", FOLLOWING)
    reopened = crew.settled(crew.add("echo a > a", title="A"))["id"]
    crew.settled(crew.add("touch declared", "--depends-on", reopened, title="Declares it"))
    crew.settled(crew.add("echo more >> a", title="Edits its lines"))
    crew.settled(crew.add("touch imports-a", title="Imports it"))
    crew.settled(crew.add("touch apart", title="Apart"))
    crew.team("tasks reply", reopened, "DO: await go; echo fixed > fix")

    merged = crew.team("merge")

    assert (crew.log(), merged["left_out"]) == (["Apart"], [1, 2, 3, 4])
    assert "open again" in crew.refusal("merge", 2)
    crew.signal("go")
    assert crew.wait()
    crew.team("merge")
    assert crew.log() == ["Apart", "A", "Declares it", "Edits its lines", "Imports it"]
    assert crew.files("main~3") == ["README.md", "a", "apart", "fix"]


def test_a_correction_of_lines_that_a_later_task_changed_loses_nothing(crew):
    first = crew.settled(crew.add("echo one > f", title="First"))["id"]
    crew.settled(crew.add("echo two > f", title="Second"))
    crew.settled(crew.add("touch g", title="Third"))
    crew.reply(first, "echo three > f")
    crew.team("merge")
    assert crew.log() == ["First", "Second", "Third"]
    assert [crew.read("f", f"main~{back}") for back in (2, 1, 0)] == ["one", "three", "three"]


def test_the_conversation_outlasts_the_users_commits_a_rebase_and_a_restart(crew):
    commit(crew.repo, {"secret": "key\n"}, "Oops")
    task = dispatch(crew, "echo a > a; echo TASK_DONE: Add a")["id"]
    git(crew.repo, "reset", "--hard", "HEAD~1")
    commit(crew.repo, {"mine": "1\n"}, "Mine")
    crew.panel.restart()
    assert crew.reply(task, "cat mine >> a")["files"] == ["a"]
    commit(crew.repo, {"mine": "2\n"}, "Mine again")
    git(crew.repo, "reflog", "expire", "--expire=now", "--all")
    git(crew.repo, "gc", "--prune=now")

    assert crew.team("merge")["tasks"] == 1

    assert (crew.log(), crew.read("a", "main")) == (["Mine", "Mine again", "Add a"], "a\n1")
    assert crew.files("main") == ["README.md", "a", "mine"]


@pytest.mark.parametrize("goal_is", ["waiting", "at_a_gate", "done"])
def test_a_comment_on_a_subtask_is_fixed_on_its_goals_branch(make_crew, goal_is):
    crew = make_crew(**({"approval": True} if goal_is == "at_a_gate" else {}))
    delegate = 'jaw team tasks create crew Part --desc "DO: echo part > part"'
    slow = '; jaw team tasks create crew Slow --agent bo --desc "DO: await go"' * (goal_is == "waiting")
    crew.seat("leader", f"if first_time; then {delegate}{slow}; else echo TASK_DONE: Build the whole; fi")
    crew.seat("ann", FOLLOWING)
    crew.seat("bo", FOLLOWING)
    goal = crew.panel.json("dispatch", "--team", "crew", "--agent", "leader", "--task", "go", "--no-wait")["id"]
    crew.until(goal, reason="subtasks") if goal_is == "waiting" else crew.settled(goal)
    part = crew.until(goal + 1, status="done")["id"]

    comment = {"text": "Fix it\nDO: echo fixed >> part", "path": "part", "line": 1}
    assert crew.api("POST", f"/tasks/{part}/reply", comment).json()["id"] == part

    assert crew.settled(part)["status"] == "done"
    crew.signal("go")
    if crew.settled(goal)["reason"] == "approval":
        crew.team("tasks approve", goal)
    assert crew.wait()
    assert crew.task(goal)["files"] == ["part"]
    crew.team("merge")
    assert (crew.log(), crew.read("part", "main")) == (["Build the whole"], "part\nfixed")


def test_a_scratch_task_goes_on_from_its_files(panel):
    crew = Crew(panel, repo=None)
    crew.name = "scratch"  # the team that the first dispatch makes
    crew.hire("ann", FOLLOWING)
    first = dispatch(crew, "echo a > a; echo b > b")
    again = crew.reply(first["id"], "rm b; echo more >> a")
    folder = panel.home / "artifacts" / str(first["id"])
    assert (again["id"], {file.name: file.read_text() for file in folder.iterdir()}) == (
        first["id"],
        {"a": "a\nmore\n"},
    )


def test_an_approval_is_for_the_commit_or_the_plan_that_was_shown(make_crew):
    crew = make_crew(plan_gate=True, approval=True)
    crew.seat("ann", "date +%N; date +%N > x || true")
    for stage in ("plan", "approval"):
        seen = crew.settled(crew.add() if stage == "plan" else 1)
        now = crew.reply(seen["id"], "true")
        assert (seen["stage"], now["stage"]) == (stage, stage)
        assert "has changed since you looked" in crew.refusal("tasks approve", 1, "--commit", seen["version"][:10])
        crew.team("tasks approve", 1, "--commit", now["version"][:10])
    assert crew.wait()
