from collections.abc import Sequence

from jaw_web.errors import Invalid, NotFound, Refused, TooLarge


class GitError(Refused):
    """Whatever goes wrong in this package."""


class Moved(GitError):
    """A branch is no longer where the caller saw it."""


class Unreachable(GitError):
    """A remote gave no answer. Whether a push took effect is then unknown."""


class InTheWay(GitError):
    """A branch cannot move until the user deals with their checkout of it."""

    def __init__(self, message: str, files: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.files = list(files)


class BadName(GitError, Invalid):
    """Text that names no commit, or cannot be a branch or a path."""


class NoSuchFile(GitError, NotFound):
    pass


class FileTooLarge(GitError, TooLarge):
    pass
