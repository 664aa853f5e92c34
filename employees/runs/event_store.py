"""Storing what was read from a run: its events and its offset together, so that each event is stored once."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings

from employees.models import LogChunk, Run, RunEvent, RunStatus
from employees.runs.tail import Reading, Tail
from employees.runs.transcript import tool_name
from employees.runtimes.base import Kind
from jaw_web.bulk import insert_rows, update_where
from jaw_web.live.publish import publish

EVENT_COLUMNS = ("run_id", "number", "kind", "text", "tool", "call_id", "detail", "failed", "continues")


@dataclass(frozen=True)
class News:
    """What a reading changed, for whoever ordered the run."""

    run: Run
    tokens: int
    cost_usd: float | None
    new_activity: bool
    heard: list[int]
    has_opening: bool

    @property
    def is_more_than_events(self) -> bool:
        return bool(self.tokens or self.cost_usd is not None or self.new_activity or not self.run.is_running)


def record(readings: dict[Tail, Reading]) -> dict[Tail, News]:
    """Call inside `writing()`. A tail is left out if its row has moved on without it, and it must then let go."""
    stored, rows = {}, []
    for tail, reading in readings.items():
        events = _event_rows(tail.run, reading)
        if news := _advance(tail, reading):
            stored[tail] = news
            rows += events
    insert_rows(RunEvent, EVENT_COLUMNS, rows)
    return stored


def _advance(tail: Tail, reading: Reading) -> News | None:
    run, progress = tail.run, tail.progress
    values: dict[str, Any] = {
        "offset": run.offset + len(reading.raw),
        "event_count": run.event_count + len(reading.events),
        "progress": vars(progress),
        "session_id": progress.session_id[:200] or run.session_id,
        "activity": _activity(reading) or run.activity,
        **(reading.ending or {}),
    }
    if run.is_agent:
        values |= {name: getattr(progress, name) for name in ("input_tokens", "output_tokens", "cost_usd")}
    changed = {name: value for name, value in values.items() if name == "progress" or value != getattr(run, name)}
    as_read = {"id": run.pk, "offset": run.offset, "input_tokens": run.input_tokens, "status": RunStatus.RUNNING}
    if not update_where(Run, as_read, changed):
        return None
    if settings.JAW_CLUSTER and (reading.raw or reading.stderr):
        LogChunk.objects.create(run=run, data=reading.raw + reading.stderr)
    tokens, cost = run.input_tokens + run.output_tokens, run.cost_usd or 0
    for name, value in changed.items():
        setattr(run, name, value)
    publish(f"run.{run.pk}", {"kind": "ended" if reading.ending else "events", "count": run.event_count})
    return News(
        run,
        tokens=run.input_tokens + run.output_tokens - tokens,
        cost_usd=(run.cost_usd or 0) - cost if "cost_usd" in changed else None,
        new_activity="activity" in changed,
        heard=reading.heard,
        has_opening=reading.has_opening,
    )


def _event_rows(run: Run, reading: Reading) -> list[tuple[object, ...]]:
    return [
        (run.pk, number, str(each.kind), each.text, each.tool, each.call_id, each.detail, each.failed, each.continues)
        for number, each in enumerate(reading.events, run.event_count + 1)
    ]


def _activity(reading: Reading) -> str:
    calls = [event for event in reading.events if event.kind == Kind.TOOL_CALL]
    if not calls:
        return ""
    tool, about = calls[-1].tool, calls[-1].text[:400]
    return " ".join((tool_name(tool) if about == tool else f"{tool_name(tool)} {about}").split())[:200]
