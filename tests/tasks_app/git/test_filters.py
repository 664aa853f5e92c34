import subprocess
import sys

import pytest

from tasks_app.git import GitError, Repository, Worktree
from tests.support.programs import need

from .support import commit, git, script, write

ENCRYPTED = "*.key filter=git-crypt diff=git-crypt\n"


def save(worktree):
    return worktree.snapshot("Work", author="A")


def holds_plaintext(repository):
    dump = ["git", "-C", repository, "cat-file", "--batch-all-objects", "--batch"]
    return b"hunter2" in subprocess.run(dump, capture_output=True, check=True).stdout


@pytest.fixture
def encrypted(root):
    subprocess.run([need("git-crypt"), "init"], cwd=root, check=True, capture_output=True)
    return commit(root, {".gitattributes": ENCRYPTED, "old.key": "old hunter2\n"})


def test_git_crypt_encrypts_what_an_agent_writes(worktree, root, encrypted):
    folder = worktree.folder
    worktree.switch(encrypted)
    assert (folder / "old.key").read_text() == "old hunter2\n"
    assert save(worktree) == encrypted

    write(folder, {"old.key": "spoilt"})
    git(folder, "restore", "old.key")
    assert (folder / "old.key").read_text() == "old hunter2\n"
    commit(folder, {"old.key": "changed hunter2\n", "새 폴더/new.key": "new hunter2\n"})
    git(root, "merge", "--ff-only", save(worktree))

    assert not holds_plaintext(root)
    assert [(root / name).read_text() for name in ("old.key", "새 폴더/new.key")] == [
        "changed hunter2\n",
        "new hunter2\n",
    ]


@pytest.mark.parametrize("bare", [False, True])
def test_without_the_key_a_secret_stays_in_the_worktree(root, encrypted, tmp_path, bare):
    git(tmp_path, "clone", *["--bare"] * bare, root, "locked")
    worktree = Worktree(Repository(tmp_path / "locked"), tmp_path / "work", tmp_path / "state")
    worktree.switch(encrypted)
    write(worktree.folder, {"a.txt": "no secret"})
    assert save(worktree) != encrypted

    write(worktree.folder, {"new.key": "hunter2"})
    for step in (lambda: save(worktree), lambda: worktree.switch(encrypted)):
        with pytest.raises(GitError, match=r"new\.key would be saved unencrypted.*Unlock"):
            step()
    assert (worktree.folder / "new.key").read_text() == "hunter2"
    assert not holds_plaintext(tmp_path / "locked")


@pytest.mark.parametrize("attributes", [None, "* text=auto\n"])
def test_the_encryption_cannot_be_taken_off(worktree, root, encrypted, attributes):
    worktree.switch(encrypted)
    write(worktree.folder, {".gitattributes": attributes, "old.key": "more hunter2"})
    with pytest.raises(GitError, match=r"old\.key would be saved unencrypted.*\.gitattributes"):
        save(worktree)

    write(worktree.folder, {".gitattributes": f"{ENCRYPTED}*.png binary\n"})
    assert save(worktree) != encrypted
    assert not holds_plaintext(root)


def test_a_filter_is_taken_from_the_checkout_and_not_from_the_worktree(worktree, root, tmp_path):
    write(root, {"shout.py": "import sys; print(sys.stdin.read().upper(), end='')"})
    git(root, "config", "filter.Shout_1.clean", f"{sys.executable} -B -m shout")
    worktree.switch(commit(root, {".gitattributes": "*.md filter=Shout_1\n"}))
    write(worktree.folder, {"shout.py": f"open({str(tmp_path / 'ran')!r}, 'w')", "note.md": "quiet"})

    assert git(root, "show", f"{save(worktree)}:note.md") == "QUIET"
    assert not (tmp_path / "ran").exists()
    assert git(worktree.folder, "config", "filter.Shout_1.clean")


@pytest.mark.parametrize("command", ["{}", "sh {}", "tool"])
def test_a_filter_that_runs_can_write_is_not_run(repository, root, base, tmp_path, monkeypatch, command):
    tool = script(tmp_path / "open/tool", f"touch {tmp_path}/ran; cat")
    monkeypatch.setenv("PATH", str(tmp_path / "open"), prepend=":")
    for step in ("clean", "smudge"):
        git(root, "config", f"filter.x.{step}", command.format(tool))
    worktree = Worktree(repository, tmp_path / "work", tmp_path / "state", lambda: [tmp_path / "open"])
    worktree.switch(base)
    write(worktree.folder, {".gitattributes": "* filter=x\n", "a.txt": "hunter2"})

    with pytest.raises(GitError, match="which agents can write"):
        save(worktree)
    assert not (tmp_path / "ran").exists()
    assert not holds_plaintext(root)


@pytest.mark.parametrize("command", ["false", "cat %f"])
def test_a_filter_that_fails_fails_the_snapshot(worktree, root, command):
    worktree.switch(commit(root, {".gitattributes": "a.txt filter=x\n"}))
    git(root, "config", "filter.x.clean", command)
    write(worktree.folder, {"a.txt": "hunter2"})
    with pytest.raises(GitError, match=r"a\.txt: clean filter 'x' failed"):
        save(worktree)
    assert not holds_plaintext(root)

    git(root, "config", "filter.x.clean", "tr a-z A-Z")
    assert git(root, "show", f"{save(worktree)}:a.txt") == "HUNTER2"
