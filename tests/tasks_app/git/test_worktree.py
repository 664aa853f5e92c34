import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tasks_app.git import GitError, Repository, Worktree
from tests.support.programs import CHECKOUT, need

from .support import commit, contents, git, init, names, script, side_commit, write

START = {"a.txt", "b.txt", "src/c.txt", ".gitignore"}


def save(worktree):
    return worktree.snapshot("Work", author="프론트")


def test_it_is_made_on_first_use(repository, root, base, tmp_path):
    worktree = Worktree(repository, tmp_path / "a/work", tmp_path / "b/state")
    assert (worktree.exists, worktree.head) == (False, None)
    with pytest.raises(GitError, match="no worktree"):
        save(worktree)
    worktree.switch(base)
    assert (worktree.exists, worktree.head) == (True, base)
    assert contents(worktree.folder) == contents(root)
    assert save(worktree) == base


def test_everyday_git_works_inside_and_leaves_the_users_git_alone(worktree, root, base):
    git(root, "tag", "-a", "v1", "-m", "One")
    worktree.switch(base)
    before, folder = contents(root / ".git"), worktree.folder
    assert git(folder, "status", "--porcelain") == ""
    assert git(folder, "log", "--format=%H") == base
    assert git(folder, "describe") == "v1"
    write(folder, {"a.txt": "x\n"})
    assert "+x" in git(folder, "diff")
    git(folder, "stash")
    git(folder, "stash", "pop")
    git(folder, "restore", "a.txt")
    git(folder, "mv", "b.txt", "moved.txt")
    git(folder, "switch", "-c", "mine")
    commit(folder, {"new.txt": "new\n"})
    assert contents(root / ".git") == before

    saved = save(worktree)
    assert git(root, "log", "-1", "--format=%P %an %s", saved) == f"{base} 프론트 Work"
    assert names(root, saved) == START - {"b.txt"} | {"moved.txt", "new.txt"}
    assert save(worktree) == worktree.head == saved


def test_only_the_files_count(worktree, root):
    folder = worktree.folder
    shutil.rmtree(folder / ".git")
    odd = {"-rf": "1", "한 글.txt": "2", "*": "3", ":(top)x": "4", "new\nline": "5"}
    write(folder, {**odd, "a.txt": "A\n", ".env": "secret", "node_modules/x": ""})
    (folder / "b.txt").chmod(0o755)
    saved = save(worktree)
    assert names(root, saved) == START | set(odd)
    assert git(root, "show", f"{saved}:a.txt") == "A"
    assert git(root, "ls-tree", saved, "b.txt").startswith("100755")


def test_files_folders_and_links_may_trade_places(worktree, root, base, tmp_path):
    folder, outside = worktree.folder, tmp_path / "outside"
    write(outside, {"c.txt": "private"})
    write(folder, {"a.txt": None, "b.txt": None, "a.txt/inner": "x"})
    os.mkfifo(folder / "b.txt")
    shutil.rmtree(folder / "src")
    (folder / "src").symlink_to(outside)
    assert names(root, worktree.snapshot("Work", author=None, with_bulk=True)) == {".gitignore", "a.txt/inner", "src"}
    worktree.switch(base)
    assert contents(folder) == contents(root)
    assert contents(outside) == {"c.txt": b"private"}


def test_a_pipe_that_git_would_read_and_an_unreadable_file_stop_no_snapshot(worktree, root, monkeypatch):
    monkeypatch.setattr("tasks_app.git.files.PIPE_PATIENCE_SECONDS", 0.05)
    write(worktree.folder, {"src/closed": "x"})
    (worktree.folder / "src/closed").chmod(0)
    os.mkfifo(worktree.folder / "src/.gitignore")
    assert names(root, save(worktree)) == START | {"src/closed"}
    assert (worktree.folder / "src/closed").stat().st_mode & 0o777 == 0o400


