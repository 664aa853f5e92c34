from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .process import Runner
from .store import Store, WorkingTree


@dataclass(frozen=True)
class Checkout:
    root: Path
    branch: str | None
    has_commits: bool

    @cached_property
    def dirty(self) -> bool:
        """Whether there are edits or untracked files. It looks at every file, so it waits until asked."""
        git = Runner(self.root, {"GIT_OPTIONAL_LOCKS": "0"})
        return bool(git.first_bytes(1, "status", "--porcelain", "-unormal", "--ignore-submodules=dirty"))


def find_checkout(path: Path | str) -> Checkout | None:
    """The user's checkout that holds a folder. Not for a run's folder, whose .git is not to be trusted."""
    folder = Path(path).resolve()
    if not folder.is_dir():
        return None
    found = Runner(folder)("rev-parse", "--show-toplevel", allow=[128])
    if "not a git repository" in found.stderr or "must be run in a work tree" in found.stderr:
        return None
    if found.status:
        raise found.failure("rev-parse")
    store = Store(found.text)
    branch = WorkingTree(store.path, store.git_dir).branch
    return Checkout(store.path, branch, has_commits=branch is None or store.tip(branch) is not None)
