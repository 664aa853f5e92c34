"""Carrying branches to and from a remote."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jaw_web.phrase import Phrase

from .errors import BadName, GitError, Moved, Unreachable
from .files import locked
from .history import panel_identity
from .names import PANEL_BRANCHES, branch_ref, object_id
from .process import Runner
from .store import Store

NETWORK_SECONDS = 300
LISTING_SECONDS = 30
EMPTY_PACK_BYTES = 44  # a header and a checksum


_LOST_LEASE = re.compile(r"stale info|but expected|reference already exists|incorrect old value")
_ANSWERED = re.compile(r"\[(remote )?rejected\]|couldn't find remote ref|refusing to fetch|No space left")


@dataclass(frozen=True)
class Heads:
    branches: dict[str, str]  # with their tips
    default: str | None


def _remote(url: str) -> str:
    if not url or url.startswith("-"):
        raise BadName(Phrase("%(url)s is not a git remote. Give a URL, a path or a remote's name.", url=repr(url)))
    return url


def _over_network(git: Runner, *args: str, seconds: float) -> str:
    git = git.using(env=panel_identity(), config={"http.lowSpeedLimit": "1", "http.lowSpeedTime": "60"})
    try:
        return git(*args, seconds=seconds).text
    except GitError as error:
        if _ANSWERED.search(str(error)):
            raise
        raise Unreachable(str(error)) from error


def heads_of(url: str) -> Heads:
    """What a remote has, without fetching it."""
    return _heads(Runner(Path("/")), url)


def _heads(git: Runner, url: str) -> Heads:
    listing = ("ls-remote", "--symref", "--", _remote(url), "HEAD", "refs/heads/*")
    text = _over_network(git, *listing, seconds=LISTING_SECONDS)
    default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", text)
    tips = {name: tip for tip, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", text)}
    return Heads(tips, default[1] if default else None)


class Remotes(Store):
    def remote_urls(self) -> dict[str, str]:
        """By the remotes' names."""
        return dict(re.findall(r"(?m)^(\S+)\t(.+) \(fetch\)", self.git("remote", "--verbose").text))

    def heads_at(self, remote: str) -> Heads:
        return _heads(self.git, remote)

    def fetch_commits(self, remote: str, branch: str) -> None:
        """Those of a remote's branch, without moving any ref here."""
        options = ("--no-write-fetch-head", "--no-recurse-submodules", "--no-tags", "--no-prune", "--refmap=")
        _over_network(self.git, "fetch", *options, "--", _remote(remote), branch_ref(branch), seconds=NETWORK_SECONDS)

    def fetch(
        self, url: str, patterns: Sequence[str], *, prune: bool = False, seconds: float = NETWORK_SECONDS
    ) -> None:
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
        options = ["--no-write-fetch-head", "--no-recurse-submodules", *([] if bare else ["--no-tags"])]
        options += ["--prune", "--no-prune-tags"] if prune else ["--no-prune"]
        with locked(self.common_dir / "objects"):  # two fetches of one branch would fail each other
            _over_network(self.git, "fetch", *options, "--", _remote(url), *refspecs, seconds=seconds)

    def push(
        self, url: str, branch: str, commit: str | None, *, expected: str | None, seconds: float = NETWORK_SECONDS
    ) -> None:
        """Set or delete the remote's branch if it is at `expected`. None means absent."""
        ref = branch_ref(branch)
        lease = f"--force-with-lease={ref}:{object_id(expected) if expected else ''}"
        options = ("--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", lease)
        if commit:
            self.push_lfs(url, commit)
        refspec = f"{object_id(commit) if commit else ''}:{ref}"
        try:
            _over_network(self.git, "push", *options, "--", _remote(url), refspec, seconds=seconds)
        except GitError as error:
            if _LOST_LEASE.search(str(error)):
                raise Moved(f"The branch {branch} has moved on the remote. Fetch it, and try again.") from error
            raise

    def push_lfs(self, url: str, commit: str) -> None:
        """Normally the work of the pre-push hook. Without it the remote would hold pointers to nothing."""
        if (self.common_dir / "lfs/objects").is_dir() and shutil.which("git-lfs"):
            lfs_url = Path(url).as_uri() if url.startswith("/") else _remote(url)  # git-lfs takes no bare path
            _over_network(self.git, "lfs", "push", lfs_url, object_id(commit), seconds=NETWORK_SECONDS)

    def pack(self, commit: str) -> bytes | None:
        """The objects of a commit that no branch here holds yet, for carrying by other means than a remote."""
        known = self.git("for-each-ref", "--format=^%(objectname)", "refs/heads").stdout
        wanted = f"{object_id(commit)}\n".encode()
        pack = self.git("pack-objects", "--revs", "--stdout", "--quiet", stdin=wanted + known).stdout
        return pack if len(pack) > EMPTY_PACK_BYTES else None

    def unpack(self, pack: bytes) -> None:
        self.git("unpack-objects", "-q", stdin=pack)
