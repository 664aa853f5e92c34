"""A task's attempts side by side, for the page and as JSON."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.utils import timezone
from typing_extensions import TypedDict

from employees.models import Run
from tasks_app.git import Change, Unreachable
from tasks_app.models import AUTHORING, Gate, GateResult, Reason, Task
from tasks_app.state.attempts import attempts_at, state_of
from tasks_app.state.gate_passes import last_words
from tasks_app.state.wait_reasons import WaitReasons
from tasks_app.workspaces.diffs import changes_of

OWN_GATES = (Gate.CHECKS, Gate.V1)


class AttemptJson(TypedDict):
    id: int
    agent: str
    state: str  # working, stuck, passed, failed, cancelled, won or lost
    picked: bool
    detail: str | None
    result: str
    branch: str | None
    base: str | None
    commit: str | None
    gates: dict[str, str]
    rounds: int
    files: list[str]
    added: int
    removed: int
    seconds: float
    tokens: int
    cost_usd: float | None


@dataclass
class Attempt:
    row: Task
    work: Task  # the row that holds its work and its history: once it has won, the task itself
    reasons: WaitReasons

    @property
    def state(self) -> str:
        return state_of(self.row)

    @property
    def activity(self) -> str:
        return next((run.activity for run in self.runs if run.is_running), "")

    @property
    def detail(self) -> str:
        return "" if self.state in (Reason.WON, Reason.LOST, Reason.PASSED) else self.reasons.why(self.row)[1]

    @property
    def branch(self) -> str:
        return self.work.branch if self.work.has_change and not self.work.branch_pruned else ""

    @cached_property
    def gates(self) -> list[GateResult]:
        words = last_words(self.work)
        return [words[gate] for gate in OWN_GATES if gate in words]

    @cached_property
    def files(self) -> tuple[Change, ...]:
        try:
            return changes_of(self.work)
        except Unreachable:
            return ()

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)

    @cached_property
    def runs(self) -> list[Run]:
        """Its author's. What its verifiers spent says nothing of the author."""
        runs = Run.objects.filter(turn__task=self.work, turn__purpose__in=AUTHORING)
        return list(runs.defer("answer", "progress").order_by("id"))

    @property
    def time(self) -> timedelta:
        return sum(((run.ended_at or timezone.now()) - run.started_at for run in self.runs), timedelta())

    @property
    def tokens(self) -> int:
        return sum(run.input_tokens + run.output_tokens for run in self.runs)

    @property
    def cost_usd(self) -> float | None:
        costs = [run.cost_usd for run in self.runs if run.cost_usd is not None]
        return sum(costs) if costs else None


def attempts_of(task: Task) -> list[Attempt]:
    reasons = WaitReasons(task.team)
    return [Attempt(row, task if row.reason == Reason.WON else row, reasons) for row in attempts_at(task)]


def attempts_json(task: Task) -> list[AttemptJson]:
    return [
        {
            "id": each.row.pk,
            "agent": str(each.row.member),
            "state": each.state,
            "picked": each.row.picked,
            "detail": each.detail or None,
            "result": each.work.result,
            "branch": each.branch or None,
            "base": each.row.base or None,
            "commit": each.work.commit or None,
            "gates": {result.gate: result.outcome for result in each.gates},
            "rounds": each.work.rounds,
            "files": [file.path for file in each.files],
            "added": each.added,
            "removed": each.removed,
            "seconds": round(each.time.total_seconds(), 1),
            "tokens": each.tokens,
            "cost_usd": each.cost_usd,
        }
        for each in attempts_of(task)
    ]
