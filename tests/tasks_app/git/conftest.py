import os

import pytest

from tasks_app.git import Repository, Worktree

from .support import git, init, write


@pytest.fixture(autouse=True)
def git_home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    write(home, {".gitconfig": "[user]\nname = User\nemail = user@example.com\n"})
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "SSH_")) or name == "EMAIL":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "내 project"
    init(folder, {"a.txt": "a\n", "b.txt": "b\n", "src/c.txt": "c\n", ".gitignore": ".env\nnode_modules/\n"})
    return folder


@pytest.fixture
def base(root):
    return git(root, "rev-parse", "HEAD")


@pytest.fixture
def repository(root):
    return Repository(root)


@pytest.fixture
def worktree(repository, base, tmp_path):
    made = Worktree(repository, tmp_path / "work", tmp_path / "state")
    assert made.switch(base) is None
    return made
