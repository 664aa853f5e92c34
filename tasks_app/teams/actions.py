"""Making and editing teams."""

import itertools
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from django.conf import settings as django_settings
from django.db.models import QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from employees.runs.models import Host
from jaw_web import limits
from jaw_web.access.caller import PANEL, Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid, Refused
from jaw_web.names import clean_name, name_key
from tasks_app.board.announcing import team_changed
from tasks_app.gates import flow
from tasks_app.teams import budgets
from tasks_app.teams.models import SCRATCH, Team
from tasks_app.teams.queries import turn_of
from tasks_app.teams.settings import clean_settings
from tasks_app.workspaces import addresses
from tasks_app.workspaces.branches import branches_of
from tasks_app.workspaces.git import Checkout, Repository
from tasks_app.workspaces.locks import exclusive, git_lock
from tasks_app.workspaces.places import PRIVATE_TARGET, users_checkout

CHECK_SETTINGS = {"check_command", "setup", "copy", "env"}


def create_team(caller: Caller, name: str, *, repo: str | None, automatic: bool = False, **settings: Any) -> Team:
    """Without `repo` the team gets a private repository, or works from its remote alone."""
    caller.require_owner(_("create a team"))
    name, values = clean_name(name), clean_settings(settings)
    team = Team(name=name, key=name_key(name), host=django_settings.JAW_HOST_NAME, automatic=automatic, **values)
    taken: set[str] = set()
    if team.remote and (django_settings.JAW_CLUSTER or not repo):
        taken = _settle_on_remote(team, _usable_checkout(repo) if repo else None)
    elif repo:
        checkout = _usable_checkout(repo)
        _require_worker_beside(checkout)
        team.repo, team.target = str(checkout.root), team.target or _current_branch(checkout)
        repository = Repository(checkout.root)
        _require_target(repository, team.target)
        taken = _slugs_in(repository.branches("jaw"))
    else:
        team.private, team.target = True, team.target or PRIVATE_TARGET
        team.host = "" if django_settings.JAW_CLUSTER else team.host
        if team.target != PRIVATE_TARGET:
            raise Invalid(_("A team without a repository has only the branch main. Leave out the target."))
    _require_checkout_to_copy(team, values)
    with writing():
        if Team.objects.filter(key=team.key).exists():
            raise Refused(_("A team named “%(name)s” exists. Edit it, or choose another name.") % {"name": name})
        taken |= set(Team.objects.values_list("slug", flat=True))
        team.slug = next(slug for slug in _numbered(slugify(name, allow_unicode=True) or "team") if slug not in taken)
        team.save()
        team_changed(team, caller, "created")
    return team


def edit_team(caller: Caller, team: Team, **settings: Any) -> Team:
    caller.require_owner(_("change a team's settings"))
    values = clean_settings(settings)
    _require_checkout_to_copy(team, values)
    if team.is_shared and not team.private and values.get("remote", team.remote) != team.remote:
        addresses.require_same_branches(team, values["remote"])
    if values.get("target", team.target) != team.target:
        with git_lock(team):
            _require_target(branches_of(team).repository, values["target"])
    with writing():
        team = Team.objects.get(pk=team.pk)
        changed = {name: value for name, value in values.items() if value != getattr(team, name)}
        if not changed:
            return team
        Team.objects.filter(pk=team.pk).update(**changed, **({"synced_target": ""} if "target" in changed else {}))
        team.refresh_from_db()
        team.members.update(trouble="", trouble_reason="")  # the new settings may be the cure
        flow.gates_changed(team, caller, checks_differ=bool(changed.keys() & CHECK_SETTINGS))
        budgets.apply_budget(team)
        team_changed(team, caller, "edited", ", ".join(changed))
    return team


def set_repository(caller: Caller, team: Team, repo: str) -> Team:
    """Choose another repository before the first run, or follow this one to its new folder. Empty is private."""
    caller.require_owner(_("change a team's repository"))
    checkout = _usable_checkout(repo) if repo else None
    if (str(checkout.root) if checkout else "") == team.repo:
        return team
    values: dict[str, Any] = {"repo": str(checkout.root) if checkout else "", "private": checkout is None}
    has_moved = (
        checkout and team.repo and not Path(team.repo).exists() and Repository(checkout.root).tip(team.integration)
    )
    if not has_moved:
        if team.is_shared or team.is_scratch or team.synced_target or team.turns.exists():
            raise Refused(_("The team's branches are in its present repository. Make another team for this one."))
        if checkout and team.slug in _slugs_in(Repository(checkout.root).branches("jaw")):
            raise Refused(_("That repository has branches of another team of this name. Make a new team for it."))
        values["target"] = _current_branch(checkout) if checkout else PRIVATE_TARGET
    with writing():
        Team.objects.filter(pk=team.pk).update(**values)
        team.members.update(trouble="", trouble_reason="")
        team.refresh_from_db()
        team_changed(team, caller, "edited", "repo")
    return team


def ensure_scratch() -> Team:
    with exclusive("new team"):
        return Team.objects.filter(key=SCRATCH).first() or create_team(
            PANEL, SCRATCH, repo=None, description="Dispatches from outside any repository."
        )


