"""Commits: finding, relating, merging and making them. Nothing here touches a ref or a working tree."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse
from tempfile import TemporaryDirectory

from .errors import BadName, GitError
from .files import file_errors
from .names import OBJECT_ID, branch_ref, object_id, readable
from .store import Store, WorkingTree

PANEL_NAME = "Jaw Web"
PANEL_EMAIL = "panel@jaw-web.invalid"
SIGNING_SECONDS = 60
COMMITS_LOOKED_BACK = 10_000

EMPTY_TREES = (  # in a repository of SHA-1, and of SHA-256
    "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
)


@dataclass(frozen=True)
class Merged:
    tree: str
    conflicts: list[str]


@dataclass(frozen=True)
class PanelCommit:
    id: str
    parent: str  # the first
    time: int
    message: str


def panel_identity(author: str | None = None) -> dict[str, str]:
    # git refuses a name made of punctuation alone.
    name = author if author and any(character.isalnum() for character in author) else PANEL_NAME
    return {
        "GIT_AUTHOR_NAME": name,
        "GIT_AUTHOR_EMAIL": PANEL_EMAIL,
        "GIT_COMMITTER_NAME": PANEL_NAME,
        "GIT_COMMITTER_EMAIL": PANEL_EMAIL,
    }


@lru_cache(maxsize=1024)
def _tree_of(place: WorkingTree, commit: str) -> str:
    """A commit's tree never changes, and one task's way through the gates asks for the same few ten times."""
    return place.git("rev-parse", "--verify", f"{commit}^{{tree}}").text


class History(Store):
    def resolve(self, revision: str) -> str:
        """The commit that a user means by a branch, a tag, a short id or an expression."""
        if revision.strip() and "\0" not in revision:
            wanted = f"{revision.strip()}^{{commit}}"
            found = self.git("rev-parse", "--verify", "--quiet", "--end-of-options", wanted, allow=[1, 128]).text
            if OBJECT_ID.fullmatch(found):
                return found
        raise BadName(f"{revision!r} names no commit in {self.path}. Give a branch, a tag or a commit id.")

    def has_commit(self, commit: str) -> bool:
        return not self.git("cat-file", "-e", f"{object_id(commit)}^{{commit}}", allow=[1, 128]).status

    def missing_commits(self, commits: Iterable[str]) -> set[str]:
        asked = "".join(f"{object_id(commit)}\n" for commit in commits)
        answers = self.git("cat-file", "--batch-check", stdin=asked.encode()).text.split("\n") if asked else []
        return {answer.split()[0] for answer in answers if answer.endswith(" missing")}

    def tree_of(self, commit: str) -> str:
        return _tree_of(WorkingTree(self.path, self.git_dir), object_id(commit))

    def containing(self, commit: str, others: Sequence[str]) -> set[str]:
        """Those of `others` that contain the commit."""
        revisions = "\n".join([f"^{object_id(commit)}", *map(object_id, others), ""]).encode()
        found = self.git("rev-list", "--ancestry-path", "--ignore-missing", "--stdin", stdin=revisions)
        return set(found.text.split()).intersection(others)

    def has_path(self, commit: str, path: str) -> bool:
        return bool(self.git("ls-tree", "--full-tree", object_id(commit), "--", path).stdout)

    def is_ancestor(self, a: str, b: str) -> bool:
        """Whether `b` contains `a`. A commit contains itself."""
        return a == b or not self.git("merge-base", "--is-ancestor", object_id(a), object_id(b), allow=[1]).status

    def common_commit(self, a: str, b: str, *others: str) -> str:
        """Like `merge_base`, but empty if they share no history."""
        return a if a == b else self.git("merge-base", *map(object_id, (a, b, *others)), allow=[1]).text

    def merge_base(self, a: str, b: str, *others: str) -> str:
        """The latest commit that `a` shares with any of the rest."""
        if not (base := self.common_commit(a, b, *others)):
            raise GitError(f"The commits {a[:10]} and {b[:10]} share no history.")
        return base

    def merge(self, ours: str, theirs: str, *, base: str | None = None) -> Merged:
        """Merge two commits in memory. Where they conflict, the tree holds the markers.

        With `base`, the change from it to `theirs` is applied to `ours`: a cherry-pick, or backwards a revert.
        """
        sides = [object_id(ours), object_id(theirs)]
        if base == ours:
            return Merged(self.tree_of(theirs), [])
        if base:
            # merge-tree takes --merge-base only from git 2.40, so give both sides that one parent.
            sides = [self._commit(f"{side}^{{tree}}", [base], "Merge side", panel_identity()) for side in sides]
        output = self.git("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *sides, allow=[1])
        if not output.records:
            raise output.failure("merge-tree")
        tree, *conflicts = (readable(record) for record in output.records if record)
        if output.status and not conflicts:
            conflicts = ["."]  # a conflict between folder renames belongs to no file
        return Merged(tree, conflicts)

    def apply(self, tree: str, old: str, new: str) -> Merged:
        """A tree, or a commit's, with the change from the commit `old` to `new`."""
        if self.tree_of(tree) == self.tree_of(old):
            return Merged(self.tree_of(new), [])
        return self.merge(tree, new, base=old)

    def take_files(self, tree: str, source: str, paths: Collection[str]) -> str:
        """The tree with these paths as `source` has them, or without them if it has not."""
        if not paths:
            return tree

        def entries(holder: str) -> list[bytes]:
            return self.git("ls-tree", "-r", "-z", "--full-tree", object_id(holder)).records

        def is_taken(entry: bytes) -> bool:
            return readable(entry.partition(b"\t")[2]) in paths

        chosen = [*filterfalse(is_taken, entries(tree)), *filter(is_taken, entries(source))]
        with file_errors(), TemporaryDirectory() as scratch:
            git = self.git.using(env={"GIT_INDEX_FILE": f"{scratch}/index"})
            git("update-index", "-z", "--index-info", stdin=b"".join(entry + b"\0" for entry in chosen))
            return git("write-tree").text

    def parents_of(self, commit: str) -> list[str]:
        return self.git("rev-parse", f"{object_id(commit)}^@").text.split()

    def commits_touching(self, since: str, tip: str, path: str) -> list[str]:
        """Those of `tip` that change a file and that `since` lacks, oldest first."""
        return self.git("rev-list", "--reverse", object_id(tip), f"^{object_id(since)}", "--", path).text.split()

    def message_of(self, commit: str) -> str:
        options = ("--max-count=1", "--no-commit-header", "--format=%B")
        return readable(self.git("rev-list", *options, object_id(commit), "--").stdout).strip()

    def messages_by_hand(self, since: str, tip: str) -> list[str]:
        """Of the commits that someone other than the panel made on a branch after `since`, oldest first."""
        options = ("--reverse", "--first-parent", "--no-merges", "--no-commit-header", "--format=%ce %B%x00")
        records = self.git("rev-list", *options, object_id(tip), f"^{object_id(since)}", "--").records
        commits = (readable(record).removeprefix("\n").partition(" ") for record in records)
        return [message.strip() for email, _, message in commits if email != PANEL_EMAIL]

    def subjects(self, commit: str, count: int) -> list[str]:
        """Of the latest commits that are no merges, newest first."""
        options = (f"--max-count={count}", "--no-merges", "--no-commit-header", "--format=%s")
        return readable(self.git("rev-list", *options, object_id(commit), "--").stdout).splitlines()

    def panel_commits(
        self, branch: str, earlier_tips: Sequence[str] = (), *, merged: bool = False
    ) -> list[PanelCommit]:
        """Those that the branch has been on, oldest first. `merged` adds those that merges brought into it.

        `earlier_tips`, newest first, lead to the ones that it was moved off. So does its reflog, while that lasts.
        """
        options = (f"--max-count={COMMITS_LOOKED_BACK}", "--no-show-signature", "--format=%H%n%P%n%ct%n%ce%n%B", "-z")
        tip, records = self.tip(branch), []
        if tips := "".join(f"{object_id(each)}\n" for each in (tip, *earlier_tips) if each):
            # One tip's line after the other, since dates cannot order the commits of one second.
            walk = ("--date-order",) if merged else ("--topo-order", "--first-parent")
            records += self.git("log", *walk, *options, "--stdin", stdin=tips.encode()).records[::-1]
        if tip:
            records += self.git("log", "--walk-reflogs", *options, branch_ref(branch), "--").records[::-1]
        found: dict[str, PanelCommit] = {}
        for record in records:
            commit, parents, time, email, message = readable(record).split("\n", 4)
            if email == PANEL_EMAIL and parents:
                found.setdefault(commit, PanelCommit(commit, parents.split()[0], int(time), message.strip()))
        return sorted(found.values(), key=lambda commit: commit.time)

    def ref(self, name: str) -> str | None:
        """The commit of a ref that is no branch."""
        return self.git("rev-parse", "--verify", "--quiet", "--end-of-options", name, allow=[1]).text or None

    def last_parents(self, chain: str | None, message: str) -> list[str]:
        """Of the commits in a chain of first parents that have this message, newest first."""
        options = ("--first-parent", "--parents", "--fixed-strings", f"--grep={message}")
        lines = self.git("rev-list", *options, object_id(chain), "--").text.splitlines() if chain else []
        return [line.split()[-1] for line in lines]

    def commit_tree(
        self, tree: str, parents: Sequence[str], message: str, *, author: str | None = None, as_user: bool = False
    ) -> str:
        """Make a commit as the panel, or with the user's identity and signing if they have an identity."""
        if as_user and self._user_has_identity():
            signs = self.git("config", "--type=bool", "commit.gpgSign", allow=[1]).text == "true"
            return self._commit(object_id(tree), parents, message, {}, sign=signs)
        return self._commit(object_id(tree), parents, message, panel_identity(author))

    def empty_commit(self, parents: Sequence[str], message: str) -> str:
        return self.commit_tree(self.git("mktree").text, parents, message)

    def _user_has_identity(self) -> bool:
        git = self.git.using(config={"user.useConfigOnly": "true"})
        return not git("var", "GIT_COMMITTER_IDENT", allow=[128]).status

    def _commit(
        self, tree: str, parents: Sequence[str], message: str, identity: dict[str, str], *, sign: bool = False
    ) -> str:
        options = [part for parent in parents for part in ("-p", object_id(parent))]
        options.append("--gpg-sign" if sign else "--no-gpg-sign")
        text = (message.replace("\0", "").strip() + "\n").encode(errors="replace")
        return self.git.using(env=identity)("commit-tree", *options, tree, stdin=text, seconds=SIGNING_SECONDS).text
