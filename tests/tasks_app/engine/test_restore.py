"""A restored database is older than git, the worktrees and the running agents."""

from tests.support.crew import FOLLOWING, Crew
from tests.support.repos import git
from tests.tasks_app.engine.test_leading import lead


def restore(crew, backup):
    panel = crew.panel
    panel.kill()
    git(crew.repo, "reflog", "expire", "--expire=now", "--all")
    git(crew.repo, "gc", "--prune=now")
    panel.jaw("restore", backup)
    panel.start()


def test_a_restore_lands_nothing_twice_and_overwrites_nothing(crew):
    panel = crew.panel
    crew.seat("ann")
    discarded = crew.settled(crew.add("echo unwanted > unwanted"))["id"]
    first = crew.add("signal started; await go; echo once >> first")
    crew.heard("started")
    waiting = crew.add("echo draft >> draft; if first_time; then signal drafted; await never; fi")
    backup = panel.json("backup")["path"]

    crew.signal("go")
    crew.heard("drafted")
    crew.team("tasks cancel", waiting)
    crew.team("tasks revert", discarded)
    crew.team("merge")
    unknown = crew.settled(crew.add("echo later > later"))["id"]
    crew.add("echo only > only-copy; signal wrote; while sleep 0.05; do date > still-running; done")
    crew.heard("wrote")
    Crew(panel, None, "gone").seat("bob")
    gone = panel.json("team", "tasks", "create", "gone", "Private work", "--desc", "DO: echo secret > secret")["id"]
    panel.jaw("team", "tasks", "wait", "gone", gone)
    restore(crew, backup)

    assert crew.settled(waiting)["status"] == "done"
    statuses = [crew.task(each)["status"] for each in (first, discarded, unknown)]
    assert statuses == ["done", "cancelled", "done"]
    crew.team("merge")
    assert crew.files("main") == ["README.md", "draft", "first", "later"]
    assert (crew.read("first", "main"), crew.read("draft", "main")) == ("once", "draft\ndraft")
    (rescued,) = git(crew.repo, "branch", "--list", "--format=%(refname:short)", "jaw/crew/rescued/*").split()
    assert crew.read("only-copy", rescued) == "only"
    assert crew.settled(crew.add("test ! -e still-running"))["id"] > unknown
    fresh = Crew(panel, None, "fresh")
    fresh.seat("cy")
    assert fresh.settled(fresh.add("ls > $SIGNALS/seen"))["status"] == "done"
    assert "secret" not in (fresh.signals / "seen").read_text()


def test_a_restored_run_goes_on_only_if_its_worktree_is_still_its_own(crew):
    crew.seat("ann")
    crew.seat("bob")
    moved_on = crew.add("if first_time; then signal ann; await never; fi; echo a > a", "--agent", "ann")
    still_going = crew.add("echo b >> b; signal bob; await go", "--agent", "bob")
    crew.heard("ann")
    crew.heard("bob")
    backup = crew.panel.json("backup")["path"]
    crew.team("tasks cancel", moved_on)
    other = crew.add("echo other > other; signal other; await never", "--agent", "ann")
    crew.heard("other")
    crew.team("tasks cancel", other)
    crew.settled(crew.add("true", "--agent", "ann"))
    kept = git(crew.repo, "rev-parse", f"jaw/crew/task/{other}")
    restore(crew, backup)

    crew.signal("go")

    assert [crew.settled(each)["status"] for each in (moved_on, still_going)] == ["done", "done"]
    assert (crew.files(), len(crew.runs("bob"))) == (["README.md", "a", "b"], 1)
    assert crew.settled(crew.add("echo c > c"))["id"] > other
    assert git(crew.repo, "rev-parse", f"jaw/crew/task/{other}") == kept


def test_a_subtask_that_landed_on_its_goal_is_not_done_again(crew):
    crew.seat("ann")
    goal = lead(
        crew,
        """
        if first_time; then
            create A 'await go; echo once >> a'; create B 'signal b; await restored; cp a b' --depends-on 2
        fi
        """,
    )
    crew.until(goal, reason="subtasks")
    backup = crew.panel.json("backup")["path"]
    crew.signal("go")
    crew.heard("b")
    restore(crew, backup)

    crew.signal("restored")

    assert crew.settled(goal)["status"] == "done"
    assert (crew.read("a"), crew.read("b")) == ("once", "once")


def test_a_restore_knows_of_reverts_and_names_one_that_had_not_landed(crew):
    crew.seat("ann", FOLLOWING)
    gone, back, kept = (crew.settled(crew.add(f"echo 1 > {name}"))["id"] for name in ("gone", "back", "kept"))
    crew.reply(gone, "echo 2 > gone-too")
    crew.team("merge")
    backup = crew.panel.json("backup")["path"]

    def revert(task_id):
        return crew.settled(crew.team("tasks revert", task_id)["id"])["id"]

    revert(gone)
    undone = revert(back)
    crew.team("merge")
    revert(undone)
    crew.api("PATCH", "", {"check": "sleep 600"}).raise_for_status()
    queued = crew.team("tasks revert", kept)["id"]
    restore(crew, backup)

    assert [crew.task(each)["reason"] for each in (gone, back, undone, kept)] == ["reverted", None, "reverted", None]
    assert crew.files() == ["README.md", "back", "kept"]
    assert f"A revert of #{kept} was asked for" in crew.panel.jaw("team", "inbox", "peek", crew.name).stdout
    before = crew.log()
    crew.team("merge")
    assert (crew.files("main"), len(crew.log())) == (["README.md", "back", "kept"], len(before) + 1)
    assert crew.add() > queued
    crew.team("tasks retry", gone)
    assert crew.settled(gone)["status"] == "done"
    assert crew.files() == ["README.md", "back", "gone", "gone-too", "kept"]


def test_a_restore_knows_all_that_a_discard_took_back(crew):
    crew.seat("ann", FOLLOWING)
    discarded = crew.settled(crew.add("echo 1 > shared"))["id"]
    crew.reply(discarded, "echo 2 > second-round")
    built_on = crew.settled(crew.add("echo mine > shared; echo mine > own"))["id"]
    crew.team("pause")
    backup = crew.panel.json("backup")["path"]
    crew.team("tasks revert", discarded)
    restore(crew, backup)

    assert [crew.task(each)["status"] for each in (discarded, built_on)] == ["cancelled", "pending"]
    crew.team("resume")
    assert crew.settled(built_on)["status"] == "done"
    assert crew.files() == ["README.md", "own", "shared"]
    crew.team("tasks revert", built_on)
    crew.team("tasks retry", discarded)
    assert crew.settled(discarded)["status"] == "done"
    assert crew.files() == ["README.md", "second-round", "shared"]
