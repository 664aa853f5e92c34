import subprocess

import pytest

from jaw_web.errors import Invalid, NotFound, TooLarge
from tasks_app.git import Change, GitError
from tests.support.programs import need

from .support import commit, contents, git, names, script, side_commit


def test_resolve(repository, root, base):
    tip = commit(root, {})
    git(root, "tag", "-a", "v1", "-m", "One", base)
    assert [repository.resolve(text) for text in ("v1", "main~1", base[:8], " main\n")] == [base, base, base, tip]
    for text in ("", "nope", "--all", "^main", "v1..main", "main:a.txt", "a\0b", "1" * 40, "@{u}"):
        with pytest.raises(Invalid, match="names no commit"):
            repository.resolve(text)


def test_ancestry(repository, root, base):
    side, tip = side_commit(root, {"x": ""}), commit(root, {})
    assert repository.is_ancestor(base, tip)
    assert not repository.is_ancestor(side, tip)
    assert repository.merge_base(side, tip) == base
    with pytest.raises(GitError, match="no history"):
        repository.merge_base(tip, repository.commit_tree(repository.tree_of(tip), [], "Orphan"))


def test_merge_lays_out_conflicts(repository, root):
    ours = side_commit(root, {"한 글.txt": "ours\n", "b.txt": "B\n"})
    theirs = side_commit(root, {"한 글.txt": "theirs\n", "d.txt": "d\n"})
    merged = repository.merge(ours, theirs)
    assert merged.conflicts == ["한 글.txt"]
    assert git(root, "show", f"{merged.tree}:d.txt", f"{merged.tree}:b.txt") == "d\nB"
    assert repository.conflict_markers(ours, repository.commit_tree(merged.tree, [ours], "Merge")) == ["한 글.txt"]
    with pytest.raises(GitError):
        repository.merge(ours, "1" * 40)


def test_merge_with_a_base_picks_and_reverts(repository, root, base):
    first, second = commit(root, {"one": "1"}), commit(root, {"two": "2"})
    picked, reverted = repository.merge(base, second, base=first), repository.merge(second, base, base=first)
    assert picked == reverted
    assert (names(root, picked.tree), picked.conflicts) == (names(root, base) | {"two"}, [])
    assert repository.merge(base, second, base=base).tree == repository.tree_of(second)


def test_only_new_and_real_markers_count(repository, root):
    sample = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n" + "text\n" * 20
    start = commit(root, {"guide.md": sample, "fixed.py": sample, ".gitattributes": "*.lock -diff\n"})
    changes = {
        "guide.md": None,
        "renamed.md": sample.replace("topic", "other"),
        "fixed.py": "a\n",
        "doc.rst": "Heading\n=======\n\nSection\n>>>>>>>\n",
        "half.py": "b\r\n>>>>>>> 1234\r\n",
        "x.lock": "<<<<<<< ours\n",
    }
    assert repository.conflict_markers(start, commit(root, changes)) == ["half.py", "x.lock"]


def test_identities(repository, root, base, git_home):
    def who(**options):
        made = repository.commit_tree(repository.tree_of(base), [base], "--amend\0 제목", **options)
        return git(root, "log", "-1", "--format=%an|%cn|%s", made)

    assert who(author="백엔드") == "백엔드|Jaw Web|--amend 제목"
    assert who(author="...").startswith("Jaw Web|")
    assert who(as_user=True).startswith("User|User|")
    (git_home / ".gitconfig").unlink()
    assert who(as_user=True).startswith("Jaw Web|Jaw Web|")


def test_only_the_users_commits_are_signed(repository, root, base, tmp_path):
    need("ssh-keygen")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for key, value in {"commit.gpgSign": "yes", "gpg.format": "ssh", "user.signingKey": tmp_path / "key"}.items():
        git(root, "config", key, value)
    tree = repository.tree_of(base)
    assert "gpgsig" in git(root, "cat-file", "commit", repository.commit_tree(tree, [], "Mine", as_user=True))
    assert "gpgsig" not in git(root, "cat-file", "commit", repository.commit_tree(tree, [], "The panel's"))


def test_a_failed_signature_is_not_skipped(repository, root, base):
    git(root, "config", "commit.gpgSign", "true")
    git(root, "config", "gpg.program", "false")
    with pytest.raises(GitError, match="sign"):
        repository.commit_tree(repository.tree_of(base), [], "Mine", as_user=True)


def test_changes(repository, root, base):
    files = {"a.txt": "1\n2\n", "b.txt": None, "src/c.txt": None, ":한\t글": "c\n", "x.png": b"\0\1"}
    assert repository.changes(base, commit(root, files)) == [
        Change(":한\t글", "src/c.txt", "renamed", 0, 0, False),
        Change("a.txt", "a.txt", "modified", 2, 1, False),
        Change("b.txt", "b.txt", "deleted", 0, 1, False),
        Change("x.png", "x.png", "added", 0, 0, True),
    ]
    assert repository.changes(base, base) == []


def test_patch(repository, root, base, tmp_path):
    tip = commit(root, {"*": "star\n", "큰.txt": "줄\n" * 100_000, ".gitattributes": "* diff=x\n"})
    for key in ("diff.x.textconv", "diff.external"):
        git(root, "config", key, script(tmp_path / "tool", "echo converted"))
    one = repository.patch(base, tip, paths=["*"], limit=1000)
    assert one.endswith("+++ b/*\n@@ -0,0 +1 @@\n+star\n")
    assert repository.patch(base, tip, paths=["*"], limit=len(one)) == one
    cut = repository.patch(base, tip, paths=["큰.txt"], limit=1000)
    assert "+++ b/큰.txt" in cut
    assert cut.endswith("+줄\n[The diff is cut here: it is longer than 1,000 bytes.]\n")
    with pytest.raises(GitError):
        repository.patch(base, "1" * 40, limit=1000)


def test_read_file(repository, base):
    assert repository.read_file(base, "src/c.txt", limit=2) == b"c\n"
    with pytest.raises(TooLarge):
        repository.read_file(base, "a.txt", limit=1)
    for path in ("src", "nope"):
        with pytest.raises(NotFound):
            repository.read_file(base, path, limit=100)


def test_export(repository, root, tmp_path):
    (root / "link").symlink_to("../home/.gitconfig")
    tip = commit(root, {".gitattributes": "a.txt export-ignore\n"})
    index = (root / ".git/index").read_bytes()
    repository.export(tip, tmp_path / "out")
    assert contents(tmp_path / "out") == contents(root) | {"link": b"../home/.gitconfig"}
    assert (root / ".git/index").read_bytes() == index


def test_fingerprint(repository, root):
    def after(files):
        return repository.fingerprint(commit(root, files), {"package.json", "uv.lock"})

    first = after({"web/package.json": "1"})
    assert after({"a.txt": "edit", "my-package.json": ""}) == first
    assert len({first, after({"web/package.json": "2"}), after({"uv.lock": ""})}) == 3
