"""A task's conversation: what was said, with the runs and gates in between. It is read a stretch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db.models import Model, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from employees.models import Run, RunStatus
from employees.runs.markers import read_ending
from tasks_app.models import AUTHORING, Gate, GateResult, NoteKind, Outcome, Purpose, Reason, Stage, Status, Task, Turn
from tasks_app.workspaces.diff_comments import Comment

STRETCH = 20  # turns, notes or gates, whichever reaches least far back
LONGEST_STRETCH = 100  # an open pane's stretch grows, so that nothing vanishes under its reader, but only so far
UNSPOKEN_GATES = (Gate.CHECKS, Gate.MERGE, Gate.OVERRIDE)


@dataclass(frozen=True)
class Moment:
    """`kind` names its template."""

    at: datetime
    kind: str
    key: str
    thing: Any = None
    by: str = ""
    label: str = ""
    text: str = ""
    verdict: GateResult | None = None


@dataclass(frozen=True)
class Stretch:
    moments: list[Moment]  # oldest first
    start: datetime
    has_earlier: bool

    @property
    def last_answer(self) -> Moment | None:
        return next((each for each in reversed(self.moments) if each.kind == "answer"), None)


def latest_stretch(task: Task, start: datetime | None = None) -> Stretch:
    """`start` is where the page's stretch began."""
    if start is None or start < _latest_start(task, LONGEST_STRETCH):
        start = _latest_start(task, STRETCH)
    stretch = _stretch(task, start)
    return replace(stretch, moments=_with_outcome(task, stretch))


def stretch_before(task: Task, end: datetime) -> Stretch:
    return _stretch(task, _start(task, STRETCH, end), end)


def _turns(task: Task) -> QuerySet[Any]:
    return task.turns.annotate(at=Coalesce("setup__started_at", "run__started_at"))


def _sources(task: Task) -> list[tuple[QuerySet[Any], str]]:
    # A gate's own entry has its findings.
    return [
        (_turns(task), "at"),
        (task.notes.exclude(kind=NoteKind.FINDINGS), "created_at"),
        (task.gates.all(), "created_at"),
    ]


def _start(task: Task, most: int, end: datetime | None = None) -> datetime:
    starts = [task.created_at]
    for rows, time in _sources(task):
        times = rows.filter(**{f"{time}__lt": end} if end else {f"{time}__isnull": False}).values_list(time, flat=True)
        if len(edge := times.order_by(f"-{time}")[most - 1 : most + 1]) == 2:
            starts.append(edge[0])
    return max(starts)


def _latest_start(task: Task, most: int) -> datetime:
    """However much was said since the last run began, that run is in it."""
    start = _start(task, most)
    last_run = _turns(task).exclude(run=None, setup=None).values_list("at", flat=True).last()
    return min(start, last_run) if last_run else start


def _stretch(task: Task, start: datetime, end: datetime | None = None) -> Stretch:
    has_earlier = start > task.created_at

    def within(rows: QuerySet[Any], time: str) -> QuerySet[Any]:
        rows = rows.filter(**{f"{time}__gte": start}) if has_earlier else rows
        return rows.filter(**{f"{time}__lt": end}) if end else rows

    turn_rows, notes, gate_rows = (within(rows, time) for rows, time in _sources(task))
    turns = list(turn_rows.select_related("run", "setup"))
    verdicts = {gate.turn_id: gate for gate in task.gates.filter(turn__in=turns)}
    moments = [moment for turn in turns for moment in _of_turn(turn, verdicts.get(turn.pk))]
    answers = {moment.text for moment in moments if moment.kind == "answer"}
    moments += [
        Moment(note.created_at, "note", _key(note), Comment.of(note), note.by)
        for note in notes.prefetch_related("attachments")
        if not (note.kind == NoteKind.QUESTION and note.text in answers)
    ]
    moments += map(_of_gate, gate_rows.filter(turn__run=None))
    return Stretch(sorted(moments, key=lambda moment: moment.at), start, has_earlier)


def _of_turn(turn: Turn, verdict: GateResult | None) -> Iterator[Moment]:
    if turn.setup:
        yield Moment(turn.setup.started_at, "run", _key(turn.setup), turn.setup, label=_("Set-up"))
    if run := turn.run:
        yield Moment(run.started_at, "run", _key(run), run, label=turn.get_purpose_display(), verdict=verdict)
        if verdict and _is_an_objection(verdict):
            yield _objection(verdict)
        elif turn.purpose in AUTHORING and (answer := _answer(run, turn.purpose)):
            yield answer


def _answer(run: Run, purpose: str) -> Moment | None:
    ending = read_ending(run.answer)
    text = ending.text if ending else run.answer.strip()
    if not (run.ended_at and text and (ending or run.status == RunStatus.FINISHED)):
        return None
    label = _("Question") if ending and not ending.done else _("Plan") if purpose == Purpose.PLAN else ""
    return Moment(run.ended_at, "answer", f"answer-{run.pk}", by=run.agent, label=label, text=text)


def _of_gate(gate: GateResult) -> Moment:
    return _objection(gate) if _is_an_objection(gate) else Moment(gate.created_at, "gate", _key(gate), gate)


def _is_an_objection(gate: GateResult) -> bool:
    return gate.outcome == Outcome.FAIL and gate.gate not in UNSPOKEN_GATES and bool(gate.text)


def _objection(gate: GateResult) -> Moment:
    return Moment(gate.created_at, "objection", f"objection-{gate.pk}", gate, gate.by)


def _with_outcome(task: Task, stretch: Stretch) -> list[Moment]:
    """The plan or the result is always there to read, also if no run's answer holds it, as after `complete`."""
    last, author = stretch.last_answer, task.author or task.member
    if task.stage in (Stage.PLAN, Stage.AUDIT):
        text, label, at = task.plan, _("Plan"), task.updated_at
    elif task.status in (Status.REVIEW, Status.DONE) or task.reason == Reason.APPROVAL or not last:
        text, label, at = task.result, _("Result"), task.submitted_at or task.updated_at
    else:
        return stretch.moments
    if not text or (last and text in last.text) or (task.reason == Reason.QUESTION and not last):
        return stretch.moments
    if last and last.text in text:  # it gathers what several runs said
        return [replace(each, text=text, label=label) if each is last else each for each in stretch.moments]
    outcome = Moment(at, "answer", f"outcome-{task.pk}", by=author.name if author else "panel", label=label, text=text)
    return sorted([*stretch.moments, outcome], key=lambda moment: moment.at)


def _key(row: Model) -> str:
    return f"{row._meta.model_name}-{row.pk}"
