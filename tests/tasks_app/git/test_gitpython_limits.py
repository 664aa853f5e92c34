"""Why tasks_app/git reads git's output itself: each test shows our answer beside that of GitPython's object.

If GitPython's half fails, the library has improved. See whether its object can now replace our code.
"""

import os

import psutil
import pytest
from git import BadName, Git, GitConfigParser, Repo

from tasks_app.git import GitError, Repository, Worktree
from tasks_app.git.process import Runner

from .support import git, init

LATIN_1 = os.fsdecode(b"caf\xe9")


@pytest.fixture
def theirs(root):
    with Repo(root) as opened:
        yield opened


def test_repo_follows_an_inherited_variable_into_another_repository(root, base, tmp_path, monkeypatch):
    init(tmp_path / "other", {"other.txt": "other\n"})
    monkeypatch.setenv("GIT_COMMON_DIR", str(tmp_path / "other/.git"))

    assert Repository(root).resolve("main") == Repository(root).tip("main") == base
    with Repo(root) as theirs:
        assert theirs.heads.main.commit.hexsha != base


def test_commits_and_heads_cannot_read_sha_256(tmp_path):
    git(tmp_path, "init", "--object-format=sha256", "--initial-branch=main", "new")
    git(tmp_path / "new", "commit", "--allow-empty", "-m", "Start")
    commit, tree = git(tmp_path / "new", "rev-parse", "main", "main^{tree}").split()

    ours = Repository(tmp_path / "new")
    assert (ours.tip("main"), ours.tree_of(commit)) == (commit, tree)
    with Repo(tmp_path / "new") as theirs:
        with pytest.raises(BadName):
            theirs.commit(commit)
        with pytest.raises(ValueError, match="Failed to parse"):
            _ = theirs.heads.main.commit


def test_a_commit_keeps_a_process_running(repository, theirs, base):
    before = set(psutil.Process().children())

    tree = repository.tree_of(base)
    assert not set(psutil.Process().children()) - before
    assert theirs.commit(base).tree.hexsha == tree
    assert set(psutil.Process().children()) - before


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize(("name", "shown"), [(":colon", ":colon"), (LATIN_1, "caf\ufffd")], ids=["colon", "Latin-1"])
def test_a_diff_loses_an_oddly_named_file(repository, worktree, theirs, base, name, shown):
    (worktree.folder / name).write_text("new\n")
    commit = worktree.snapshot("Add a file", author=None)

    assert [change.path for change in repository.changes(base, commit)] == [shown]
    assert not any(change.b_path for change in theirs.commit(base).diff(commit))


def test_the_index_cannot_be_of_version_4(root, repository, theirs, base, tmp_path):
    git(root, "config", "index.version", "4")
    git(root, "update-index", "--index-version", "4")
    ours = Worktree(repository, tmp_path / "work", tmp_path / "state")
    ours.switch(base)

    assert not ours.inject("a.txt", "The repository has its own.")
    with pytest.raises(AssertionError, match="version 4"):
        _ = theirs.index.entries


def test_the_config_parser_reads_only_utf_8(root, repository):
    git(root, "config", "user.name", LATIN_1)

    assert not repository.is_bare
    with pytest.raises(UnicodeDecodeError):
        GitConfigParser(root / ".git/config").getboolean("core", "bare")


def test_the_config_parser_writes_no_command_of_several_lines(root, worktree, base, tmp_path):
    git(root, "config", "filter.two.clean", "true\ncat")
    worktree.switch(base)

    assert git(worktree.folder, "config", "filter.two.clean").endswith("true\ncat")
    with GitConfigParser(tmp_path / "config", read_only=False) as theirs, pytest.raises(ValueError, match="LF"):
        theirs.set_value('filter "two"', "clean", "true\ncat")


def test_a_remote_ignores_instead_of(root, repository, theirs, tmp_path):
    git(root, "remote", "add", "origin", "short:project")
    git(root, "config", f"url.{tmp_path}/.insteadOf", "short:")

    assert repository.remote_urls() == {"origin": f"{tmp_path}/project"}
    assert theirs.remotes.origin.url == "short:project"


def test_git_runs_in_our_own_folder_when_its_folder_is_gone(root, base, tmp_path, monkeypatch):
    monkeypatch.chdir(root)

    with pytest.raises(GitError):
        Runner(tmp_path / "gone")("rev-parse", "HEAD")
    assert Git(tmp_path / "gone").rev_parse("HEAD") == base
