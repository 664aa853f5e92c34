"""Reading a contest: its attempts, where they leave it, and who may see them.

A contest is the task on the board. Each attempt is a task of its own, which has no card and can never land. The contest
takes over the work of the one that is picked, and is an ordinary task from then on.
"""

import hashlib
from string import ascii_uppercase
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.errors import Refused
from jaw_web.names import name_key, no_such
from jaw_web.phrase import Phrase
from tasks_app.models import NO_REASON, ON_A_TIMER, Member, Reason, Stage, Status, Task, TaskKind, Why

MOST_ATTEMPTS = 8
WAITS_FOR_THE_PICK = Why(Reason.PASSED, Phrase("It waits for the pick."))
YOURS_TO_PICK = Why(Reason.PICK, Phrase("Compare the attempts, then pick one."))
NONE_PASSED = Why(Reason.NONE_PASSED, Phrase("No attempt got through its gates. Look at them, then reply or retry."))


class Standing(NamedTuple):
    status: Status
    why: Why = NO_REASON
    stage: str = ""


def attempts_at(task: Task) -> QuerySet[Task]:
    return task.attempts.select_related("team", "member").order_by("id")


def contenders(contest: Task) -> list[Task]:
    """The attempts that can still win: all of them, until one is picked."""
    attempts = list(attempts_at(contest))
    return [each for each in attempts if each.picked] or attempts


def still_wanted(contest: Task) -> list[Task]:
    """Those that a reply or a retry is for. One that the owner has cancelled is not, unless all are."""
    attempts = contenders(contest)
    wanted = [each for each in attempts if each.status != Status.CANCELLED or each.reason == Reason.PARENT_ENDED]
    return wanted or attempts


def winner_of(task: Task) -> Task | None:
    return attempts_at(task).filter(picked=True).first()


def attempt_by(task: Task, agent: str) -> Task:
    by_name = {each.member.key: each for each in attempts_at(task) if each.member}
    if not by_name:
        raise Refused(_("Task #%(id)s has no competing attempts.") % {"id": task.pk})
    if name_key(agent) not in by_name:
        raise no_such(_("attempt"), agent, [str(each.member) for each in by_name.values()])
    return by_name[name_key(agent)]


def has_passed(attempt: Task) -> bool:
    return attempt.reason == Reason.PASSED


def state_of(attempt: Task) -> str:
    """working, stuck, passed, failed, cancelled, won or lost."""
    if attempt.reason in (Reason.PASSED, Reason.WON, Reason.LOST):
        return attempt.reason
    if attempt.is_finished:
        return attempt.status
    return "working" if _is_moving(attempt) else "stuck"


def lettered(contest: Task) -> dict[str, Task]:
    """Those that have passed, in an order that says nothing of their authors."""
    passed = filter(has_passed, contenders(contest))
    return dict(zip(ascii_uppercase, sorted(passed, key=_lot), strict=False))


def standing(contest: Task) -> Standing:
    """Where the contest's card belongs. The pick waits for every attempt that may yet pass."""
    open_attempts = [each for each in contenders(contest) if not each.is_finished]
    if any(map(_is_moving, open_attempts)):
        return Standing(Status.IN_PROGRESS)
    if held := [each for each in open_attempts if not has_passed(each)]:
        text = Phrase("The attempt by %(name)s, #%(id)s, cannot go on by itself.", name=held[0].member, id=held[0].pk)
        return Standing(Status.BLOCKED, Why(Reason.ATTEMPTS, text))
    if not open_attempts:
        return Standing(Status.FAILED, NONE_PASSED)
    if contest.team.v2:
        return Standing(Status.REVIEW, stage=Stage.PICK)
    return Standing(Status.BLOCKED, YOURS_TO_PICK, Stage.PICK)


def hidden_from(caller: Caller) -> QuerySet[Task]:
    """An agent sees no attempt but the one that it works on or judges."""
    attempts = Task.objects.filter(contest__isnull=False)
    return attempts.none() if caller.is_owner else attempts.exclude(turns__run=caller.run_id)


def rivals_of(member: Member) -> set[int]:
    """The members against which it competes in a contest that has no pick yet."""
    undecided = Task.objects.filter(team=member.team_id, kind=TaskKind.CONTEST, finished_at=None)
    entered = undecided.filter(attempts__member=member).exclude(attempts__picked=True)
    return set(Task.objects.filter(contest__in=entered).values_list("member", flat=True)) - {member.pk}


def _is_moving(attempt: Task) -> bool:
    if attempt.status == Status.BLOCKED:
        return attempt.reason in ON_A_TIMER
    return attempt.status != Status.BACKLOG


def _lot(attempt: Task) -> bytes:
    return hashlib.sha256(f"{attempt.pk} {attempt.created_at.timestamp()}".encode()).digest()