def test_nested_repositories_become_plain_files(worktree, root, base):
    folder = worktree.folder
    init(folder / "app", {"main.py": "1", ".gitignore": "*.log\n", "x.log": "", ".env": ""})
    init(folder / "app/deep", {"lib.py": "2"})
    git(folder, "init", "empty")
    (folder / "a.txt").unlink()
    init(folder / "a.txt", {"inner": "3"})
    saved = save(worktree)
    assert names(root, saved) == START - {"a.txt"} | {"app/main.py", "app/.gitignore", "app/deep/lib.py", "a.txt/inner"}
    assert save(worktree) == saved
    assert worktree.switch(base) is None
    assert contents(folder) == contents(root)


def test_nothing_that_a_run_leaves_is_executed(worktree, root, base, tmp_path):
    folder, ran = worktree.folder, tmp_path / "ran"
    tool = script(folder / "tool.sh", f"touch {ran}; cat")
    init(folder / "nested", {"n.txt": "1"})
    for place in (folder, folder / "nested", root):
        for key in ("core.fsmonitor", *["filter.x.clean", "filter.x.smudge"] * (place != root)):
            git(place, "config", key, tool)
        git(place, "config", "filter.x.required", "true")
        for hook in ("reference-transaction", "post-index-change", "post-checkout", "pre-commit"):
            script(place / ".git/hooks" / hook, f"touch {ran}")
    write(folder, {".gitattributes": "* filter=x\n", "nested/n.txt": "2"})
    saved = save(worktree)
    worktree.switch(base)
    worktree.switch(saved)
    assert (folder / "nested/n.txt").read_text() == "2"
    assert not ran.exists()


def test_switch_rescues_edits_and_keeps_ignored_files(worktree, root, base):
    other = side_commit(root, {"b.txt": None, "d.txt": "d\n"})
    write(worktree.folder, {"a.txt": "edit\n", "new.txt": "new\n", "node_modules/x": "warm"})
    rescue = worktree.switch(other)
    assert git(root, "rev-parse", f"{rescue}^") == base
    assert git(root, "diff", "--name-only", base, rescue).split() == ["a.txt", "new.txt"]
    assert set(contents(worktree.folder)) == names(root, other) | {"node_modules/x"}
    assert git(worktree.folder, "status", "--porcelain") == ""
    assert worktree.switch(other, wipe_ignored=True) is None
    assert set(contents(worktree.folder)) == names(root, other)


def test_files_ignored_only_by_the_last_task_do_not_leak_into_the_next(worktree, base):
    write(worktree.folder, {".gitignore": "dist/\n", "dist/out.js": "built"})
    save(worktree)
    worktree.switch(base)
    assert save(worktree) == base


def test_a_file_committed_against_its_attributes_is_no_edit(worktree, root):
    commit(root, {"gradlew.bat": "echo\r\n"})
    write(root, {".gitattributes": "*.bat text eol=crlf\n"})
    git(root, "add", ".gitattributes")
    git(root, "commit", "-m", "Attributes")
    tip = git(root, "rev-parse", "HEAD")
    worktree.switch(tip)
    os.utime(worktree.folder / "gradlew.bat", (1, 1))
    assert git(worktree.folder, "status", "--porcelain") == " M gradlew.bat"
    assert save(worktree) == tip


def test_read_only_folders_give_way_and_unreadable_ones_block(worktree, root, base):
    def switch():
        program = "import sys, pathlib; from tasks_app.git import *; *paths, commit = sys.argv[1:];"
        program += "root, *rest = map(pathlib.Path, paths); Worktree(Repository(root), *rest).switch(commit)"
        command = [sys.executable, "-c", program, root, worktree.folder, worktree.git_dir, base]
        if os.geteuid() == 0:  # to whom permissions would not apply
            command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command]
        return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True).stderr

    write(worktree.folder, {"new/x": "", "src/c.txt": "edit"})
    (worktree.folder / "new").chmod(0)
    assert "Make that folder readable" in switch()
    for name in ("new", "src", ".git/objects"):
        (worktree.folder / name).chmod(0o555)
    assert switch() == ""
    assert contents(worktree.folder) == contents(root)


