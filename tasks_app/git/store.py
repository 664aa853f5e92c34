"""Where a repository's parts lie, and what can be read from them without a process."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jaw_web.phrase import Phrase

from .errors import GitError
from .files import read
from .names import OBJECT_ID, branch_ref
from .process import Runner


@dataclass(frozen=True)
class WorkingTree:
    """One of the user's checkouts."""

    root: Path
    git_dir: Path

    @property
    def git(self) -> Runner:
        return Runner(self.root, {"GIT_DIR": str(self.git_dir)})

    @property
    def branch(self) -> str | None:
        head = read(self.git_dir / "HEAD").removeprefix("ref: ")
        if head == "refs/heads/.invalid":  # the real one is in a reftable
            head = self.git("symbolic-ref", "--quiet", "HEAD", allow=[1]).text
        return head.removeprefix("refs/heads/") if head.startswith("refs/heads/") else None

    def holds(self, branch: str) -> bool:
        """A rebase or a bisection detaches HEAD, but will come back to its branch."""
        notes = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
        return branch in (self.branch, *(read(self.git_dir / note).removeprefix("refs/heads/") for note in notes))

    @property
    def unfinished(self) -> str | None:
        """The operation that the user is in the middle of."""
        signs = {
            "rebase-merge": "rebase",
            "rebase-apply": "rebase",
            "MERGE_HEAD": "merge",
            "CHERRY_PICK_HEAD": "cherry-pick",
            "REVERT_HEAD": "revert",
            "BISECT_START": "bisection",
        }
        return next((operation for sign, operation in signs.items() if (self.git_dir / sign).exists()), None)


class Store:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).resolve()

    @cached_property
    def git_dir(self) -> Path:
        dot_git = self.path / ".git"
        found = (self.path / read(dot_git).removeprefix("gitdir: ")) if dot_git.is_file() else dot_git
        for candidate in (found, self.path):
            if (candidate / "HEAD").is_file():
                return candidate.resolve()
        raise GitError(Phrase("There is no git repository at %(path)s. Was it moved or deleted?", path=self.path))

    @cached_property
    def common_dir(self) -> Path:
        return (self.git_dir / read(self.git_dir / "commondir")).resolve()

    @cached_property
    def git(self) -> Runner:
        return WorkingTree(self.path, self.git_dir).git

    @property
    def is_bare(self) -> bool:
        return bool(re.search(r"(?mi)^\s*bare\s*(=\s*(true|yes|on|1)\b|$)", read(self.common_dir / "config")))

    def checkouts(self) -> list[Path]:
        """The user's working trees."""
        return [tree.root for tree in self._working_trees()]

    def untracked(self) -> list[str]:
        """What git does not track here, ignored or not. A folder with no tracked file in it is one entry."""
        return [name.rstrip("/") for name in self.git("ls-files", "-z", "--others", "--directory").fields]

    def places_of_panel_refs(self) -> list[Path]:
        """The files and folders in which one could read where the panel's branches are."""
        names = ("refs/heads/jaw", "refs/jaw", "packed-refs", "reftable", "logs")
        return [place for name in names if (place := self.common_dir / name).exists()]

    def tip(self, branch: str) -> str | None:
        ref = branch_ref(branch)
        # The loose file first: packing writes the list before it deletes the file.
        loose = read(self.common_dir / ref)
        if OBJECT_ID.fullmatch(loose):
            return loose
        if loose or (self.common_dir / "reftable").exists():
            return self.branches(branch).get(branch)
        before, found, _ = f"{read(self.common_dir / 'packed-refs')}\n".partition(f" {ref}\n")
        return before[before.rfind("\n") + 1 :] if found else None

    def branches(self, prefix: str = "") -> dict[str, str]:
        """The tips of the branches whose names start with `prefix`."""
        folder = prefix.rpartition("/")[0]
        scope = branch_ref(folder) if folder else "refs/heads"
        lines = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", scope).text.split("\n")
        return dict(line.split(" ") for line in lines if line and line.startswith(prefix))

    def _working_trees(self) -> list[WorkingTree]:
        trees = []
        if not self.is_bare:
            if self.git_dir == self.common_dir != self.path:
                trees.append(WorkingTree(self.path, self.git_dir))
            elif self.common_dir.name == ".git":
                trees.append(WorkingTree(self.common_dir.parent, self.common_dir))
        for note in sorted(self.common_dir.glob("worktrees/*/gitdir")):
            dot_git = note.parent / read(note)
            if dot_git.is_file():
                trees.append(WorkingTree(dot_git.parent.resolve(), note.parent))
        return trees
