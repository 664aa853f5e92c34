"""What a snapshot keeps out, and what it takes although git ignores it."""

import venv

import pytest

from jaw_web import limits

from .support import commit, git, init, names, write
from .test_worktree import START, save


@pytest.mark.parametrize(
    ("target", "is_held"), [("../a.txt", False), ("../../a.txt", True), ("/usr", True), ("../.git/config", True)]
)
def test_only_a_link_that_stays_inside_is_taken(worktree, root, target, is_held):
    (worktree.folder / "src/link").symlink_to(target)
    assert ("src/link" not in names(root, save(worktree))) == bool(worktree.held_back) == is_held


def test_bulk_never_reaches_the_repository_and_the_rest_of_the_work_does(worktree, root, base, monkeypatch):
    monkeypatch.setattr(limits, "NEW_FILES", 5)
    monkeypatch.setattr(limits, "NEW_FILE_BYTES", 100)
    flood = {f"src/vendor/{number % 3}/{number}": str(number) for number in range(9)}
    write(worktree.folder, flood | {"dump": "x" * 101, "src/real.py": "1", "a.txt": "y" * 101})

    saved = save(worktree)

    assert names(root, saved) == START | {"src/real.py"}
    assert [each.place for each in worktree.held_back] == ["src/vendor/", "dump"]
    assert "dangling blob" not in git(root, "fsck", "--no-progress")
    worktree.switch(base, keep_held_back=True)
    assert names(root, worktree.snapshot("All", author=None, with_bulk=True)) == {*START, *flood, "dump"}


def test_a_virtualenv_that_a_run_made_is_held_back_whole(worktree, root):
    venv.create(worktree.folder / "env", symlinks=True)
    write(worktree.folder, {"env/.gitignore": "", "fixture/pyvenv.cfg": ""})  # from 3.13 on, it would ignore itself
    git(worktree.folder, "add", "--all")
    assert names(root, save(worktree)) == START | {"fixture/pyvenv.cfg"}
    assert [(each.place, each.cause) for each in worktree.held_back] == [("env/", "a virtualenv")]


def test_what_a_set_up_installed_stays_and_is_no_part_of_the_work_though_the_project_does_not_ignore_it(
    worktree, root, base
):
    venv.create(worktree.folder / "env", symlinks=True)
    write(worktree.folder, {"src/shop.egg-info/PKG-INFO": "", "made/by-the-set-up": ""})
    worktree.after_setup()
    write(worktree.folder, {"env/lib/later.py": "", "made/by-the-agent": ""})
    git(worktree.folder, "add", "--all")

    assert names(root, save(worktree)) == START | {"made/by-the-set-up", "made/by-the-agent"}
    assert not worktree.held_back
    worktree.switch(base)
    assert (worktree.folder / "env/bin/python").exists()


def test_what_is_held_back_does_not_reach_the_next_task(worktree, base):
    (worktree.folder / "outward").symlink_to("/usr")
    assert save(worktree) == base
    worktree.switch(base)
    assert not (worktree.folder / "outward").is_symlink()


def test_add_by_force_and_remove_from_the_index_are_honoured(worktree, root):
    write(root, {"node_modules/old": "1"})
    git(root, "add", "--force", "node_modules/old")
    worktree.switch(commit(root, {}))
    write(worktree.folder, {"node_modules/wanted": "2", "node_modules/other": "3"})
    git(worktree.folder, "add", "--force", "node_modules/wanted")
    git(worktree.folder, "rm", "--cached", "node_modules/old", "a.txt")
    git(worktree.folder, "mv", "b.txt", "moved.txt")
    write(worktree.folder, {"b.txt": "b\n"})

    saved = save(worktree)

    assert names(root, saved) == START - {"a.txt"} | {"node_modules/wanted", "moved.txt"}
    assert (save(worktree), worktree.switch(saved), save(worktree)) == (saved, None, saved)


def test_a_reset_that_takes_earlier_work_out_of_the_index_does_not_delete_it(worktree, root):
    write(worktree.folder, {"earlier": "1"})
    worktree.switch(earlier := save(worktree))
    git(worktree.folder, "reset", "main")
    assert save(worktree) == earlier


def test_a_mode_that_is_set_in_the_index_is_honoured(worktree, root):
    write(worktree.folder, {"new.sh": "", "later.sh": ""})
    git(worktree.folder, "add", "--chmod=+x", "a.txt", "new.sh")
    git(worktree.folder, "add", "later.sh")
    (worktree.folder / "later.sh").chmod(0o755)
    listed = git(root, "ls-tree", save(worktree)).splitlines()
    assert [line.split()[-1] for line in listed if line.startswith("100755")] == ["a.txt", "later.sh", "new.sh"]


def test_a_tracked_file_that_swells_is_held_back_and_waits_for_its_task_alone(worktree, root, monkeypatch):
    monkeypatch.setattr(limits, "NEW_FILE_BYTES", 100)
    worktree.switch(start := commit(root, {"large": "x" * 200}))
    write(worktree.folder, {"a.txt": "y" * 200, "large": "z" * 250})

    worktree.switch(saved := save(worktree), keep_held_back=True)

    assert git(root, "diff", "--name-only", start, saved) == "large"
    assert (worktree.folder / "a.txt").read_text() == "y" * 200
    worktree.switch(saved)
    assert (worktree.folder / "a.txt").read_text() == "a\n"


def test_a_submodule_is_moved_and_removed_as_the_run_did_and_what_cannot_be_is_said(worktree, root, tmp_path):
    first = init(tmp_path / "library", {"lib.py": "1"})
    commit(tmp_path / "library", {"lib.py": "2"})
    add = ("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library")
    for name in ("moved", "set", "unknown", "removed"):
        git(root, *add, name)
    worktree.switch(start := commit(root, {}))
    git(worktree.folder / "moved", "checkout", first)
    git(worktree.folder, "add", "moved")
    git(worktree.folder, "update-index", "--cacheinfo", f"160000,{first},set")
    git(worktree.folder, "update-index", "--cacheinfo", f"160000,{'1' * 40},unknown")
    git(worktree.folder, "rm", "removed")
    git(worktree.folder, *add, "new")

    saved = save(worktree)

    changed = git(root, "diff", "--name-only", start, saved).split()
    assert changed == [".gitmodules", "moved", "new/lib.py", "removed", "set"]
    assert git(root, "rev-parse", f"{saved}:moved", f"{saved}:set").split() == [first, first]
    assert ([line.split("`")[1] for line in worktree.not_kept], worktree.left_out) == (["new", "unknown"], [])
    assert (worktree.switch(saved), (worktree.folder / "set/lib.py").read_text()) == (None, "1")
    assert (worktree.switch(start), (worktree.folder / "removed/lib.py").read_text()) == (None, "2")
    assert (save(worktree), worktree.not_kept, worktree.left_out) == (start, [], [])


def test_a_copied_secret_stays_out_even_when_added_by_force(worktree, root, base):
    write(root, {".env": "KEY=1\n"})
    worktree.copy_from(root, [".env"])
    git(worktree.folder, "add", "--force", ".env")
    assert save(worktree) == base
    assert "`.env` was added to git" in worktree.not_kept[0]
