"""Taking a task over, on a real panel with real git. The tests share the panel, and each has a team of its own."""

import itertools
import venv
from pathlib import Path

import pytest

from tests.support.crew import FOLLOWING, PASSING, Crew, gates_of
from tests.support.panel import Panel
from tests.support.repos import commit, git, make_repo
from tests.support.waiting import wait_for

_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def shared_panel(tmp_path_factory):
    panel = Panel(tmp_path_factory.mktemp("takeover"), forked=True).start()
    yield panel
    panel.stop()


@pytest.fixture
def team(shared_panel, tmp_path):
    def make(**settings):
        number = next(_numbers)
        crew = Crew(shared_panel, make_repo(tmp_path / "repo"), f"t{number}", **settings)
        crew.seat(f"ada{number}", FOLLOWING)
        crew.ada = f"ada{number}"
        return crew

    return make


def act(crew, task_id, verb, **body):
    answer = crew.api("POST", f"/tasks/{task_id}/{verb}", body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def opened(crew, task_id):
    return Path(act(crew, task_id, "open")["path"])


def at_rest(crew, script="echo teh > word", *flags):
    return crew.settled(crew.add(script, *flags))["id"]


def worktree_of(crew, task_id):
    return Path((crew.signals / f"where-{task_id}").read_text().strip())


TELLS_WHERE = "echo teh > word; pwd > $SIGNALS/where-$JAW_TASK_ID"


def test_pick_open_fix_approve_and_merge_leave_one_commit_with_the_fix(team):
    crew = team(check="test -f word", approval=True, copy=".env")
    (crew.repo / ".env").write_text("KEY=1\n")
    crew.seat("rival")
    crew.seat("vera", PASSING, "--role", "reviewer")
    order = ("--team", crew.name, "--agent", crew.ada, "--also", "rival", "--task", "Write it\nDO: echo teh > word")
    task_id = crew.panel.json("dispatch", *order, "--no-wait")["id"]
    crew.settled(task_id)
    assert "Pick one first" in crew.refusal("tasks open", task_id)
    seen = act(crew, task_id, "pick", agent="rival")["commit"]

    folder = Path(crew.team("tasks open", task_id)["path"])
    (folder / "word").write_text("the\n")
    assert git(folder, "status", "--short").split() == ["M", "word"]
    venv.create(folder / ".venv", symlinks=True)  # the owner's run of the set-up is no edit, and is not refused
    assert (folder / ".env").exists()
    commit(crew.repo, {"meanwhile": ""})
    crew.team("tasks approve", task_id, "--commit", seen)
    crew.team("merge")

    task = crew.task(task_id)
    assert (len(crew.log()), crew.read("word", "main")) == (2, "the")
    assert {each["gate"] for each in task["gates"] if each["commit"] == task["commit"]} >= {"checks", "v1", "approval"}
    assert len(crew.runs("rival")) == 1


def test_a_running_task_stops_stays_stopped_and_goes_on_from_the_edits(team):
    crew = team()
    task_id = crew.add("first_time && { echo half > word; signal up; await never; }; cp word copy")
    crew.heard("up")

    folder = opened(crew, task_id)
    assert (folder / "word").read_text() == "half\n"
    (folder / "word").write_text("whole\n")
    act(crew, task_id, "reply", text="Go on")
    assert "taken it over" in crew.refusal("tasks retry", task_id)
    crew.panel.restart()
    other = at_rest(crew, "touch other")

    task = crew.task(task_id)
    assert (task["reason"], task["needs_owner"], len(task["runs"])) == ("taken_over", True, 1)
    assert opened(crew, task_id) == folder != opened(crew, other)
    crew.team("tasks hand-back", task_id)
    assert crew.settled(task_id)["status"] == "done"
    assert crew.read("copy") == "whole"
    assert "Edited by hand, and to be kept: word" in crew.prompts(crew.ada)[-1]


def test_edits_that_fail_the_check_do_not_leave_and_a_delivery_waits_for_good_ones(team):
    crew = team(check="! grep -q bad word", max_rounds=1)
    task_id = at_rest(crew)
    folder = opened(crew, task_id)
    (folder / "word").write_text("bad\n")
    assert "has not passed its gates with your edits" in crew.refusal("merge", task_id)
    assert crew.log() == []

    (opened(crew, task_id) / "word").write_text("good\n")
    act(crew, task_id, "hand-back")
    assert crew.read("word", crew.team("deliver", task_id)["branch"]) == "good"


def test_an_automatic_merge_leaves_an_opened_task_and_late_edits_become_a_linked_task(team):
    crew = team()
    first = at_rest(crew)
    folder = opened(crew, first)
    crew.api("PATCH", "", {"auto_merge": True}).raise_for_status()
    crew.until(at_rest(crew, "touch other"), status="done")
    (folder / "word").write_text("the\n")
    assert "word" not in crew.files("main")
    act(crew, first, "hand-back")
    crew.team("merge")
    assert (len(crew.log()), crew.read("word", "main")) == (2, "the")

    (folder / "word").write_text("the end\n")
    assert crew.until(first, taken_over=True)["needs_owner"]
    linked = act(crew, first, "hand-back")
    crew.settled(linked["id"])
    crew.team("merge")
    assert (linked["kind"], crew.read("word", "main")) == ("edits", "the end")
    assert not crew.task(first)["needs_owner"]


def test_a_late_edit_that_conflicts_with_a_later_round_goes_to_the_author(team):
    crew = team(approval=True)
    task_id = at_rest(crew, "grep -s mine word > both; echo teh > word")
    folder = opened(crew, task_id)
    assert act(crew, task_id, "hand-back")["reason"] == "approval"
    crew.reply(task_id, "echo theirs > word")
    (folder / "word").write_text("mine\n")

    act(crew, task_id, "approve")

    task = crew.settled(task_id)
    assert (task["reason"], crew.read("both", task["branch"])) == ("approval", "mine")
    assert ("approval", "pass") not in gates_of(task)


def test_edits_in_the_authors_worktree_are_taken_too(team):
    crew = team(approval=True)
    first = at_rest(crew, TELLS_WHERE)
    (worktree_of(crew, first) / "word").write_text("the\n")
    act(crew, first, "approve")
    crew.settled(first)
    (worktree_of(crew, first) / "more").write_text("")
    crew.team("merge")
    assert (len(crew.log()), crew.read("word", "main"), "more" in crew.files("main")) == (1, "the", True)

    second = at_rest(crew, TELLS_WHERE)
    (worktree_of(crew, second) / "fix").write_text("")
    assert "fix" in crew.reply(second, "test -e fix && touch seen")["files"]
    assert "seen" in crew.task(second)["files"]


@pytest.mark.parametrize("command", ["merge", "deliver"])
def test_only_the_worktrees_of_tasks_that_leave_are_looked_at(team, command):
    crew = team(check="! grep -qs bad word", max_rounds=1)
    crew.seat(bob := f"bob-{crew.name}", FOLLOWING)
    needed = at_rest(crew, TELLS_WHERE, "--agent", crew.ada)
    apart = at_rest(crew, "touch apart", "--agent", bob)
    dependant = at_rest(crew, "touch dependant", "--agent", bob, "--depends-on", needed)
    (worktree_of(crew, needed) / "word").write_text("bad\n")

    crew.team(command, apart)
    assert crew.read("word", crew.task(needed)["branch"]) == "teh"

    assert f"This needs #{needed}" in crew.refusal(command, dependant)
    assert "word" not in crew.files("main")
    assert "bad" in git(crew.repo, "log", "--patch", crew.task(needed)["branch"])


def test_a_finished_subtask_opens_as_its_goal(team):
    crew = team(approval=True)
    lead = (
        f"first_time && jaw team tasks create {crew.name} Part --desc 'DO: echo teh > word; pwd > $SIGNALS/where'; true"
    )
    crew.seat("lead", lead, "--role", "leader")
    goal = crew.settled(crew.add("true", "--agent", "lead"))

    answer = act(crew, goal["subtasks"][0], "open")
    Path(answer["path"], "word").write_text("the\n")
    Path((crew.signals / "where").read_text().strip(), "more").write_text("more\n")
    act(crew, goal["id"], "approve")
    crew.team("merge", goal["id"])

    assert (answer["id"], len(crew.log()), crew.read("word", "main")) == (goal["id"], 1, "the")
    assert crew.read("more", "main") == "more"


def test_what_cannot_be_taken_is_refused_and_nothing_is_lost_to_a_drop_a_discard_or_a_destroy(team):
    crew = team()
    task_id = at_rest(crew, "touch word .git/hooks-of-mine; git config alias.mine status")
    folder = opened(crew, task_id)
    (folder / "mine").write_text("mine\n")
    git(folder, "add", "mine")
    assert git(folder, "config", "--local", "core.hooksPath") == ".git/hooks"
    assert "mine" not in (folder / ".git/config").read_text() and not (folder / ".git/hooks-of-mine").exists()
    (folder / "link").symlink_to(crew.signals)
    assert "`link`" in crew.refusal("merge")

    [trash] = crew.team("tasks drop-edits", task_id)["trash"]
    assert (Path(trash, "mine").exists(), (folder / "mine").exists()) == (True, False)
    assert not crew.task(task_id)["taken_over"]

    opened(crew, task_id)
    (folder / "second").write_text("")
    assert act(crew, task_id, "revert")["reason"] == "discarded"
    crew.until(task_id, taken_over=True, status="cancelled")
    assert crew.team("lifecycle destroy")["open_folders"] == [str(folder)]
    assert (folder / "second").exists()


def test_a_task_that_never_ran_is_finished_by_hand_and_only_by_the_owner(team):
    crew = team()
    task_id = crew.add("true", "--backlog")
    tried = crew.settled(crew.add(f"jaw team tasks open {crew.name} {task_id} 2>&1; true"))
    assert "Only the owner" in tried["result"]
    assert "no session" in crew.refusal("tasks open", task_id, "--resume", "--json")
    folder = opened(crew, task_id)
    assert act(crew, task_id, "hand-back")["status"] == "backlog"

    opened(crew, task_id)
    (folder / "word").write_text("the\n")
    assert act(crew, task_id, "hand-back", finished=True)["status"] == "done"
    assert crew.read("word") == "the"


def test_a_restore_names_the_folders_that_it_forgot_and_only_old_clean_ones_are_deleted(make_panel, repo):
    crew = Crew(make_panel(env={"JAW_KEEP_BRANCHES_DAYS": 0}), repo)
    ids = [crew.add("true", "--backlog") for _ in range(3)]
    clean, edited = (opened(crew, each) for each in ids[:2])
    for each in ids[:2]:
        act(crew, each, "cancel")
    backup = crew.panel.json("backup")["path"]
    forgotten = opened(crew, ids[2])
    crew.panel.kill()
    (edited / "word").write_text("")
    crew.panel.jaw("restore", backup)
    crew.panel.start()

    wait_for(lambda: not clean.exists(), 60, "the clean folder to go")
    crew.until(ids[1], taken_over=True)
    assert str(forgotten) in str(crew.team("inbox receive"))
    assert (edited / "word").exists() and forgotten.exists() and opened(crew, ids[2]) != forgotten
