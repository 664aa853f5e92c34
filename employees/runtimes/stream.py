"""From a run's raw output to events that are safe to store."""

import re
from dataclasses import replace

from employees.runtimes.base import Event, Progress, Runtime
from jaw_web.limits import KB

EVENT_CHARACTERS = 64 * KB
NAME_CHARACTERS = 200
SESSION_ID = re.compile(r"\w[^\x00-\x1f]{0,189}")  # it becomes an argument, so it must not look like a flag


def read_stream(runtime: Runtime, chunk: bytes, progress: Progress, *, final: bool) -> tuple[list[Event], int]:
    """The events of the whole lines in `chunk`, and the bytes used. With `final`, an unended line counts too."""
    used = len(chunk) if final else chunk.rfind(b"\n") + 1
    if not used:
        return [], 0
    text = chunk[:used].decode(errors="replace").replace("\x00", "")
    lines = [line.removeprefix("\ufeff").rstrip("\r") for line in text.removesuffix("\n").split("\n")]
    found = runtime.parse_lines(lines, progress)
    if not SESSION_ID.fullmatch(progress.session_id):
        progress.session_id = ""
    found = [_clipped(event) for event in _joined(found)]
    if runtime.steerable:
        runtime.note_steps(found, progress)
    return found, used


def _joined(found: list[Event]) -> list[Event]:
    """Fragments that arrive together make one event."""
    joined: list[Event] = []
    for event in found:
        last = joined[-1] if joined else None
        if last and event.continues and last.kind == event.kind and len(last.text) + len(event.text) <= 4 * KB:
            joined[-1] = replace(last, text=last.text + event.text)
        else:
            joined.append(event)
    return joined


def _clipped(event: Event) -> Event:
    if len(event.text) + len(event.detail) <= EVENT_CHARACTERS and len(event.tool + event.call_id) <= NAME_CHARACTERS:
        return event
    return replace(
        event,
        text=_clip(event.text),
        detail=_clip(event.detail),
        tool=event.tool[:NAME_CHARACTERS],
        call_id=event.call_id[:NAME_CHARACTERS],
    )


def _clip(text: str) -> str:
    if len(text) <= EVENT_CHARACTERS:
        return text
    kept = EVENT_CHARACTERS // 2 - 50
    return f"{text[:kept]}\n[{len(text) - 2 * kept:,} characters left out; the raw log has them]\n{text[-kept:]}"
