"""All git work, free of Django. Commits are full hex strings, and branch names are short."""

from .checkout import Checkout, find_checkout
from .diffs import Change
from .errors import BadName, FileTooLarge, GitError, InTheWay, Moved, NoSuchFile
from .history import Merged
from .process import git_problem
from .remotes import ANY
from .repository import Repository
from .worktree import Worktree

__all__ = [
    "ANY",
    "BadName",
    "Change",
    "Checkout",
    "FileTooLarge",
    "GitError",
    "InTheWay",
    "Merged",
    "Moved",
    "NoSuchFile",
    "Repository",
    "Worktree",
    "find_checkout",
    "git_problem",
]
