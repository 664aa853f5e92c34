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
