"""A real process is killed before and after each git command of an operation, which is then repeated."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest

from tasks_app.git import Worktree
from tests.support.programs import CHECKOUT

from .support import contents, git, init, names, script, side_commit, write

PROGRAM = """
import os, sys
from pathlib import Path
from tasks_app.git import Repository, Worktree

root, folder, state, target, step = sys.argv[1:]
worktree = Worktree(Repository(root), Path(folder), Path(state))
os.environ["KILL_AT"] = step
worktree.switch(target) if target else worktree.snapshot("Work", author="A")
"""


@pytest.fixture
def killed_at(root, tmp_path):
    """Run the operation with a `git` that kills its caller at one step. Returns whether that step was reached."""
    counter = tmp_path / "steps"
    script(
        tmp_path / "bin/git",
        f"""step() {{
            [ -n "$KILL_AT" ] || return
            echo >> {counter}
            if [ $(wc -l < {counter}) -eq $KILL_AT ]; then touch "$STATE/index.lock"; kill -9 $PPID; exit 1; fi
        }}
        step; {shutil.which("git")} "$@"; status=$?; step; exit $status""",
    )

    def run(worktree, target, step):
        counter.write_text("")
        env = {**os.environ, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "STATE": str(worktree.git_dir)}
        command = [sys.executable, "-c", PROGRAM, root, worktree.folder, worktree.git_dir, target, str(step)]
        status = subprocess.run(command, env=env, cwd=CHECKOUT, check=False).returncode
        assert status in (0, -9)
        return status == -9

    return run


def steps():
    """Before the first command, then after each: nothing but file writes lies between two commands."""
    return itertools.chain([1], itertools.count(2, 2))


def test_switch_keeps_the_edits_and_invents_none(worktree, root, base, killed_at):
    other = side_commit(root, {"a.txt": "other\n", "b.txt": None, "d.txt": "d\n"})
    for step in steps():
        write(worktree.folder, {"new.txt": f"{step}\n"})
        if not killed_at(worktree, other, step):
            break
        rescue = worktree.switch(other)
        assert git(root, "diff", "--name-only", base, rescue) == "new.txt"
        assert git(root, "show", f"{rescue}:new.txt") == str(step)
        assert set(contents(worktree.folder)) == names(root, other)
        assert git(worktree.folder, "status", "--porcelain") == ""
        assert worktree.switch(base) is None
    assert step > 10


def test_snapshot_commits_once(worktree, root, base, killed_at):
    init(worktree.folder / "nested", {"n.txt": ""})
    for step in steps():
        head = worktree.head
        write(worktree.folder, {"a.txt": f"{step}\n"})
        git(worktree.folder, "init", f"more{step}")
        if not killed_at(worktree, "", step):
            break
        saved = worktree.snapshot("Work", author="A")
        assert git(root, "rev-parse", f"{saved}^") == head
        assert names(root, saved) == names(root, base) | {"nested/n.txt"}
        assert git(root, "show", f"{saved}:a.txt") == str(step)
    assert step > 10


def test_a_half_written_checkout_is_nobodys_work(repository, root, base, tmp_path, killed_at):
    worktree = Worktree(repository, tmp_path / "work", tmp_path / "state")
    assert killed_at(worktree, base, 6)
    write(worktree.folder, {"a.txt": "ha", "b.txt": None})
    (worktree.git_dir / "index").write_bytes(b"")
    assert not worktree.exists
    assert worktree.snapshot("Work", author="A") == base
    assert worktree.switch(base) is None
    assert contents(worktree.folder) == contents(root)
