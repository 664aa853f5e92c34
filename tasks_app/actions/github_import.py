"""Importing the open issues of a team's own repository."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from tasks_app.actions.task_import import import_github_issues
from tasks_app.models import Team
from tasks_app.state.imports import Imported
from tasks_app.workspaces.github_issues import open_issues


def import_from_github(caller: Caller, team: Team, labels: Collection[str] = (), *, dry_run: bool = False) -> Imported:
    caller.require_owner(_("import tasks"))  # before anything is done with the owner's login
    return import_github_issues(caller, team, open_issues(team, labels), dry_run=dry_run)
