"""Checks that keep text from becoming an option, a revision expression or a path elsewhere."""

import re
from pathlib import PurePosixPath

from jaw_web.phrase import Phrase

from .errors import BadName

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
PANEL_BRANCHES = "jaw/"

# The rules of git-check-ref-format(1), which would cost a process.
_NOT_A_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/.]|/\.|\.lock(/|$)|[/.]$|^(@|HEAD|)$")


def object_id(text: str) -> str:
    if not OBJECT_ID.fullmatch(text):
        raise BadName(f"{text!r} is not a full commit id.")
    return text


def branch_ref(branch: str, *, pattern: bool = False) -> str:
    """The full name of a branch. A pattern may hold one `*`."""
    if _NOT_A_BRANCH.search(branch.replace("*", "x", 1) if pattern else branch):
        raise BadName(
            Phrase(
                "%(branch)s cannot be the name of a git branch. Leave out spaces and any of ~^:?*[\\.",
                branch=repr(branch),
            )
        )
    return f"refs/heads/{branch}"


def is_inside(path: str) -> bool:
    """Whether a relative path stays in a working tree, and out of its .git."""
    parts = PurePosixPath(path.casefold()).parts
    return bool(parts) and "\0" not in path and not path.startswith("/") and not {"..", ".git"} & set(parts)


def inner_path(path: str) -> str:
    if not is_inside(path):
        raise BadName(f"{path!r} is not a path inside the repository. Give it from the top folder, without '..'.")
    return str(PurePosixPath(path))


def readable(output: bytes) -> str:
    return output.decode(errors="replace")


def require_branch_name(branch: str) -> str:
    branch_ref(branch)
    return branch
