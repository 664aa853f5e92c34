"""A run's events as they read in a terminal."""

from __future__ import annotations

import sys

from jaw_web.cli.output import clip, harmless, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from jaw_web.cli.waiting import Waiter

RESULT_LINES = 4
RESULT_WIDTH = 200
LABELS = {"thinking": "(thinking) ", "error": "error: ", "usage": "(usage) "}


def events_of(waiter: Waiter, run: int, follow: bool) -> Iterator[list[dict]]:
    after, path = 0, f"/runs/{run}/events"
    while True:
        page = waiter.poll(path, "wait", after=after) if follow else waiter.ask("GET", path, {"after": after})
        yield page["events"]
        if page["ended"] or not (follow or page["events"]):
            return
        after = page["events"][-1]["number"] if page["events"] else after


def print_transcript(waiter: Waiter, run: int, follow: bool) -> None:
    # A line is left open, since the next event may continue it.
    line_open = False
    for events in events_of(waiter, run, follow):
        for event in events:
            if shown := harmless(event["text"] if event["continues"] else _describe(event)):
                sys.stdout.write("\n" + shown if line_open and not event["continues"] else shown)
                line_open = not shown.endswith("\n")
        sys.stdout.flush()
    if line_open:
        print()


def _describe(event: dict) -> str:
    if event["kind"] == "tool_call":
        return f"> {event['tool']}  {one_line(event['text'])}"
    if event["kind"] == "tool_result":
        lines = harmless(event["text"]).splitlines()
        shown = [clip(line[: RESULT_WIDTH + 1], RESULT_WIDTH) for line in lines[:RESULT_LINES]]
        shown += [f"… {len(lines) - RESULT_LINES:,} more"] if len(lines) > RESULT_LINES else []
        return "\n".join(f"  {'!' if event['failed'] else '|'} {line}" for line in shown)
    return event["text"] and LABELS.get(event["kind"], "") + event["text"]