def test_discard_skips_the_rescue(worktree, root, base):
    write(worktree.folder, {"a.txt": "A\n", "b.txt": None, "junk/x": ""})
    assert worktree.switch(base, discard=True) is None
    assert contents(worktree.folder) == contents(root)


def test_a_failed_rescue_or_an_unknown_commit_switches_nothing(worktree, root, base):
    other = side_commit(root, {"a.txt": "other\n"})
    write(worktree.folder, {".gitattributes": "a.txt working-tree-encoding=UTF-16\n", "a.txt": "no BOM\n"})
    before = contents(worktree.folder)
    for target in (other, "1" * 40):
        with pytest.raises(GitError):
            worktree.switch(target)
        assert (worktree.exists, worktree.head, contents(worktree.folder)) == (True, base, before)


def test_it_survives_prune_and_gc_and_leaves_nothing_behind(worktree, root, base):
    write(worktree.folder, {"new.txt": "new\n"})
    saved = save(worktree)
    assert len(git(root, "worktree", "list").splitlines()) == 1
    git(root, "worktree", "prune")
    git(root, "reflog", "expire", "--expire=now", "--all")
    git(root, "gc", "--prune=now")
    write(worktree.folder, {"more.txt": "more\n"})
    assert git(root, "rev-parse", f"{save(worktree)}^") == saved
    worktree.remove()
    worktree.remove()
    assert not worktree.folder.exists()
    assert not worktree.git_dir.exists()
    assert git(root, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_a_deleted_folder_is_not_taken_for_deleted_files(worktree, root, base):
    shutil.rmtree(worktree.folder)
    assert save(worktree) == base
    assert worktree.switch(base) is None
    assert contents(worktree.folder) == contents(root)


def test_a_link_in_place_of_dot_git_is_not_followed(worktree, root, base):
    shutil.rmtree(worktree.folder / ".git")
    (worktree.folder / ".git").symlink_to(root / ".git")
    before = contents(root / ".git")
    assert worktree.inject("AGENTS.md", "Rules")
    worktree.switch(base)
    assert contents(root / ".git") == before
    assert not (worktree.folder / ".git").is_symlink()


def test_threads_take_turns(worktree, root):
    def work(number):
        write(worktree.folder, {f"{number}.txt": ""})
        return f"{number}.txt" in names(root, save(worktree))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))


@pytest.mark.parametrize("options", [["--depth=1"], ["--sparse"], ["--bare"], ["--filter=blob:none", "--no-checkout"]])
def test_unusual_clones(root, tmp_path, options):
    tip = commit(root, {"a.txt": "second\n"})
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", *options, root.as_uri(), "clone")
    worktree = Worktree(Repository(tmp_path / "clone"), tmp_path / "work", tmp_path / "state")
    worktree.switch(tip)
    assert contents(worktree.folder) == contents(root)
    assert git(worktree.folder, "log", "--format=%H").startswith(tip)
    assert git(worktree.folder, "status", "--porcelain") == ""
    write(worktree.folder, {"new.txt": ""})
    assert names(tmp_path / "clone", save(worktree)) == START | {"new.txt"}


