"""A run may check out any branch. The work that it started from, which that branch lacks, stays."""

import pytest

from .support import git, write


@pytest.fixture
def ahead(worktree):
    """On work that the user's branch lacks."""
    write(worktree.folder, {"unmerged.txt": "unmerged\n", "a.txt": "theirs\n"})
    worktree.switch(worktree.snapshot("Unmerged", author=None))
    return worktree


def changed_by(worktree, *steps):
    before = worktree.head
    for step in steps:
        write(worktree.folder, step) if isinstance(step, dict) else git(worktree.folder, *step.split())
    after = worktree.snapshot("Work", author=None)
    assert worktree.snapshot("Again", author=None) == after
    return {change.path: change.status for change in worktree.repository.changes(before, after)}


NEW, COMMIT = {"new.txt": "new\n"}, ("add --all", "commit -m New")


@pytest.mark.parametrize(
    "steps",
    [
        ("checkout main", NEW),
        ("switch --detach main", NEW, *COMMIT, "switch -c feature"),
        (NEW, *COMMIT, "checkout main", "checkout work"),
        ("checkout main", NEW, *COMMIT, "merge --no-edit work"),
    ],
)
def test_only_the_runs_own_edits_are_its_change(ahead, steps):
    assert changed_by(ahead, *steps) == {"new.txt": "added"}
    assert (ahead.folder / "unmerged.txt").exists()


def test_an_edit_of_the_same_lines_is_laid_out_as_a_conflict(ahead):
    before = ahead.head
    changed_by(ahead, "checkout main", {"a.txt": "mine\n"})
    assert ahead.repository.conflict_markers(before, ahead.head) == ["a.txt"]


@pytest.mark.parametrize("steps", [("checkout -b feature", "rm unmerged.txt"), ("reset --hard main",)])
def test_a_run_can_still_take_work_back_on_purpose(ahead, steps):
    assert changed_by(ahead, *steps)["unmerged.txt"] == "deleted"


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ((NEW, *COMMIT, "checkout main"), "on the branch `work`"),
        (("switch -c try", NEW, *COMMIT, "switch work"), "on the branch `try`"),
        (("switch -c try", NEW, *COMMIT, "switch work", "merge try"), ""),
        (("switch -c try", NEW, *COMMIT, "switch work", "branch -D try"), ""),
        ((NEW, "stash -u"), "stash"),
        ((NEW, "stash -u", "stash apply"), ""),
    ],
)
def test_work_that_a_run_left_in_git_alone_is_reported(worktree, steps, said):
    changed_by(worktree, *steps)
    assert [said in line for line in worktree.not_kept] == [True] * bool(said)


def test_a_run_finds_the_default_branch_the_upstream_and_a_branch_named_like_its_own(worktree, root, base):
    git(root, "remote", "add", "origin", root)
    git(root, "fetch", "origin")
    git(root, "remote", "set-head", "origin", "main")
    git(root, "branch", "--set-upstream-to", "origin/main")
    git(root, "branch", "work/x")
    worktree.switch(base)

    asked = ("origin/HEAD", "@{upstream}", "main@{upstream}", "work/x")
    assert git(worktree.folder, "rev-parse", "--abbrev-ref", *asked).split() == [*["origin/main"] * 3, "work/x"]
    assert git(worktree.folder, "remote") == ""
    assert changed_by(worktree, NEW, *COMMIT) == {"new.txt": "added"}
