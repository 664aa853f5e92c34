"""Reading the open issues of a team's repository, through the user's own `gh`."""

import json
from collections.abc import Collection
from typing import Any

from jaw_web import limits
from jaw_web.errors import Invalid
from jaw_web.phrase import Phrase
from tasks_app.models import Team
from tasks_app.workspaces import gh
from tasks_app.workspaces.pull_requests import run_for
from tasks_app.workspaces.team_branches import branches_of

FIELDS = "number,title,body,state,url,labels"
LISTING_SECONDS = 600  # a request for each hundred


def open_issues(team: Team, labels: Collection[str] = ()) -> list[dict[str, Any]]:
    """Oldest first, those that have every label. `gh` follows the pages, and lists no pull requests.

    The labels are matched here: given one, `gh` would use GitHub's search, which stops at 1,000 results.
    """
    if team.private:
        raise Invalid(Phrase("%(team)s has no repository on GitHub to read issues from.", team=team))
    command = ["issue", "list", "--state=open", f"--limit={limits.IMPORT_TASKS + 1}", f"--json={FIELDS}"]
    try:
        issues = json.loads(run_for(branches_of(team), *command, seconds=LISTING_SECONDS))
    except (gh.GhFailed, ValueError) as error:
        raise gh.GhFailed(Phrase("The issues could not be read. %(said)s", said=error)) from None
    wanted = {label.strip().casefold() for label in labels}
    return [each for each in reversed(issues) if wanted <= {label["name"].casefold() for label in each["labels"]}]
