"""The owner's word over a task. It goes through the same transitions as everything else."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.names import one_of
from jaw_web.phrase import Phrase
from jaw_web.wording import code_word
from tasks_app.actions.shipping import set_message
from tasks_app.actions.worktrees import collect
from tasks_app.models import Dependency, NoteKind, Reason, Status, Task, Why
from tasks_app.state import dependencies, gates, takeovers
from tasks_app.state.attempts import contenders
from tasks_app.state.events import tasks_changed
from tasks_app.state.task_draft import clean_fields
from tasks_app.state.task_insert import existing_tasks, require_reachable
from tasks_app.state.team_queries import get_member
from tasks_app.state.transitions import WAITS_ON_TASKS, add_note, move, put_back, reassign, reload_task, update_blocking
from tasks_app.workspaces import hand_edits

BRIEFING_FIELDS = {"title", "description", "dod"}


def update(caller: Caller, task: Task, *, status: str | None = None, message: str | None = None, **given: Any) -> Task:
    """`given` are any of `TASK_FIELDS`, and `result`. An empty `agent` means anyone."""
    caller.require_owner(_("override a task"))
    forced = Status(one_of(status, Status.values, what=_("status"))) if status is not None else None
    held_by_hand = task.status == Status.IN_PROGRESS and not task.turns.filter(open=True).exists()
    if forced == Status.DONE and held_by_hand and task.member and task.commit:
        work = collect(task.member, task, None)
        with writing():
            Task.objects.filter(pk=task.pk, status=Status.IN_PROGRESS).update(**work, updated_at=timezone.now())
    if forced == Status.DONE != task.status:
        hand_edits.take_in(takeovers.holder_of_files(task) if task.is_contest else task, caller)
    with writing():
        if message is not None:
            set_message(caller, task, message)
        return _update(caller, task, forced, **given)


@writing()
def _update(
    caller: Caller,
    task: Task,
    status: Status | None,
    *,
    depends_on: Sequence[int] | None = None,
    agent: str | None = None,
    **given: Any,
) -> Task:
    task = reload_task(task)
    if changed := {name: value for name, value in clean_fields(**given).items() if value != getattr(task, name)}:
        Task.objects.filter(pk=task.pk).update(**changed, updated_at=timezone.now())
        tasks_changed([task := reload_task(task)], caller, "edited", ", ".join(changed))
        if task.is_contest:
            for attempt in contenders(task):
                _update(caller, attempt, None, **{name: changed[name] for name in changed.keys() - {"result"}})
        elif changed.keys() & BRIEFING_FIELDS and task.started_at and not task.is_finished:
            now_reads = "\n\n".join(filter(None, (task.title, task.description, task.dod)))
            add_note(task.pk, NoteKind.NOTICE, caller.name, f"The task was edited, and now reads:\n\n{now_reads}")
            if task.stage and changed.keys() & {"description", "dod"}:  # no gate has judged it by these words
                move(task, Status.PENDING, caller)
    if depends_on is not None:
        _set_dependencies(caller, task, set(depends_on))
    if status and status != Status.DONE:  # first, since a task is reassigned only once it has left its gates
        _force(caller, reload_task(task), status)
    if agent is not None:
        reassign(reload_task(task), get_member(task.team, agent) if agent else None, caller)
    if status == Status.DONE:
        _force(caller, reload_task(task), status)
    return reload_task(task)


@writing()
def release(caller: Caller, task: Task) -> Task:
    caller.require_owner(_("release a claim"))
    task = reload_task(task)
    if task.status != Status.IN_PROGRESS:
        raise Refused(_("Nobody holds #%(id)s: it is %(status)s.") % {"id": task.pk, "status": code_word(task.status)})
    return put_back(task, caller, deed="released")


def _set_dependencies(caller: Caller, task: Task, ids: set[int]) -> None:
    if ids == set(task.depends_on.values_list("pk", flat=True)):
        return
    for needed in existing_tasks(task.team, ids).values():
        require_reachable(task, needed)
    Dependency.objects.filter(task=task).delete()
    dependencies.refuse_cycles([*((task.pk, each) for each in ids), *dependencies.upstream_edges(ids)])
    Dependency.objects.bulk_create(Dependency(task=task, needs_id=each) for each in ids)
    tasks_changed([task], caller, "edited", "depends_on")
    update_blocking(Task.objects.filter(WAITS_ON_TASKS, pk=task.pk).select_related("team"), caller)
    task = reload_task(task)
    if (task.status == Status.IN_PROGRESS or task.stage) and task.depends_on.exclude(status=Status.DONE).exists():
        move(task, Status.PENDING, caller)  # which blocks it, with its files kept


def _force(caller: Caller, task: Task, status: Status) -> None:
    if status == task.status:
        return
    why = Why(Reason.OVERRIDE, Phrase("%(name)s set it to %(status)s by hand.", name=caller.name, status=status))
    # The rules let a done task be reopened this way only if it landed nothing, so it starts over.
    anew: dict[str, Any] = {"base": "", "commit": "", "shipped": False} if task.status == Status.DONE else {}
    match status:
        case Status.DONE:
            takeovers.let_go(takeovers.holder_of_files(task) if task.is_contest else task)
            gates.force_done(task, caller)
        case Status.PENDING:
            put_back(task, caller, round_limit_from=task.rounds, **gates.FRESH_START, **anew)
        case Status.BACKLOG:
            move(task, status, caller, **anew)
        case Status.BLOCKED:
            move(task, status, caller, why, **anew)
        case Status.FAILED | Status.CANCELLED:
            move(task, status, caller, why)
        case _:
            raise Refused(
                _("A task becomes %(status)s through `claim` and `complete`.") % {"status": code_word(status)}
            )
