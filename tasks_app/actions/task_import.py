"""Importing a file of tasks: the panel's own, or another tool's backlog. All of its tasks are made, or none."""

from contextlib import nullcontext
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid, TooLarge
from jaw_web.wording import translated
from tasks_app.actions import board_json
from tasks_app.actions.task_create import create_tasks
from tasks_app.backlogs.github import read_issues
from tasks_app.backlogs.items import Backlog, Findings, Unreadable
from tasks_app.backlogs.planning import plan
from tasks_app.backlogs.reading import read_backlog
from tasks_app.models import Team
from tasks_app.state.imports import Imported, board_of
from tasks_app.state.task_draft import TaskDraft


def import_tasks(caller: Caller, team: Team, data: bytes, *, dry_run: bool = False) -> Imported:
    caller.require_owner(_("import tasks"))
    if len(data) > limits.REQUEST_BYTES:
        raise TooLarge(limits.REQUEST_TOO_LARGE)
    try:
        backlog = read_backlog(data)
    except Unreadable as error:
        raise Invalid(translated(error.args[0])) from None
    return _import_backlog(caller, team, backlog, dry_run) if backlog else _import_board(caller, team, data, dry_run)


def import_github_issues(caller: Caller, team: Team, issues: list[Any], *, dry_run: bool = False) -> Imported:
    """`issues` is what `gh issue list --json number,title,body,state,url,labels` prints. The URL is the `source`."""
    caller.require_owner(_("import tasks"))
    return _import_backlog(caller, team, read_issues(issues), dry_run)


def _import_backlog(caller: Caller, team: Team, backlog: Backlog, dry_run: bool) -> Imported:
    board_json.require_few_enough(sum(not item.closed for item in backlog.items))
    # The board is read under the lock, or two imports at once would each make the same tasks.
    with nullcontext() if dry_run else writing():
        drafts = []
        for item, parent, depends_on in plan(backlog, *board_of(team)):
            draft = TaskDraft(
                item.title,
                description=item.description,
                dod=item.dod,
                priority=item.priority,
                depends_on=depends_on,
                backlog=True,
                key=item.name,
                parent=parent,
                source=item.source,
            )
            for refusal in draft.refusals() if item.title else ():  # the plan has named an empty title
                backlog.mistakes.add(refusal, item.place)
            drafts.append(draft)
        _refuse(backlog.mistakes)
        tasks = [] if dry_run else create_tasks(caller, team, drafts)
    return Imported(backlog.format, drafts, backlog.notes, dry_run, tasks)


def _import_board(caller: Caller, team: Team, data: bytes, dry_run: bool) -> Imported:
    findings = Backlog(board_json.FORMAT)
    with writing():
        drafts = board_json.board_drafts(team, data, findings)
        _refuse(findings.mistakes)
        if not dry_run:
            return Imported(findings.format, drafts, findings.notes, dry_run, create_tasks(caller, team, drafts))
        if any(draft.parent or any(isinstance(each, int) for each in draft.depends_on) for draft in drafts):
            create_tasks(caller, team, drafts)  # only trying shows whether the board takes those links
            transaction.set_rollback(True)
    return Imported(findings.format, drafts, findings.notes, dry_run)


def _refuse(mistakes: Findings) -> None:
    lines = [f"{', '.join(map(translated, places))}: {translated(text)}" for text, places in mistakes.listed()]
    if lines:
        raise Invalid("\n".join([_("Nothing was imported. Correct this, and try again:"), *lines]))
