"""Telling from a run's events when it is between two steps, where stopping it cuts no command short."""

from employees.runtimes.base import Event, Kind, Progress

MOST_OPEN_CALLS = 100


def note_steps(found: list[Event], progress: Progress) -> None:
    """A call that is still open when the model goes on, such as a server, is in the background and holds nothing up."""
    for event in found:
        if event.kind == Kind.TEXT:
            progress.memory["calls"], progress.between_steps = [], True
        elif event.kind == Kind.TOOL_CALL:
            calls = [] if progress.memory.pop("had_result", False) else progress.memory.get("calls", [])
            progress.memory["calls"] = [*calls[-MOST_OPEN_CALLS:], event.call_id]
            progress.between_steps = False
        elif event.kind == Kind.TOOL_RESULT and event.call_id in progress.memory.get("calls", ()):
            progress.memory["calls"].remove(event.call_id)
            progress.memory["had_result"] = True
            if not progress.memory["calls"]:
                end_step(progress)


def end_step(progress: Progress) -> None:
    progress.between_steps = True
    progress.steps += 1