def team_for_folder(caller: Caller, cwd: str | None, origin: str = "") -> tuple[Team, str]:
    """The team that takes a dispatch made in `cwd`, and a warning about what its employee will not see."""
    if turn := turn_of(caller):
        return turn.team, ""
    checkout = users_checkout(Path(cwd)) if cwd and Path(cwd).is_dir() else None
    if checkout is None:
        return _team_for_origin(origin) if origin else (ensure_scratch(), "")
    branch = _current_branch(checkout)
    candidates = Team.objects.filter(repo=str(checkout.root), target=branch).order_by("automatic", "id")
    if (shared := _team_on_its_remote(checkout, branch)) and not candidates.exists():
        level = shared.target == branch and Repository(checkout.root).tip(branch) == shared.synced_target
        return shared, "" if level and not checkout.dirty else _only_what_is_pushed(shared)
    with exclusive("new team"):
        team = candidates.first() or create_team(
            caller, _free_name(checkout.root.name, branch), repo=str(checkout.root), automatic=True
        )
    unseen = _("This checkout has uncommitted changes, which the employee will not see. Commit them to share them.")
    return team, unseen if checkout.dirty else ""


def _teams_on_remotes() -> QuerySet[Team]:
    return Team.objects.filter(host="", repo="", private=False)


def _only_what_is_pushed(team: Team) -> str:
    text = _("The employee starts from %(target)s on the team's remote, and sees only what is pushed there.")
    return text % {"target": team.target}


def _team_for_origin(origin: str) -> tuple[Team, str]:
    for team in _teams_on_remotes():
        if addresses.is_among(team.remote, [origin]):
            return team, _only_what_is_pushed(team)
    return ensure_scratch(), _(
        "No team works on this repository, so the employee will not see it. Make one: jaw team init NAME --remote URL"
    )


def _team_on_its_remote(checkout: Checkout, branch: str) -> Team | None:
    """In a cluster no team can be made for the branch, so one with another target will do."""
    teams = list(_teams_on_remotes() if django_settings.JAW_CLUSTER else _teams_on_remotes().filter(target=branch))
    urls = [*Repository(checkout.root).remote_urls().values()] if teams else []
    matching = (team for team in teams if addresses.is_among(team.remote, urls))
    return min(matching, key=lambda team: team.target != branch, default=None)


def _settle_on_remote(team: Team, checkout: Checkout | None) -> set[str]:
    """The checkout only lends its branch and its remotes' names. Returns the slugs that are taken."""
    if checkout:
        team.remote = Repository(checkout.root).remote_urls().get(team.remote, team.remote)
    heads = addresses.reachable_heads(team.remote)
    own = checkout.branch if checkout and checkout.branch in heads.branches else None
    team.host, team.target = "", team.target or own or heads.default or PRIVATE_TARGET
    if team.target not in heads.branches:
        raise Invalid(_("The remote has no branch “%(branch)s”. Push it, or name another.") % {"branch": team.target})
    return _slugs_in(heads.branches)


def _require_worker_beside(checkout: Checkout) -> None:
    name = django_settings.JAW_HOST_NAME
    if django_settings.JAW_CLUSTER and not Host.objects.filter(name=name).exists():
        raise Refused(
            _(
                "A cluster's workers cannot reach %(path)s. Make a team on its remote with `jaw team init NAME "
                "--remote URL`, or start `jaw worker --name %(name)s` on this machine, with this panel's data folder."
            )
            % {"path": checkout.root, "name": name}
        )


def _require_checkout_to_copy(team: Team, values: dict[str, Any]) -> None:
    if team.is_shared and values.get("copy"):
        raise Invalid(_("Workers have no checkout to copy from. Have --setup copy the files from a --readable folder."))


def _usable_checkout(repo: str) -> Checkout:
    folder = Path(repo).expanduser()
    checkout = users_checkout(folder) if folder.is_absolute() and folder.is_dir() else None
    if checkout is None:
        raise Invalid(_("%(path)s is not a git repository. Give the whole path of one.") % {"path": repo})
    if not checkout.has_commits:
        raise Invalid(_("%(path)s has no commit yet. Make the first one, and try again.") % {"path": checkout.root})
    return checkout


def _current_branch(checkout: Checkout) -> str:
    if not checkout.branch:
        raise Invalid(_("%(path)s is on no branch. Check one out, or name a target.") % {"path": checkout.root})
    return checkout.branch


def _require_target(repository: Repository, target: str) -> None:
    if not target or not repository.tip(target):
        raise Invalid(_("The repository has no branch “%(branch)s”. Name one that exists.") % {"branch": target})


def _slugs_in(branches: Collection[str]) -> set[str]:
    """Branches of an earlier team, or of another panel, are never taken over."""
    if "jaw" in branches:
        raise Refused(_("The branch “jaw” is in the way of the branches jaw/…. Rename it: git branch -m jaw NEW"))
    return {branch.split("/")[1] for branch in branches if branch.startswith("jaw/")}


def _free_name(folder: str, branch: str) -> str:
    def fit(words: str) -> str:
        return slugify(words.replace("/", "-"), allow_unicode=True)[: limits.NAME_CHARACTERS - 4] or "team"

    taken = {*Team.objects.values_list("key", flat=True), SCRATCH}
    names = itertools.chain([fit(folder)], _numbered(fit(f"{folder}-{branch}")))
    return next(name for name in names if name_key(name) not in taken)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in itertools.count(2))
