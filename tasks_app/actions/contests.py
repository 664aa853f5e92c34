"""Having several employees compete for one task, and choosing between them."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.names import clean_text
from tasks_app.actions.members import member_for_dispatch
from tasks_app.models import Task, Team
from tasks_app.state import contests, takeovers
from tasks_app.state.attempts import attempt_by, has_passed
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces import hand_edits
from tasks_app.workspaces.contest_branches import rename_branch


def start_contest(caller: Caller, team: Team, agents: Sequence[str], **fields: Any) -> Task:
    """Call inside `writing()`, with fields that are checked."""
    caller.require_owner(_("have employees compete"))
    return contests.add_contest(caller, team, [member_for_dispatch(caller, team, each) for each in agents], **fields)


def pick(caller: Caller, task: Task, agent: str, reason: str = "") -> Task:
    """It skips no gate: the attempt still has to pass its own, and then V2 and the owner's approval."""
    caller.require_owner(_("pick an attempt"))
    reason = clean_text(reason, what=_("reason"))
    with hand_edits.edits_lock(task.team):
        attempt = attempt_by(task.contest or task, agent)
        if attempt.taken_over or has_passed(attempt):
            hand_edits.take_in(attempt, caller)
        with writing():
            takeovers.hand_back(reload_task(attempt), caller)
            task = contests.pick(reload_task(attempt), caller, reasons=reason)
    rename_branch(task.pk)
    return reload_task(task)


def addressed_part(caller: Caller, task: Task, agent: str | None) -> Task:
    """The task or, given an agent, that agent's attempt at it."""
    if not agent:
        return task
    caller.require_owner(_("address one attempt"))
    return attempt_by(task, agent)
