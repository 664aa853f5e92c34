"""Cards, made in the same few queries however many there are."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from jaw_web import prepared
from jaw_web.phrase import Phrase
from jaw_web.templatetags.ui import ago, unmarked
from jaw_web.wording import translated
from tasks_app.models import (
    CHECKING,
    TAKEN_BACK,
    Gate,
    GateResult,
    Member,
    Reason,
    Stage,
    Status,
    Task,
    TaskKind,
    Team,
    Turn,
)
from tasks_app.pages.browser_memory import memory_key
from tasks_app.state.attempts import state_of
from tasks_app.state.gate_passes import last_words
from tasks_app.state.pull_requests import pulls_of
from tasks_app.state.wait_reasons import WaitReasons

LINE_CHARACTERS = 200
UNSHOWN_COLUMNS = ("description", "dod", "plan", "result")
TOLD_IN_FULL = (Reason.QUESTION, Reason.QUOTA)
MARKED_GATES = (Gate.CHECKS, Gate.V1, Gate.V2, Gate.APPROVAL)


@dataclass(frozen=True)
class PullBadges:
    number: int
    state: str
    ci: str
    review: str
    conflicts: bool


@dataclass(frozen=True)
class Card:
    """Just what a card shows, so that an unchanged card is not rendered again."""

    id: int
    url: str
    status: str
    title: str
    kind: str
    priority: int
    parent: int | None
    line: str
    live: bool
    needs_owner: bool
    member: str
    runtime: str
    marks: tuple[tuple[str, str], ...]  # a gate's name and its outcome
    attempts: tuple[tuple[str, str, bool], ...]  # of a contest: whose, how it stands, and whether it is picked
    unverified: bool
    fate: str  # merged, discarded or reverted
    pull: PullBadges | None
    version: str  # what a move to Done, or /approve, approves
    memory: str
    age: str

    @property
    def html(self) -> str:
        return _render(self, get_language())


@functools.lru_cache(maxsize=1024)
def _render(card: Card, language: str) -> str:
    return render_to_string("board/card.html", {"card": card})


def cards_of(team: Team, tasks: Sequence[Task]) -> list[Card]:
    board_url = reverse("board", args=[team.name])
    seats = prepared.rows(lambda team: Member.objects.filter(team=team).select_related("employee"), team)
    members = {member.pk: member for member in seats}
    activity = dict(
        prepared.rows(
            lambda team: Turn.objects.filter(team=team, open=True).order_by().values_list("task", "run__activity"), team
        )
    )
    marks, attempts = _gate_marks(tasks), _attempts(tasks)
    reasons, pulls = WaitReasons(team), pulls_of([task.pk for task in tasks])

    def card(task: Task) -> Card:
        member = members.get(task.member_id or 0)
        pull = pulls.get(task.pk)
        return Card(
            id=task.pk,
            url=f"{board_url}tasks/{task.pk}/",
            status=task.status,
            title=task.title,
            kind=str(task.get_kind_display())
            if task.kind in (TaskKind.GOAL, TaskKind.REVERT, TaskKind.CONTEST)
            else "",
            priority=task.priority,
            parent=task.parent_id,
            line=(activity.get(task.pk) or _why(task, reasons))[:LINE_CHARACTERS],
            live=task.pk in activity or (task.stage in CHECKING and task.pk in reasons.readiness.in_batches),
            needs_owner=task.needs_owner,
            member=member.name if member else "",
            runtime=member.profile.runtime if member and not member.is_external else "",
            marks=() if task.reason in TAKEN_BACK else tuple(marks[task.pk].items()),
            attempts=attempts.get(task.pk, ()),
            unverified=task.forced and task.status == Status.DONE,
            fate=task.reason if task.reason in TAKEN_BACK else "merged" if task.shipped and task.merged_commit else "",
            pull=PullBadges(pull.number, pull.state, pull.ci, pull.review, pull.conflicts) if pull else None,
            version=task.version,
            memory=memory_key(task),
            age=ago(task.finished_at or task.started_at or task.created_at),
        )

    return [card(task) for task in tasks]


def _why(task: Task, reasons: WaitReasons) -> str:
    """The cause alone, since the pane and Needs you have the advice that follows it."""
    if task.taken_over:
        return _("You have taken it over")
    reason, detail = reasons.why(task)
    if reason == Reason.APPROVAL:
        return _("The plan needs approval") if task.stage == Stage.PLAN else str(Reason.APPROVAL.label)
    if reason == Reason.DISCARDED:
        return ""  # its badge says so
    if reason == Reason.ERROR:
        detail = translated(task.detail.values.get("error", detail)) if isinstance(task.detail, Phrase) else detail
    elif reason not in TOLD_IN_FULL:
        detail = detail.partition(". ")[0]
    if detail or reason:
        return unmarked(detail).removesuffix(".") or str(Reason(reason).label)
    return str(task.get_stage_display()) if task.status == Status.REVIEW else ""


def _attempts(tasks: Sequence[Task]) -> dict[int, tuple[tuple[str, str, bool], ...]]:
    if not (contests := [task.pk for task in tasks if task.is_contest]):
        return {}
    found = defaultdict(list)
    attempts = Task.objects.filter(contest__in=contests)
    for attempt in attempts.select_related("member").defer(*UNSHOWN_COLUMNS).order_by("id"):
        found[attempt.contest_id or 0].append((str(attempt.member), state_of(attempt), attempt.picked))
    return {contest: tuple(its) for contest, its in found.items()}


def _gate_marks(tasks: Sequence[Task]) -> dict[int, dict[str, str]]:
    """Each gate's last word on the task's present commit."""
    results = defaultdict(list)
    for result in GateResult.objects.filter(task__in=[task.pk for task in tasks], gate__in=MARKED_GATES).defer("text"):
        results[result.task_id].append(result)
    names = {gate.value: str(gate.label) for gate in MARKED_GATES}
    return {
        task.pk: {names[gate]: result.outcome for gate, result in last_words(task, results[task.pk]).items()}
        for task in tasks
    }
