"""Making and editing teams."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings as django_settings
from django.utils.text import slugify
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.names import clean_name, clean_text, name_key
from tasks_app.git import Repository
from tasks_app.models import Team
from tasks_app.state import budgets, gates
from tasks_app.state.events import team_changed
from tasks_app.state.team_settings import SETTINGS, clean_settings
from tasks_app.workspaces import remote_urls, repositories
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.paths import PRIVATE_TARGET
from tasks_app.workspaces.team_branches import branches_of


def create_team(
    caller: Caller, name: str, *, repo: str | None, automatic: bool = False, template: str = "", **settings: Any
) -> Team:
    """Without `repo` the team gets a private repository, or works from its remote alone."""
    caller.require_owner(_("create a team"))
    name, values = clean_name(name), clean_settings(settings)
    values["template"] = clean_text(template, what="template")
    team = Team(name=name, key=name_key(name), host=django_settings.JAW_HOST_NAME, automatic=automatic, **values)
    taken = repositories.settle(team, repo)
    team.workdir = values.get("workdir", repositories.folder_within(team, repo))
    repositories.require_checkout_to_copy(team, values)
    with writing():
        if Team.objects.filter(key=team.key).exists():
            raise Refused(_("A team named “%(name)s” exists. Edit it, or choose another name.") % {"name": name})
        taken |= set(Team.objects.values_list("slug", flat=True))
        team.slug = next(slug for slug in numbered(slugify(name, allow_unicode=True) or "team") if slug not in taken)
        team.save()
        team_changed(team, caller, "created")
    return team


def edit_team(caller: Caller, team: Team, **settings: Any) -> Team:
    caller.require_owner(_("change a team's settings"))
    values = clean_settings(settings)
    repositories.require_checkout_to_copy(team, values)
    if values.get("remote", team.remote) != team.remote:
        lives_there = team.is_shared and not team.private
        (remote_urls.require_same_branches if lives_there else remote_urls.require_plausible)(team, values["remote"])
    if values.get("target", team.target) != team.target:
        with git_lock(team):
            repositories.require_target(branches_of(team).repository, values["target"])
    with writing():
        team = Team.objects.get(pk=team.pk)
        changed = {name: value for name, value in values.items() if value != getattr(team, name)}
        if not changed:
            return team
        Team.objects.filter(pk=team.pk).update(**changed, **({"synced_target": ""} if "target" in changed else {}))
        team.refresh_from_db()
        team.members.update(trouble="", trouble_reason="")  # the new settings may be the cure
        gates.gates_changed(team, caller, checks_differ=any(SETTINGS[name].affects_checks for name in changed))
        budgets.apply_budget(team)
        team_changed(team, caller, "edited", ", ".join(changed))
    return team


def set_repository(caller: Caller, team: Team, repo: str) -> Team:
    """Choose another repository before the first run, or follow this one to its new folder. Empty is private."""
    caller.require_owner(_("change a team's repository"))
    checkout = repositories.usable_checkout(repo) if repo else None
    if (str(checkout.root) if checkout else "") == team.repo:
        return team
    values: dict[str, Any] = {"repo": str(checkout.root) if checkout else "", "private": checkout is None}
    has_moved = (
        checkout and team.repo and not Path(team.repo).exists() and Repository(checkout.root).tip(team.integration)
    )
    if not has_moved:
        if team.is_shared or team.is_scratch or team.synced_target or team.turns.exists():
            raise Refused(_("The team's branches are in its present repository. Make another team for this one."))
        if checkout and team.slug in repositories.slugs_in(Repository(checkout.root).branches("jaw")):
            raise Refused(_("That repository has branches of another team of this name. Make a new team for it."))
        values["target"] = repositories.current_branch(checkout) if checkout else PRIVATE_TARGET
    with writing():
        Team.objects.filter(pk=team.pk).update(**values)
        team.members.update(trouble="", trouble_reason="")
        team.refresh_from_db()
        team_changed(team, caller, "edited", "repo")
    return team


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in itertools.count(2))


def free_team_name(wanted: str) -> str:
    taken = set(Team.objects.values_list("key", flat=True))
    return next(name for name in numbered(wanted) if name_key(name) not in taken)
