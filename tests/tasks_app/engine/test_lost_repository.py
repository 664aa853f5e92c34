"""The user moves the repository, clones it again or deletes the team's branches. Nothing is lost, and work goes on."""

import itertools
import shutil
from pathlib import Path

import pytest
from django.urls import reverse

from tests.support.crew import Crew
from tests.support.repos import commit, git

_numbers = itertools.count(1)


@pytest.fixture
def crew(shared_panel, repo):
    crew = Crew(shared_panel, repo, f"crew{next(_numbers)}")
    crew.seat(f"ann-{crew.name}")
    return crew


def done(crew, script):
    task = crew.settled(crew.add(script))
    assert task["status"] == "done", task
    return task["id"]


def clone_again(repo):
    old = repo.rename(repo.with_name("old"))
    git(repo.parent, "clone", "--no-local", "--single-branch", old, repo)


def texts_in(folder, name):
    return [file.read_text() for file in Path(folder).rglob(name)]


@pytest.mark.parametrize("mishap", [lambda repo: repo.rename(repo.with_name("moved")), clone_again])
def test_destroying_a_team_moves_what_git_cannot_save_to_the_trash(crew, mishap):
    done(crew, "echo a > a")
    crew.add("echo precious > only-copy; signal wrote; await never")
    crew.heard("wrote")
    mishap(crew.repo)

    assert texts_in(crew.team("lifecycle destroy")["trash"], "only-copy") == ["precious\n"]


def test_a_team_without_a_repository_says_where_its_files_are(shared_panel):
    crew = Crew(shared_panel, None, "private")
    crew.seat("writer")
    done(crew, "echo a > a")

    folder = crew.team("status")["folder"]

    assert f"The files are in {folder}." in shared_panel.jaw("team", "merge", "private").stdout
    assert (Path(folder) / "a").read_text() == "a\n"
    assert folder in shared_panel.logged_in().get(reverse("team-settings", args=["private"])).text


def test_a_deleted_or_rewound_integration_branch_is_rebuilt(crew):
    done(crew, "echo a > a")
    unwanted = done(crew, "echo unwanted > unwanted")
    done(crew, "echo b >> a")
    crew.team("tasks revert", unwanted)
    git(crew.repo, "branch", "--force", crew.integration, "main")
    done(crew, "echo c >> a")
    git(crew.repo, "branch", "-D", crew.integration)
    commit(crew.repo, {"mine": "mine"})

    crew.team("merge")

    assert (crew.files("main"), crew.read("a", "main")) == (["README.md", "a", "mine"], "a\nb\nc")
    assert len(crew.log()) == 4


def test_an_integration_branch_that_was_moved_anywhere_is_put_back(crew):
    repo, first = crew.repo, git(crew.repo, "rev-parse", "main")
    commit(repo, {"mine": "mine"})
    done(crew, "echo a > a")
    unwanted = done(crew, "echo unwanted > unwanted")
    before_the_discard = git(repo, "rev-parse", crew.integration)
    crew.team("tasks revert", unwanted)
    stray = git(repo, "commit-tree", "-p", first, "-m", "Stray", f"{first}^{{tree}}")
    unrelated = git(repo, "commit-tree", "-m", "Unrelated", f"{first}^{{tree}}")

    for elsewhere in (before_the_discard, stray, unrelated):
        git(repo, "branch", "--force", crew.integration, elsewhere)
        done(crew, "test ! -e unwanted && echo more >> a")
    git(repo, "branch", "--force", crew.integration, f"{crew.integration}~")
    crew.team("merge")
    git(repo, "branch", "--force", crew.integration, first)
    done(crew, "cp mine copy")
    crew.team("merge")

    assert (crew.files("main"), crew.read("a", "main")) == (["README.md", "a", "copy", "mine"], "a\nmore\nmore\nmore")
    rescued = git(repo, "branch", "--list", "--format=%(objectname)", f"jaw/{crew.name}/rescued/*")
    assert set(rescued.split()) == {stray, unrelated}


def test_the_user_may_add_to_the_last_commit_of_the_integration_branch(crew):
    done(crew, "echo a > a")
    git(crew.repo, "switch", crew.integration)
    (crew.repo / "mine").write_text("mine")
    git(crew.repo, "add", "mine")
    git(crew.repo, "commit", "--amend", "--message", "Mine too")
    git(crew.repo, "switch", "main")

    crew.team("merge")

    assert crew.files("main") == ["README.md", "a", "mine"]


def test_a_branch_whose_last_commit_git_has_collected_is_rebuilt_from_its_tasks(crew):
    done(crew, "echo a > a")
    crew.team("tasks revert", done(crew, "echo unwanted > unwanted"))
    git(crew.repo, "branch", "--force", crew.integration, f"{crew.integration}~")
    git(crew.repo, "reflog", "expire", "--expire=now", "--all")
    git(crew.repo, "gc", "--prune=now")

    crew.team("merge")

    assert crew.files("main") == ["README.md", "a"]


def test_a_rebuilt_branch_keeps_how_a_conflict_with_the_target_was_resolved(shared_panel, repo):
    crew = Crew(shared_panel, repo, "resolving")
    crew.seat("resolver", "if first_time only; then echo theirs > a; else echo both > a; fi")
    done(crew, "true")
    commit(repo, {"a": "mine\n"})
    done(crew, "true")
    git(repo, "branch", "-D", crew.integration)

    crew.team("merge")

    assert crew.read("a", "main") == "both"


def test_work_that_was_merged_by_hand_before_the_branch_was_deleted_is_not_merged_again(crew):
    done(crew, "echo a > a")
    git(crew.repo, "merge", crew.integration)
    git(crew.repo, "branch", "-d", crew.integration)
    commit(crew.repo, {"a": "changed since\n"})
    done(crew, "echo b > b")

    crew.team("merge")

    assert (crew.read("a", "main"), len(crew.log())) == ("changed since", 3)


def test_a_team_goes_on_in_a_fresh_clone_and_says_what_is_not_there(crew):
    crew.team("edit", "--check", "true")
    lost = done(crew, "echo a > a")
    cut_off = crew.add("if first_time; then echo precious > draft; signal wrote; await cloned; fi; echo b > b")
    crew.heard("wrote")
    clone_again(crew.repo)
    shutil.rmtree(crew.repo.with_name("old"))
    crew.signal("cloned")
    assert crew.settled(cut_off)["status"] == "blocked"

    crew.team("tasks retry", cut_off)

    assert crew.settled(cut_off)["status"] == "done"
    assert texts_in(crew.panel.home / "trash", "draft") == ["precious\n"]
    assert crew.task(lost)["status"] == "failed"
    assert "no longer in the repository" in crew.task(lost)["detail"]
    crew.team("tasks retry", lost)
    assert crew.settled(lost)["status"] == "done"
    crew.team("merge")
    assert crew.files("main") == ["README.md", "a", "b"]
