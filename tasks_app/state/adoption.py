"""A contest takes over the work of the attempt that was picked, with its whole history."""

from typing import Any

from django.db.models import ManyToOneRel

from jaw_web.access.caller import Caller
from jaw_web.celery import nudge
from jaw_web.phrase import Phrase
from tasks_app.models import AuditEntry, Dependency, Reason, Status, Task, TaskKind, Turn, Why
from tasks_app.state.events import TASKS
from tasks_app.state.placement import Staffing
from tasks_app.state.transitions import move, reload_task

WORK = (
    *("member", "addressed", "author", "plan", "plan_approved", "result", "summary", "authors_message"),
    *("rounds", "round_limit_from", "base", "commit", "hand_commit", "submitted_at"),
)
# Every other row whose `task` is the winner goes over: its turns, its notes, its gates' results and so on.
LEFT_WITH_THE_ATTEMPT = (AuditEntry, Dependency)


def adopt(winner: Task, by: Caller, **changes: Any) -> tuple[Task, dict[str, Any]]:
    """End the attempt. Returns its contest, and the changes with which the caller must now move that."""
    assert winner.contest
    why = Why(Reason.WON, Phrase("It was picked, and goes on as #%(id)s.", id=winner.contest_id))
    move(winner, Status.CANCELLED, by, why, branch_pruned=True, **changes)
    contest = reload_task(winner.contest)
    contest.notes.filter(text__in=winner.notes.values("text")).delete()  # it has its own copy of a reply to all
    _carry_over(winner, contest)
    nudge(f"{TASKS}.rename_branch", contest.pk, host=next(iter(Staffing(contest.team).hosts), None))
    return contest, {name: getattr(winner, name) for name in WORK} | {"kind": TaskKind.DISPATCH, "retries": 0}


def _carry_over(winner: Task, contest: Task) -> None:
    for relation in Task._meta.get_fields(include_hidden=True):
        model: Any = relation.related_model
        if isinstance(relation, ManyToOneRel) and relation.field.name == "task" and model not in LEFT_WITH_THE_ATTEMPT:
            rows = model.objects.filter(task=winner)
            # An open turn is a verifier's or a check's that was halted, and has nothing more to say.
            (rows.filter(open=False) if model is Turn else rows).update(task=contest)
