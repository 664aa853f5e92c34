"""Asking for what confinement withholds, and the owner's answer."""

import os
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from employees.roster.fields import clean_variable_names
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, Refused
from jaw_web.names import clean_text, one_of
from tasks_app.actions.teams import edit_team
from tasks_app.models import AUTHORING, AccessKind, AccessRequest, NoteKind, Reason, Status, Task, Team
from tasks_app.state import permissions
from tasks_app.state.access_requests import SETTING_OF
from tasks_app.state.transitions import add_note, move, reload_task

MOST_AT_ONCE = 10
TARGET_BYTES = 500
REASON_BYTES = 1000


@writing()
def request_access(caller: Caller, team: Team, kind: str, target: str, reason: str) -> AccessRequest:
    """The task waits from the end of this run, since a running process cannot be given more."""
    turn = permissions.acting_turn(caller, team)
    if turn is None or turn.task is None or turn.purpose not in AUTHORING:
        raise Forbidden(_("Only a member at work on a task can ask for access. The owner edits the team's settings."))
    kind = one_of(kind, AccessKind.values, what=_("kind of access"))
    target = _clean_target(kind, target)
    # It is shown as code, so that no reason can pose as the panel's words.
    reason = " ".join(clean_text(reason, what=_("reason"), required=True, limit=REASON_BYTES).replace("`", "'").split())
    if target in getattr(turn.team, SETTING_OF[AccessKind(kind)]):
        raise Refused(_("The team already allows %(target)s, so the cause is another.") % {"target": target})
    if turn.task.access_requests.exclude(kind=kind, target=target).count() >= MOST_AT_ONCE:
        raise Refused(_("You may ask for %(count)s things at once. Ask for their folder.") % {"count": MOST_AT_ONCE})
    return turn.task.access_requests.update_or_create(kind=kind, target=target, defaults={"reason": reason})[0]


@writing()
def allow(caller: Caller, task: Task, seen: str = "") -> Task:
    """`seen` is the id of the last request that the caller was shown, so that nothing unseen is allowed."""
    task, requests = _awaiting(caller, task)
    if seen and seen != str(requests[-1].pk):
        raise Refused(_("Task #%(id)s now asks for something else. Read that first.") % {"id": task.pk})
    wider: dict[str, list[str]] = {}
    for request in requests:
        name = SETTING_OF[AccessKind(request.kind)]
        wider.setdefault(name, list(getattr(task.team, name))).append(request.target)
    edit_team(caller, task.team, **wider)
    return _answer(caller, task, f"Allowed: {_listed(requests)}. Go on with the task.")


@writing()
def deny(caller: Caller, task: Task, reason: str = "") -> Task:
    task, requests = _awaiting(caller, task)
    reason = clean_text(reason, what=_("reason")) or "Do without it, or say why the task cannot be done."
    return _answer(caller, task, f"Not allowed: {_listed(requests)}. {reason}")


def _awaiting(caller: Caller, task: Task) -> tuple[Task, list[AccessRequest]]:
    caller.require_owner(_("answer a request for access"))
    task = reload_task(task)
    requests = list(task.access_requests.all())
    if task.reason != Reason.ACCESS or not requests:
        raise Refused(_("Task #%(id)s asks for no access.") % {"id": task.pk})
    return task, requests


def _answer(caller: Caller, task: Task, text: str) -> Task:
    add_note(task.pk, NoteKind.REPLY, caller.name, text)
    return move(reload_task(task), Status.PENDING, caller, asked_for_marker=False)


def _listed(requests: list[AccessRequest]) -> str:
    return ", ".join(f"{request.kind} `{request.target}`" for request in requests)


def _clean_target(kind: str, target: str) -> str:
    target = clean_text(target, what=_("path"), required=True, limit=TARGET_BYTES)
    if not target.isprintable() or {"`", "*"} & set(target):
        raise Invalid(_("Name one path or variable, without wildcards or backticks."))
    if kind == AccessKind.VARIABLE:
        return clean_variable_names([target])[0]
    if not target.startswith(("/", "~/")):
        raise Invalid(_("“%(folder)s” is not a full path. Start it with / or ~/.") % {"folder": target})
    # The owner must see where it really leads.
    path = Path(os.path.realpath(Path(target).expanduser()))
    if path.is_relative_to(Path(settings.JAW_HOME).resolve()):
        raise Forbidden(_("The panel's data folder is never opened to a run."))
    if "`" in str(path) or not str(path).isprintable() or len(str(path)) > TARGET_BYTES:
        raise Invalid(_("Name one path or variable, without wildcards or backticks."))
    return str(path)
