"""Remotes as users name them: checking one before a team depends on it, and knowing it again in a checkout."""

import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from jaw_web.errors import Invalid, Refused
from tasks_app.git import Heads, Repository, Unreachable, heads_of
from tasks_app.models import Team

SCHEMES = ("ssh", "git", "http", "https", "ftp", "ftps", "file", "git+ssh", "ssh+git")


def reachable_heads(url: str) -> Heads:
    try:
        return heads_of(url)
    except Unreachable as error:
        advice = _("Give the remote's whole URL or path, which every host can read and write without a prompt.")
        raise Invalid(f"{error} {advice}") from None


def require_plausible(team: Team, remote: str) -> None:
    """For a team that only pushes there. No host is asked, since the user may be offline or log in later."""
    if not remote or _is_url(remote):
        return
    checkout = Path(team.repo or "/")
    with suppress(OSError, RuntimeError):  # an unreadable folder, or an unknown user's home
        if any((checkout / Path(remote).expanduser() / mark).exists() for mark in ("HEAD", ".git")):
            return
    if not (team.repo and checkout.is_dir() and remote in Repository(checkout).remote_urls()):
        raise Invalid(
            _("“%(remote)s” is not a git URL, a repository's path, or the name of one of this repository's remotes.")
            % {"remote": remote}
        )


def _is_url(text: str) -> bool:
    if found := re.fullmatch(r"([\w+.-]+):(?://|:)\S.*", text):
        return found[1] in SCHEMES or bool(shutil.which(f"git-remote-{found[1]}"))
    return bool(re.fullmatch(r"[^\s/:]+:(?!//)\S+", text))  # user@host:path


def require_same_branches(team: Team, url: str) -> None:
    """A team that lives on its remote can follow it to a new address, but must not leave its work behind."""
    if not url:
        raise Refused(_("The remote is the only repository of %(team)s, so it cannot be cleared.") % {"team": team})
    if team.integration not in reachable_heads(url).branches and team.synced_target:
        raise Refused(
            _("That remote lacks the team's work. Pause the team, and copy the branches %(prefix)s* there first.")
            % {"prefix": team.branch_prefix}
        )


def is_among(url: str, others: Iterable[str]) -> bool:
    return _place(url) in map(_place, others)


def _place(url: str) -> str:
    """The same for git@host:org/app.git, ssh://git@host:22/org/app and https://host/org/app/."""
    if found := re.match(r"\w+://(?:[^/]*@)?([^/:]*)(?::\d+)?(/.*)|(?:[^/]*@)?([^/:]+):(.*)", url):
        host, path = (found[1], found[2]) if found[2] else (found[3], found[4])
        url = f"{host}/{path.lstrip('/')}".casefold() if host else path
    return url.rstrip("/").removesuffix(".git").rstrip("/")
