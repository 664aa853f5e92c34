import pytest

from jaw_web.errors import Invalid

from .support import commit, contents, git, names, side_commit, write


def test_injected_and_copied_files_are_never_committed(worktree, root, base):
    folder = worktree.folder
    write(root, {".env": "KEY=1", "local/설정 [1].json": "{}", "local/deep/key": "k"})
    (root / ".env").chmod(0o600)
    assert worktree.inject("AGENTS.md", "규칙")
    assert worktree.copy_from(root, [".env", "local", "missing.*"]) == [".env", "local/deep/key", "local/설정 [1].json"]
    assert (folder / ".env").stat().st_mode & 0o777 == 0o600
    assert git(folder, "status", "--porcelain") == ""

    commit(folder, {".gitignore": "!*\n", ".env": "KEY=2", "local/mine": ""})
    assert names(root, worktree.snapshot("Work", author="A")) == names(root, base) | {"local/mine"}
    assert worktree.switch(base) is None
    assert (folder / "AGENTS.md").read_text() == "규칙"
    assert (folder / "local/설정 [1].json").exists()
    assert git(folder, "status", "--porcelain") == ""
    assert worktree.inject("AGENTS.md", "New")
    assert (folder / "AGENTS.md").read_text() == "New"
    worktree.switch(base, wipe_ignored=True)
    assert set(contents(folder)) == names(root, base)


@pytest.mark.parametrize("injected_again", [False, True])
def test_an_edit_makes_an_injected_file_the_agents_own(worktree, root, injected_again):
    worktree.inject("AGENTS.md", "Injected")
    write(worktree.folder, {"AGENTS.md": "Written\n"})
    if injected_again:
        assert not worktree.inject("AGENTS.md", "Injected")
    assert git(root, "show", f"{worktree.snapshot('Work', author='A')}:AGENTS.md") == "Written"


def test_the_repositorys_and_the_agents_files_are_not_overwritten(worktree, root):
    write(root, {"a.txt": "the user's edit"})
    write(worktree.folder, {"b.txt": None, "notes.md": "the agent's"})
    before = contents(worktree.folder)
    assert not any(worktree.inject(name, "x") for name in ("a.txt", "b.txt", "notes.md", "src", "a.txt/x"))
    assert worktree.copy_from(root, ["*"]) == []
    assert contents(worktree.folder) == before


def test_an_injected_file_gives_way_to_a_real_one(worktree, root, base):
    real = side_commit(root, {"AGENTS.md": "Real\n"})
    worktree.inject("AGENTS.md", "Injected")
    worktree.switch(real)
    assert not worktree.inject("AGENTS.md", "Injected")
    assert (worktree.folder / "AGENTS.md").read_text() == "Real\n"
    write(worktree.folder, {"AGENTS.md": "Edited\n"})
    assert git(root, "show", f"{worktree.switch(base)}:AGENTS.md") == "Edited"
    write(worktree.folder, {"AGENTS.md": "Written\n"})
    assert "AGENTS.md" in names(root, worktree.snapshot("Work", author="A"))


@pytest.mark.parametrize("path", ["../x", "/x", "a/../../x", ".git/config", ".GIT/config", ""])
def test_paths_cannot_leave_the_folder(worktree, root, path):
    with pytest.raises(Invalid):
        worktree.inject(path, "x")
    with pytest.raises(Invalid):
        worktree.copy_from(root, [path])


def test_links_are_followed_neither_into_nor_out_of_it(worktree, root, tmp_path):
    folder, outside = worktree.folder, tmp_path / "outside"
    write(outside, {"file": "private"})
    write(root, {"local/file": "copy"})
    (root / "link").symlink_to(outside / "file")
    (folder / "local").symlink_to(outside)
    worktree.inject("AGENTS.md", "One")
    (folder / "AGENTS.md").unlink()
    (folder / "AGENTS.md").symlink_to(outside / "file")

    assert not worktree.inject("AGENTS.md", "Two")
    assert not worktree.inject("local/new", "x")
    assert worktree.copy_from(root, ["local/*", "link"]) == []
    assert contents(outside) == {"file": b"private"}