def test_sha256(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    start = init(tmp_path / "new", {"a": "1"})
    worktree = Worktree(Repository(tmp_path / "new"), tmp_path / "work", tmp_path / "state")
    worktree.switch(start)
    commit(worktree.folder, {"b": "2"})
    assert names(tmp_path / "new", save(worktree)) == {"a", "b"}


def test_submodules_are_filled_in_and_stay_pinned(worktree, root, base, tmp_path):
    init(tmp_path / "library", {"lib.py": "1"})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "vendor/lib")
    pinned, inner = commit(root, {}), worktree.folder / "vendor/lib"
    worktree.switch(pinned)
    assert contents(inner) == {"lib.py": b"1"}
    assert git(worktree.folder, "status", "--porcelain") == ""

    commit(inner, {"lib.py": "2"})
    git(inner, "config", "filter.x.clean", script(tmp_path / "tool", f"touch {tmp_path}/ran; cat"))
    write(inner, {".gitattributes": "* filter=x\n", "lib.py": "3"})
    assert save(worktree) == pinned
    [edits] = worktree.left_out
    worktree.switch(pinned)
    assert contents(inner) == {"lib.py": b"1"}
    assert not (tmp_path / "ran").exists()
    assert git(root / "vendor/lib", "show", f"{edits.branch}:lib.py") == "3"
    assert (save(worktree), worktree.left_out) == (pinned, [])

    shutil.rmtree(inner)
    write(worktree.folder, {"a.txt": "edit"})
    assert git(root, "diff", "--name-only", pinned, save(worktree)) == "a.txt"
    worktree.switch(pinned)
    assert contents(inner) == {"lib.py": b"1"}
    worktree.switch(base)
    assert set(contents(worktree.folder)) == START


def test_lfs_files_come_from_the_local_store(worktree, root):
    need("git-lfs")
    git(root, "lfs", "install", "--local", "--skip-repo")
    tip = commit(root, {".gitattributes": "*.bin filter=lfs -text\n", "here.bin": "content", "absent.bin": "never"})
    next(path for path in (root / ".git/lfs/objects").glob("*/*/*") if path.read_text() == "never").unlink()
    worktree.switch(tip)
    assert (worktree.folder / "here.bin").read_text() == "content"
    assert (worktree.folder / "absent.bin").read_text().startswith("version ")
    assert git(worktree.folder, "status", "--porcelain") == ""
    assert save(worktree) == tip

    write(worktree.folder, {"here.bin": "changed"})
    saved = save(worktree)
    assert git(root, "show", f"{saved}:here.bin").startswith("version ")
    worktree.switch(tip)
    worktree.switch(saved)
    assert (worktree.folder / "here.bin").read_text() == "changed"


def test_a_rename_that_changes_only_case_is_kept_under_ignorecase(worktree, root, base):
    git(root, "config", "core.ignorecase", "true")
    worktree.switch(base)
    (worktree.folder / "a.txt").rename(worktree.folder / "A.txt")
    (worktree.folder / "src").rename(worktree.folder / "Src")

    files = git(root, "ls-tree", "-r", "--name-only", save(worktree)).split()

    assert set(files) == {"A.txt", "b.txt", "Src/c.txt", ".gitignore"}


def test_python_runs_the_new_commits_code_after_two_switches_within_a_second(worktree, root):
    def total_at(commit_id):
        worktree.switch(commit_id, discard=True)
        for each in (worktree.folder / "shop.py", worktree.git_dir / "SWITCHED"):
            os.utime(each, (moment, moment))
        program = [sys.executable, "-E", "-c", "import shop; print(shop.TOTAL, end='')"]
        return subprocess.check_output(program, cwd=worktree.folder, text=True)

    moment = time.time() + 600  # however slow this machine is, no time passes
    commits = [side_commit(root, {".gitignore": "__pycache__\n", "shop.py": f"TOTAL = {each}\n"}) for each in "12"]
    assert [*map(total_at, commits)] == ["1", "2"]


def test_a_switch_within_a_second_needs_not_the_commit_that_it_leaves(worktree, root, base):
    lost = side_commit(root, {"shop.py": "TOTAL = 1\n"})
    worktree.switch(lost, discard=True)
    os.utime(worktree.git_dir / "SWITCHED", (time.time() + 600,) * 2)
    (root / ".git/objects" / lost[:2] / lost[2:]).unlink()

    worktree.switch(base, discard=True)

    assert (worktree.head, (worktree.folder / "shop.py").exists()) == (base, False)
