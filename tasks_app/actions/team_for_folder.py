"""Which team takes a dispatch that names none. One is made if need be."""

import itertools
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import PANEL, Caller
from jaw_web.errors import Invalid
from jaw_web.layouts import repository_around
from jaw_web.names import name_key
from tasks_app.actions.members import copy_reviewers
from tasks_app.actions.teams import create_team, numbered
from tasks_app.git import Checkout, Repository
from tasks_app.models import SCRATCH, Team
from tasks_app.state.team_queries import find_team, turn_of
from tasks_app.state.team_settings import SETTINGS
from tasks_app.workspaces import remote_urls
from tasks_app.workspaces.locks import exclusive
from tasks_app.workspaces.paths import users_checkout
from tasks_app.workspaces.repositories import current_branch, tracked_folder

NOT_PASSED_ON = {"description", "target", "remote", "auto_merge"}


def ensure_scratch() -> Team:
    with exclusive("new team"):
        return find_team(SCRATCH) or create_team(
            PANEL, SCRATCH, repo=None, description="Dispatches from outside any repository."
        )


def team_for_folder(caller: Caller, cwd: str | None, origin: str = "") -> tuple[Team, str]:
    """The team that takes a dispatch made in `cwd`, and a warning about what its employee will not see."""
    if turn := turn_of(caller):
        return turn.team, ""
    if cwd and not Path(cwd).is_dir():
        raise Invalid(_("The panel finds no folder %(path)s. Give a whole path, or name a team.") % {"path": cwd})
    checkout = users_checkout(Path(cwd)) if cwd else None
    if not (cwd and checkout):
        _refuse_unknown_layout(cwd)
        no_files = _("This is not a git checkout, so the employee starts in an empty folder, in the team scratch.")
        return _team_for_origin(origin) if origin else (ensure_scratch(), no_files)
    branch, folder = current_branch(checkout), Path(cwd).resolve()
    candidates = Team.objects.filter(repo=str(checkout.root), target=branch)
    if not candidates.exists() and (shared := _team_on_its_remote(checkout, branch, folder)):
        level = shared.target == branch and Repository(checkout.root).tip(branch) == shared.synced_target
        unseen = "" if level and not checkout.dirty else _only_what_is_pushed(shared)
        return shared, _sentences(unseen, _works_elsewhere(shared, checkout, folder))
    with exclusive("new team"):
        team, said = _team_on_branch(caller, checkout, branch, folder)
    return team, _sentences(said, _works_elsewhere(team, checkout, folder), _unseen(checkout, folder))


def _refuse_unknown_layout(cwd: str | None) -> None:
    """Else the employee would work in an empty folder, and report success."""
    if cwd and (sign := repository_around(cwd)):
        raise Invalid(
            _(
                "%(path)s belongs to a repository, but this is no git checkout that the panel can work from. "
                "Go to a checkout, or name a team with --team. The team scratch starts from no files."
            )
            % {"path": sign}
        )


def _team_on_branch(caller: Caller, checkout: Checkout, branch: str, folder: Path) -> tuple[Team, str]:
    """Work on a new branch meets the same gates as the rest of the repository's work in that folder."""
    checkouts = [checkout.root, *Repository(checkout.root).checkouts()]
    teams = sorted(
        Team.objects.filter(repo__in=[*map(str, checkouts)]),
        key=lambda team: (team.automatic, -_fit(team, checkout, folder), team.pk),
    )
    own = next((team for team in teams if (team.repo, team.target) == (str(checkout.root), branch)), None)
    # One with a check goes first. Of equals, `max` takes the earliest.
    model = max(teams, key=lambda team: (bool(team.check_command), _fit(team, checkout, folder)), default=None)
    if own and not (own.automatic and model):
        return own, ""
    if own and model and _fit(own, checkout, folder) >= _fit(model, checkout, folder):
        text = _("The team %(team)s has no check, although %(model)s has one. Give it one with `jaw team edit`.")
        return own, text % {"team": own, "model": model} if model.check_command and not own.check_command else ""
    return _new_team(caller, checkout, branch, model)


def _fit(team: Team, checkout: Checkout, folder: Path) -> int:
    """0 if the folder is outside the team's working folder. The nearer that is, the higher."""
    place = checkout.root / team.workdir
    return len(place.parts) if folder.is_relative_to(place) else 0


def _new_team(caller: Caller, checkout: Checkout, branch: str, model: Team | None) -> tuple[Team, str]:
    taken = {setting: getattr(model, setting) for setting in SETTINGS.keys() - NOT_PASSED_ON} if model else {}
    team = create_team(caller, _free_name(checkout.root.name, branch), repo=str(checkout.root), automatic=True, **taken)
    if model is None:
        return team, ""
    copy_reviewers(caller, model, team)
    text = _("The new team %(team)s works on %(branch)s. It takes its settings and reviewers from %(model)s.")
    return team, text % {"team": team, "branch": branch, "model": model}


def _works_elsewhere(team: Team, checkout: Checkout, folder: Path) -> str:
    text = _("The team %(team)s runs its set-up and check in %(folder)s, not in this folder.")
    return "" if _fit(team, checkout, folder) else text % {"team": team, "folder": team.workdir}


def _unseen(checkout: Checkout, folder: Path) -> str:
    if checkout.root in folder.parents and not tracked_folder(checkout.root, checkout.branch, folder):
        text = _("Nothing in this folder is committed to %(repo)s, so the employee will not see it.")
        return text % {"repo": checkout.root}
    text = _("This checkout has uncommitted changes, which the employee will not see. Commit them to share them.")
    return text if checkout.dirty else ""


def _sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _teams_on_remotes() -> QuerySet[Team]:
    return Team.objects.filter(host="", repo="", private=False)


def _only_what_is_pushed(team: Team) -> str:
    text = _("The employee starts from %(target)s on the team's remote, and sees only what is pushed there.")
    return text % {"target": team.target}


def _team_for_origin(origin: str) -> tuple[Team, str]:
    for team in _teams_on_remotes():
        if remote_urls.is_among(team.remote, [origin]):
            return team, _only_what_is_pushed(team)
    return ensure_scratch(), _(
        "No team works on this repository, so the employee will not see it. Make one: jaw team init NAME --remote URL"
    )


def _team_on_its_remote(checkout: Checkout, branch: str, folder: Path) -> Team | None:
    """In a cluster no team can be made for the branch, so one with another target will do."""
    teams = list(_teams_on_remotes() if settings.JAW_CLUSTER else _teams_on_remotes().filter(target=branch))
    urls = [*Repository(checkout.root).remote_urls().values()] if teams else []
    matching = (team for team in teams if remote_urls.is_among(team.remote, urls))
    return min(matching, key=lambda team: (team.target != branch, -_fit(team, checkout, folder)), default=None)


def _free_name(folder: str, branch: str) -> str:
    def fit(words: str) -> str:
        return slugify(words.replace("/", "-"), allow_unicode=True)[: limits.NAME_CHARACTERS - 4] or "team"

    taken = {*Team.objects.values_list("key", flat=True), SCRATCH}
    names = itertools.chain([fit(folder)], numbered(fit(f"{folder}-{branch}")))
    return next(name for name in names if name_key(name) not in taken)
