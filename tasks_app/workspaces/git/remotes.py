"""Carrying branches to and from a remote."""

import enum
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from .errors import BadName, GitError, Moved
from .files import locked
from .history import panel_identity
from .names import PANEL_BRANCHES, branch_ref, object_id
from .process import Runner
from .store import Store

NETWORK_SECONDS = 300


class Anything(enum.Enum):
    ANY = enum.auto()


ANY: Final = Anything.ANY

_LOST_LEASE = re.compile(r"stale info|but expected|reference already exists|incorrect old value")


def _remote(url: str) -> str:
    if not url or url.startswith("-"):
        raise BadName(f"{url!r} is not a git remote. Give a URL, a path or a remote's name.")
    return url


class Remotes(Store):
    def fetch(self, url: str, patterns: Sequence[str], *, seconds: float = NETWORK_SECONDS) -> None:
        """Bring the remote's branches, such as "main" or "jaw/web/*", here under the same names.

        In the user's own repository, only the panel's branches are overwritten; theirs must fast-forward.
        """
        bare = self.is_bare
        refspecs = []
        for pattern in patterns:
            ref = branch_ref(pattern, pattern=True)
            refspecs.append(f"{'+' if bare or pattern.startswith(PANEL_BRANCHES) else ''}{ref}:{ref}")
        if not refspecs:
            return
        options = ["--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", *([] if bare else ["--no-tags"])]
        with locked(self.common_dir / "objects"):  # two fetches of one branch would fail each other
            self._network("fetch", *options, "--", _remote(url), *refspecs, seconds=seconds)

    def push(
        self, url: str, branch: str, commit: str, *, expected: str | Anything | None, seconds: float = NETWORK_SECONDS
    ) -> None:
        """Set the remote's branch if it is at `expected`. None means absent, and ANY anywhere."""
        ref = branch_ref(branch)
        if isinstance(expected, Anything):
            lease = "--force"
        else:
            lease = f"--force-with-lease={ref}:{object_id(expected) if expected else ''}"
        options = ("--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", lease)
        if (self.common_dir / "lfs/objects").is_dir() and shutil.which("git-lfs"):
            # Normally the work of the pre-push hook. Without it the remote would hold pointers to nothing.
            lfs_url = Path(url).as_uri() if url.startswith("/") else _remote(url)  # git-lfs takes no bare path
            self._network("lfs", "push", lfs_url, object_id(commit), seconds=seconds)
        try:
            self._network("push", *options, "--", _remote(url), f"{object_id(commit)}:{ref}", seconds=seconds)
        except GitError as error:
            if _LOST_LEASE.search(str(error)):
                raise Moved(f"The branch {branch} has moved on the remote. Fetch it, and try again.") from error
            raise

    @property
    def _network(self) -> Runner:
        return self.git.using(env=panel_identity(), config={"http.lowSpeedLimit": "1", "http.lowSpeedTime": "60"})
