import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from jaw_web.errors import Invalid
from tasks_app.git import GitError, Moved, Repository, find_checkout, git_problem
from tests.support.programs import need

from .support import commit, contents, git, script, side_commit, write


@pytest.fixture
def remote(root, tmp_path):
    git(tmp_path, "clone", "--bare", root, "remote.git")
    return str(tmp_path / "remote.git")


def test_find_checkout(root, tmp_path):
    found = find_checkout(root / "src")
    assert (found.root, found.branch, found.dirty, found.has_commits) == (root, "main", False, True)
    write(root, {"new.txt": ""})
    assert find_checkout(root).dirty
    git(root, "worktree", "add", "--detach", tmp_path / "linked")
    found = find_checkout(tmp_path / "linked/src")
    assert (found.root, found.branch, found.has_commits) == (tmp_path / "linked", None, True)
    git(tmp_path, "init", "empty")
    assert not find_checkout(tmp_path / "empty").has_commits
    assert [find_checkout(path) for path in (tmp_path, tmp_path / "absent", root / ".git")] == [None] * 3


def test_inherited_variables_are_ignored(worktree, root, base, tmp_path, monkeypatch):
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "wrong"))
    assert find_checkout(root).root == root
    write(worktree.folder, {"new.txt": ""})
    saved = worktree.snapshot("Work", author="A")
    assert [change.path for change in Repository(root).changes(base, saved)] == ["new.txt"]
    assert not (tmp_path / "wrong").exists()


def test_git_problem(tmp_path, monkeypatch):
    assert git_problem() == ""
    monkeypatch.setenv("PATH", f"{tmp_path}/bin")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/env").symlink_to(shutil.which("env", path=os.defpath))
    assert "not found" in git_problem()
    script(tmp_path / "bin/git", "echo git version 2.34.1")
    assert "needs git 2.38" in git_problem()


def test_a_missing_repository_is_named(tmp_path):
    with pytest.raises(GitError, match=r"no git repository at .*gone"):
        Repository(tmp_path / "gone").tip("main")


def test_a_private_repository_is_made_once_and_shows_its_files(tmp_path, git_home):
    (git_home / ".gitconfig").unlink()
    path = tmp_path / "teams/private"
    with ThreadPoolExecutor(3) as pool:
        repository, *others = pool.map(Repository.create_private, [path] * 3)
    start = repository.tip("main")
    assert [other.tip("main") for other in others] == [start, start]
    assert git(path, "status", "--porcelain") == git(path, "ls-tree", "main") == ""
    repository.tidy()
    write(git_home, {".gitconfig": "[user]\nname = User\nemail = user@example.com\n"})
    repository.advance("main", side_commit(path, {"report.md": "Done"}), start)
    assert contents(path) == {"report.md": b"Done"}


def test_branches_travel_between_mirrors(remote, base, tmp_path):
    one, two = (Repository.mirror(tmp_path / name, remote) for name in ("one", "two"))
    assert (one.tip("main"), one.checkouts()) == (base, [])
    first, second = (one.commit_tree(one.tree_of(base), [base], message) for message in "12")
    branch = "jaw/web/task/1"
    one.push(remote, branch, first, expected=None)
    for stale in (None, base):
        with pytest.raises(Moved):
            one.push(remote, branch, second, expected=stale)
    two.fetch(remote, ["jaw/web/*", "jaw/none/*"])
    assert two.tip(branch) == first
    one.push(remote, branch, second, expected=first)
    two.fetch(remote, [branch])
    assert two.tip(branch) == second
    two.push(remote, branch, base, expected=second)
    assert Repository(remote).tip(branch) == base


def test_fetch_does_not_overwrite_the_users_commits(repository, root, remote):
    mine = commit(root, {})
    git(root, "switch", "--detach")
    with pytest.raises(GitError, match="non-fast-forward"):
        repository.fetch(remote, ["main"])
    assert repository.tip("main") == mine


def test_remote_failures_name_their_cause(repository, remote, base, tmp_path):
    script(tmp_path / "remote.git/hooks/pre-receive", "echo protected; exit 1")
    with pytest.raises(GitError, match="protected") as raised:
        repository.push(remote, "new", base, expected=None)
    assert not isinstance(raised.value, Moved)
    with pytest.raises(GitError, match="does not appear to be a git repository"):
        Repository.mirror(tmp_path / "mirror", str(tmp_path / "absent"))
    assert Repository.mirror(tmp_path / "mirror", remote).tip("main") == base
    with pytest.raises(Invalid):
        repository.fetch("--upload-pack=true", ["main"])


def test_a_silent_remote_times_out_and_leaves_no_process(repository, root, remote, tmp_path):
    git(root, "remote", "add", "origin", remote)
    git(root, "config", "remote.origin.uploadpack", script(tmp_path / "hang", "exec sleep 60"))
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(GitError, match="did not finish"):
        repository.fetch("origin", ["jaw/*"], seconds=0.3)
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("spelling", ["origin", "{}", "file://{}"])
def test_push_takes_lfs_objects_along(repository, root, remote, tmp_path, spelling):
    need("git-lfs")
    git(root, "remote", "add", "origin", remote)
    git(root, "lfs", "install", "--local", "--skip-repo")
    tip = commit(root, {".gitattributes": "*.bin filter=lfs -text\n", "x.bin": "content"})
    repository.push(spelling.format(remote), "jaw/x", tip, expected=None)
    assert list(contents(tmp_path / "remote.git/lfs/objects").values()) == [b"content"]
