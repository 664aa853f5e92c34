"""Where a team's repository is, and whether it is fit to work in."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from employees.models import Host
from jaw_web.errors import Invalid, Refused
from jaw_web.layouts import repository_around
from tasks_app.git import Checkout, GitError, Repository
from tasks_app.models import Team
from tasks_app.workspaces import remote_urls
from tasks_app.workspaces.paths import PRIVATE_TARGET, users_checkout


def settle(team: Team, repo: str | None) -> set[str]:
    """Give a new team its repository, host and target. Returns the slugs that the repository's branches have taken."""
    if team.remote and (settings.JAW_CLUSTER or not repo):
        return _settle_on_remote(team, usable_checkout(repo) if repo else None)
    if repo:
        checkout = usable_checkout(repo)
        _require_worker_beside(checkout)
        team.repo, team.target = str(checkout.root), team.target or current_branch(checkout)
        repository = Repository(checkout.root)
        require_target(repository, team.target)
        remote_urls.require_plausible(team, team.remote)
        return slugs_in(repository.branches("jaw"))
    team.private, team.target = True, team.target or PRIVATE_TARGET
    team.host = "" if settings.JAW_CLUSTER else team.host
    if team.target != PRIVATE_TARGET:
        raise Invalid(_("A team without a repository has only the branch main. Leave out the target."))
    return set()


def folder_within(team: Team, path: str | None) -> str:
    """Where a path lies in any of the user's checkouts of the team's repository."""
    top = repository_around(str(Path(path).expanduser())) if path and not team.private else None
    if not (path and top):
        return ""
    with suppress(GitError, Invalid):  # it is no checkout of this repository then
        if team.repo:
            roots = [Path(team.repo)] if top == team.repo else Repository(team.repo).checkouts()
            around = [root for root in roots if Path(top).is_relative_to(root)]
            return tracked_folder(max(around), team.target, Path(path)) if around else ""
        checkout = users_checkout(Path(top))
        if checkout and remote_urls.is_among(team.remote, [*Repository(checkout.root).remote_urls().values()]):
            return tracked_folder(checkout.root, checkout.branch, Path(path))
    return ""


def tracked_folder(root: Path, branch: str | None, path: Path) -> str:
    """Where a path lies in a checkout. Empty for the top, and for a folder of which the branch holds nothing."""
    place = path.expanduser().resolve()
    if not branch or root not in place.parents:
        return ""
    folder, repository = place.relative_to(root).as_posix(), Repository(root)
    tip = repository.tip(branch)
    return folder if tip and repository.has_path(tip, folder) else ""


def require_checkout_to_copy(team: Team, values: dict[str, Any]) -> None:
    if team.is_shared and values.get("copy"):
        raise Invalid(_("Workers have no checkout to copy from. Have the set-up copy them from a readable path."))


def usable_checkout(repo: str) -> Checkout:
    folder = Path(repo).expanduser()
    checkout = users_checkout(folder) if folder.is_absolute() and folder.is_dir() else None
    if checkout is None and folder.is_absolute() and folder.is_dir() and (top := repository_around(str(folder))):
        text = _("%(path)s is a repository, but no git checkout that the panel can work from. Name a checkout.")
        raise Invalid(text % {"path": top})
    if checkout is None:
        raise Invalid(_("%(path)s is not a git repository. Give the whole path of one.") % {"path": repo})
    if not checkout.has_commits:
        raise Invalid(_("%(path)s has no commit yet. Make the first one, and try again.") % {"path": checkout.root})
    return checkout


def current_branch(checkout: Checkout) -> str:
    if not checkout.branch:
        raise Invalid(_("%(path)s is on no branch. Check one out, or name a target.") % {"path": checkout.root})
    return checkout.branch


def require_target(repository: Repository, target: str) -> None:
    if not target or not repository.tip(target):
        raise Invalid(_("The repository has no branch “%(branch)s”. Name one that exists.") % {"branch": target})


def slugs_in(branches: Collection[str]) -> set[str]:
    """Branches of an earlier team, or of another panel, are never taken over."""
    if "jaw" in branches:
        raise Refused(_("The branch “jaw” is in the way of the branches jaw/…. Rename it: git branch -m jaw NEW"))
    return {branch.split("/")[1] for branch in branches if branch.startswith("jaw/")}


def _settle_on_remote(team: Team, checkout: Checkout | None) -> set[str]:
    """The checkout only lends its branch and its remotes' names. Returns the slugs that are taken."""
    if checkout:
        team.remote = Repository(checkout.root).remote_urls().get(team.remote, team.remote)
    heads = remote_urls.reachable_heads(team.remote)
    own = checkout.branch if checkout and checkout.branch in heads.branches else None
    team.host, team.target = "", team.target or own or heads.default or PRIVATE_TARGET
    if team.target not in heads.branches:
        raise Invalid(_("The remote has no branch “%(branch)s”. Push it, or name another.") % {"branch": team.target})
    return slugs_in(heads.branches)


def _require_worker_beside(checkout: Checkout) -> None:
    name = settings.JAW_HOST_NAME
    if settings.JAW_CLUSTER and not Host.objects.filter(name=name).exists():
        raise Refused(
            _(
                "A cluster's workers cannot reach %(path)s. Make a team on its remote with `jaw team init NAME "
                "--remote URL`, or start `jaw worker --name %(name)s` on this machine, with this panel's data folder."
            )
            % {"path": checkout.root, "name": name}
        )
