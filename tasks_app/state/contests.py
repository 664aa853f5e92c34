"""Starting a contest, and picking its winner."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web.access.caller import PANEL, Caller
from jaw_web.errors import Invalid, Refused, TooLarge
from jaw_web.phrase import Phrase
from tasks_app.models import Gate, GateResult, Member, Outcome, Reason, Role, Status, Task, TaskKind, Team, Turn, Why
from tasks_app.state import attempts, gates
from tasks_app.state.events import tasks_changed
from tasks_app.state.task_insert import add_task
from tasks_app.state.transitions import change_state, follow_attempts, move, reload_task


def add_contest(by: Caller, team: Team, members: Sequence[Member], *, request_id: str = "", **fields: Any) -> Task:
    """One task, with an attempt by each of the members."""
    _require_fit(members)
    started = {"status": Status.IN_PROGRESS, "started_at": timezone.now()}
    contest = add_task(by, team, None, TaskKind.CONTEST, parent=None, request_id=request_id, **started, **fields)
    for member in members:
        add_task(by, team, member, TaskKind.DISPATCH, contest=contest, **fields)
    return contest


def common_base(attempt: Task, tip: str) -> str:
    """The commit from which every attempt starts: the `tip` that the first of them found."""
    contest = Task.objects.filter(pk=attempt.contest_id or 0)
    contest.filter(base="").update(base=tip, commit=tip)
    return contest.values_list("base", flat=True).get()


def pick(attempt: Task, by: Caller, *, judge: str = "", reasons: str = "", turn: Turn | None = None) -> Task:
    """The rivals end. The contest takes the attempt's work over as soon as that has passed its own gates."""
    assert attempt.contest
    contest = reload_task(attempt.contest)
    if attempt.picked:
        return contest
    change_state(attempt, picked=True)
    verdict = {"commit": attempt.commit, "by": judge or by.name, "text": reasons, "turn": turn}
    GateResult.objects.create(task=contest, gate=Gate.PICK, outcome=Outcome.PASS, **verdict)
    tasks_changed([contest], by, "picked", str(attempt.member))
    lost = Why(Reason.LOST, Phrase("The attempt by %(name)s was picked.", name=attempt.member))
    for rival in attempts.attempts_at(contest).filter(picked=False).exclude(status=Status.FAILED):
        move(rival, Status.CANCELLED, by, lost)
    if attempts.has_passed(attempt):
        gates.advance(attempt, by)
    else:
        follow_attempts(reload_task(contest), by)
    return reload_task(contest)


def pick_if_unopposed(contest: Task) -> bool:
    """A reviewer need not be asked to choose among one."""
    only, *others = attempts.lettered(contest).values()
    if not others:
        pick(only, PANEL, reasons=Phrase("Only the attempt by %(name)s passed its gates.", name=only.member))
    return not others


def close_without_a_pick(contest: Task) -> None:
    """For a contest whose winner landed after the restored backup was made. The caller moves it on."""
    Task.objects.filter(pk=contest.pk).update(kind=TaskKind.DISPATCH)
    why = Why(Reason.LOST, Phrase("The contest was settled after the restored backup was made."))
    for attempt in attempts.attempts_at(contest).filter(finished_at=None):
        move(attempt, Status.CANCELLED, why=why)


def _require_fit(members: Sequence[Member]) -> None:
    if len(members) > attempts.MOST_ATTEMPTS:
        raise TooLarge(_("A task may have %(limit)s attempts. Name fewer.") % {"limit": attempts.MOST_ATTEMPTS})
    for place, member in enumerate(members):
        if member in members[:place]:
            raise Invalid(_("%(name)s is named twice. Each employee makes one attempt.") % {"name": member})
        if member.role != Role.WORKER:  # a leader would share the work out, and a reviewer could judge its rivals
            raise Refused(_("Only workers can compete, and %(name)s is not one. Name another.") % {"name": member})
