"""All git work, free of Django. Commits are full hex strings, and branch names are short."""

from .checkout import Checkout, find_checkout
from .diffs import Change
from .errors import BadName, FileTooLarge, GitError, InTheWay, Moved, NoSuchFile, Unreachable
from .files import file_errors
from .history import EMPTY_TREES, Merged, PanelCommit
from .names import PANEL_BRANCHES, require_branch_name
from .process import git_problem
from .remotes import Heads, heads_of
from .repository import Repository
from .worktree import Worktree

__all__ = [
    "EMPTY_TREES",
    "PANEL_BRANCHES",
    "BadName",
    "Change",
    "Checkout",
    "FileTooLarge",
    "GitError",
    "Heads",
    "InTheWay",
    "Merged",
    "Moved",
    "NoSuchFile",
    "PanelCommit",
    "Repository",
    "Unreachable",
    "Worktree",
    "file_errors",
    "find_checkout",
    "git_problem",
    "heads_of",
    "require_branch_name",
]
