"""Set-up, copied files, and disk use."""

from pathlib import Path

import pytest

from tests.support.crew import Crew
from tests.support.repos import commit, git
from tests.support.waiting import wait_for

BUILDS = "test -f .env && test -f deps/installed"


def test_workers_verifiers_and_checks_all_get_the_copied_files_and_the_set_up(make_crew, repo):
    commit(repo, {".gitignore": ".env\ndeps/\n", "requirements.txt": "one\n"})
    (repo / ".env").write_text("KEY=1\n")
    crew = make_crew(copy=".env", setup="mkdir -p deps && cp requirements.txt deps/installed", check=BUILDS)
    crew.seat("ann")
    crew.seat("vera", f"{BUILDS} && echo VERDICT: PASS", "--role", "reviewer")

    assert crew.settled(crew.add(f"{BUILDS} && echo a > a"))["status"] == "done"
    assert len(crew.runs("set-up")) == 3
    crew.settled(crew.add("echo b > b"))
    assert len(crew.runs("set-up")) == 3

    commit(repo, {"requirements.txt": "two\n"})
    assert crew.settled(crew.add("cat deps/installed"))["result"] == "two"
    assert ".env" not in crew.files()


def test_a_failed_set_up_stops_before_any_agent_starts(make_crew):
    crew = make_crew(setup="echo no such package; false")
    crew.seat("ann")
    task = crew.settled(crew.add())
    assert (task["reason"], crew.runs("ann")) == ("setup_failed", [])
    assert "no such package" in task["detail"]

    crew.team("edit", "--setup", "true")
    crew.team("tasks retry", task["id"])
    assert crew.wait()


def test_a_worktree_can_be_used_by_hand(make_crew):
    crew = make_crew(setup="touch .git/was-set-up", check="test -f mine")
    tree = Path(crew.team("workspace setup", "me")["path"])
    assert (tree / ".git/was-set-up").exists()
    task = crew.add()
    crew.team("tasks claim", task, "--agent", "me")
    (tree / "mine").write_text("1\n")
    crew.team("tasks complete", task, "--agent", "me", "--result", "By hand")
    assert crew.settled(task)["status"] == "done"

    (tree / "extra").write_text("2\n")
    saved = crew.team("workspace checkpoint", "--agent", "me")
    assert crew.read("extra", saved["branch"]) == "2"
    crew.team("workspace merge", "--agent", "me", "--target", "main")
    assert (crew.repo / "extra").read_text() == "2\n"
    assert "Unverified" in git(crew.repo, "log", "-1", "--format=%B")


def test_edits_that_nobody_saved_are_rescued_before_the_worktree_moves_on(crew):
    crew.seat("ann")
    tree = Path(crew.team("workspace setup", "ann")["path"])
    (tree / "forgotten").write_text("precious\n")

    crew.settled(crew.add("echo x > x"))

    [notice] = crew.team("inbox peek")
    assert crew.read("forgotten", notice["body"].split("`")[1]) == "precious"
    assert "forgotten" not in crew.files()


def test_a_snapshot_that_fails_blocks_the_task_and_loses_nothing(crew):
    crew.seat("ann")
    task = crew.add("first_time && { echo precious > file; signal up; await go; }; cat file")
    crew.heard("up")
    lock = crew.repo / ".git/refs/heads/jaw/crew/task/1.lock"
    lock.parent.mkdir(parents=True, exist_ok=True)
    lock.mkdir()
    crew.signal("go")
    assert crew.settled(task)["reason"] == "workspace"

    lock.rmdir()
    crew.team("tasks retry", task)
    assert crew.settled(task)["result"] == "precious"


@pytest.mark.timeout(400)
def test_disk_use_follows_members_and_only_merged_work_is_pruned(make_panel, repo):
    panel = make_panel(env={"JAW_KEEP_LOGS_DAYS": 0, "JAW_KEEP_BRANCHES_DAYS": 0})
    crew = Crew(panel, repo)
    crew.seat("ann", 'echo "$JAW_TASK_ID" | tee "file-$JAW_TASK_ID"; ! told Unlucky')
    unlucky = crew.add(title="Unlucky")
    for number in range(40):
        crew.api("POST", "/tasks", {"title": f"Task {number}"}).raise_for_status()
    crew.wait(timeout=300)
    assert len(crew.files()) == 41
    crew.team("merge")

    panel.restart()

    wait_for(
        lambda: git(repo, "branch", "--list", "--format=%(refname:short)", "jaw/crew/task/*") == "jaw/crew/task/1", 60
    )
    assert not any((panel.home / "spools").iterdir())
    assert len(list(panel.home.glob("work/*/*"))) == 1
    assert crew.read("file-1", crew.task(unlucky)["branch"]) == "1"
    assert "2" in panel.jaw("run", "logs", 2).stdout


def test_each_scratch_task_starts_empty_and_leaves_its_files_as_artifacts(crew, panel):
    crew.hire("ann")
    first = panel.json("dispatch", "--agent", "ann", "--task", "DO: ls; echo report > report.md")
    second = panel.json("dispatch", "--agent", "ann", "--task", "DO: ls")
    assert (first["team"], first["result"], second["result"]) == ("scratch", "AGENTS.md", "AGENTS.md")
    assert [path.name for path in Path(first["artifacts"]).iterdir()] == first["files"] == ["report.md"]


def test_a_team_follows_its_repository_to_a_new_folder_but_never_swaps_it(crew, tmp_path):
    crew.seat("ann")
    crew.settled(crew.add("echo a > a"))
    assert "present repository" in crew.refusal("edit", "--no-repo")

    crew.repo = crew.repo.rename(tmp_path / "moved")
    crew.team("edit", "--repo", crew.repo)

    assert crew.settled(crew.add("git status --short; cat a"))["result"] == "a"


def test_what_a_set_up_leaves_unignored_is_nobodys_edit_and_is_there_each_time(make_crew):
    crew = make_crew(setup="echo made > generated")
    crew.seat("ann", "cat generated")
    for _ in range(2):
        crew.team("inbox send", "ann", "Hello?")
        crew.wait()
    assert [each["body"] for each in crew.team("inbox peek")] == ["made", "made"]
    assert crew.team("tasks list") == []


def test_a_forced_done_takes_the_files_of_an_external_members_worktree(crew):
    tree = Path(crew.team("workspace setup", "me")["path"])
    task = crew.add()
    crew.team("tasks claim", task, "--agent", "me")
    (tree / "mine").write_text("1\n")
    crew.team("tasks update", task, "--status", "done")
    assert crew.read("mine") == "1"


def test_a_scratch_tasks_ignored_build_is_an_artifact_but_what_it_installed_is_not(crew, panel):
    crew.hire("ann")
    build = (
        "mkdir dist node_modules; touch dist/app.js node_modules/lib.js; printf 'dist\\nnode_modules\\n' > .gitignore"
    )
    task = panel.json("dispatch", "--agent", "ann", "--task", f"DO: {build}")
    assert task["files"] == [".gitignore", "dist/app.js"]
    assert (Path(task["artifacts"]) / "dist/app.js").exists()
