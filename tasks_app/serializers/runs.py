"""Runs and their transcripts as JSON. A run's team and task are those of its turn."""

from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from typing_extensions import TypedDict

from employees.models import Run, RunEvent
from jaw_web.api import timestamp


class RunJson(TypedDict):
    id: int
    team: str | None
    task: int | None
    purpose: str
    agent: str
    runtime: str
    model: str
    status: str
    trouble: str | None
    error: str
    exit_code: int | None
    confinement: str | None
    host: str
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    started_at: str | None
    ended_at: str | None


class EventJson(TypedDict):
    number: int
    kind: str
    text: str
    tool: str
    detail: str
    failed: bool
    continues: bool


_AS_STORED = ("id", "agent", "runtime", "model", "status", "error", "exit_code", "host")
_USAGE = ("input_tokens", "output_tokens", "cost_usd")


def runs_json(runs: QuerySet[Run]) -> list[RunJson]:
    rows: QuerySet = runs.values(
        *_AS_STORED,
        *_USAGE,
        "trouble",
        "confinement",
        "started_at",
        "ended_at",
        "turn__purpose",
        team=Coalesce("turn__team__name", "setup_turn__team__name"),
        task=Coalesce("turn__task_id", "setup_turn__task_id"),
    )
    for row in rows:
        row["purpose"] = row.pop("turn__purpose") or "setup"
        row["trouble"] = row["trouble"] or None
        row["confinement"] = row["confinement"] or None
        row["started_at"] = timestamp(row["started_at"])
        row["ended_at"] = timestamp(row["ended_at"])
    return list(rows)


def run_json(run: Run) -> RunJson:
    return runs_json(Run.objects.filter(pk=run.pk))[0]


def event_json(event: RunEvent) -> EventJson:
    return {
        "number": event.number,
        "kind": event.kind,
        "text": event.text,
        "tool": event.tool,
        "detail": event.detail,
        "failed": event.failed,
        "continues": event.continues,
    }
