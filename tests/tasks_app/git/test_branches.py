import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jaw_web.errors import Invalid
from tasks_app.git import BadName, InTheWay, Moved, Repository

from .support import commit, contents, git, script, side_commit, write


@pytest.fixture
def new(root):
    return side_commit(root, {"a.txt": "merged\n", "새 file.txt": "merged\n", ".env": "merged\n"})


def test_branches_are_read_loose_or_packed(repository, root, base, new):
    for name in ("jaw/웹/task/1", "jaw/웹/task/10", "jaw/웹2/task/1"):
        repository.set_branch(name, base)
    git(root, "pack-refs", "--all")
    repository.set_branch("jaw/웹/task/10", new)
    git(root, "symbolic-ref", "refs/heads/alias", "refs/heads/main")
    assert repository.branches("jaw/웹/") == {"jaw/웹/task/1": base, "jaw/웹/task/10": new}
    assert len(repository.branches("jaw/웹")) == 3
    tips = [repository.tip(name) for name in ("jaw/웹/task/1", "jaw/웹/task/10", "alias", "jaw", "task/1")]
    assert tips == [base, new, base, None, None]
    for name in ("jaw/웹/task/1", "absent", "main"):
        repository.delete_branch(name)
    assert set(repository.branches("")) == {"alias", "main", "jaw/웹/task/10", "jaw/웹2/task/1"}


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"ab가/.-@{*~ \\", ".lock"]), min_size=1, max_size=4).map("".join))
def test_branch_names_follow_gits_rules(repository, root, name):
    valid = name != "@" and git(root, "check-ref-format", "--branch", name, check=False) == name
    try:
        repository.tip(name)
    except BadName:
        assert not valid
    else:
        assert valid


def test_text_never_becomes_an_option(repository, base):
    with pytest.raises(Invalid):
        repository.set_branch("x", "--stdin")
    with pytest.raises(Invalid):
        repository.set_branch("--stdin", base)


@pytest.mark.parametrize("branch", ["jaw/web/integration", "main"])
def test_one_of_many_advances_wins(repository, root, base, branch):
    repository.set_branch(branch, base)
    rivals = [repository.commit_tree(repository.tree_of(base), [base], str(number)) for number in range(6)]

    def attempt(rival):
        try:
            repository.advance(branch, rival, base)
        except Moved:
            return None
        return rival

    with ThreadPoolExecutor(6) as pool:
        assert list(filter(None, pool.map(attempt, rivals))) == [repository.tip(branch)]


def test_advance_from_nothing(repository, base, new):
    repository.advance("fresh", base, None)
    with pytest.raises(Moved):
        repository.advance("fresh", new, None)


def test_a_lock_left_by_a_crash_is_cleared(repository, root, base):
    write(root, {".git/refs/heads/jaw/x.lock": ""})
    os.utime(root / ".git/refs/heads/jaw/x.lock", (0, 0))
    repository.advance("jaw/x", base, None)
    assert repository.tip("jaw/x") == base


def test_the_users_edits_survive_a_merge(repository, root, base, new, tmp_path):
    git(root, "config", "merge.autoStash", "true")
    git(root, "config", "branch.main.mergeOptions", "--squash")
    write(root, {"b.txt": "staged\r\n"})
    git(root, "add", "b.txt")
    edits = {"b.txt": b"staged\r\nand more", "src/c.txt": b"\xff unstaged", "mine.txt": b"untracked"}
    write(root, edits)
    before = git(root, "status", "--porcelain"), git(root, "rev-parse", ":b.txt")
    script(root / ".git/hooks/post-merge", f"touch {tmp_path}/ran")

    repository.advance("main", new, base)

    assert git(root, "rev-parse", "HEAD") == new
    assert contents(root).items() >= {**edits, "a.txt": b"merged\n"}.items()
    assert (git(root, "status", "--porcelain"), git(root, "rev-parse", ":b.txt")) == before
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "stage"), [("a.txt", False), ("a.txt", True), ("새 file.txt", False), (".env", False)]
)
def test_overlapping_edits_make_it_wait(repository, root, base, new, name, stage):
    git(root, "config", "merge.autoStash", "true")
    write(root, {name: "mine"})
    if stage:
        git(root, "add", name)
    before = contents(root), git(root, "status", "--porcelain")
    with pytest.raises(InTheWay, match=name) as raised:
        repository.advance("main", new, base)
    assert raised.value.files == [name]
    assert repository.tip("main") == base
    assert (contents(root), git(root, "status", "--porcelain")) == before


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_an_operation_in_progress_makes_it_wait(repository, root, new, operation):
    tip = commit(root, {"a.txt": "mine\n"})
    ahead = repository.commit_tree(repository.tree_of(tip), [tip], "Ahead")
    git(root, operation, new, check=False)
    with pytest.raises(InTheWay, match=f"{operation} is in progress"):
        repository.advance("main", ahead, tip)
    assert repository.tip("main") == tip


def test_a_panel_branch_in_a_linked_worktree_only_moves_forward(repository, root, base, new, tmp_path):
    git(root, "worktree", "add", "-b", "jaw/web/task/3", tmp_path / "linked")
    repository.set_branch("jaw/web/task/3", new)
    assert (tmp_path / "linked/a.txt").read_text() == "merged\n"
    with pytest.raises(InTheWay, match="linked"):
        repository.set_branch("jaw/web/task/3", base)
    repository.delete_branch("jaw/web/task/3")
    assert repository.tip("jaw/web/task/3") == new
    assert Repository(tmp_path / "linked").checkouts() == repository.checkouts() == [root, tmp_path / "linked"]
