"""Bringing a reply to the author at work: on its CLI's open input, or else by a stop between steps and a resume."""

from functools import partial
from pathlib import Path

from employees.models import Run
from employees.prompts.assembly import Section
from employees.runs.actions import tell
from employees.runs.event_store import News
from employees.runtimes.base import Progress
from jaw_web.db import writing
from jaw_web.phrase import Phrase
from tasks_app.engine.file_handover import pictures_in
from tasks_app.engine.prompt_texts import text
from tasks_app.models import Note, Status, Task, Turn
from tasks_app.state import steering
from tasks_app.state.capacity import open_next_turn
from tasks_app.state.messages import note_text
from tasks_app.state.transitions import move
from tasks_app.state.turn_control import wake_turn


def bring_replies(turn: Turn, run: Run) -> None:
    """On the run's host. It may be repeated at any time."""
    if not steering.turns_to_steer().filter(pk=turn.pk).exists():
        return
    if Progress(**run.progress).listening:
        for note in steering.waiting_replies(turn):
            tell(run, note.pk, partial(_words, note, turn))
        return
    with writing():
        run.refresh_from_db(fields=["progress"])
        progress = Progress(**run.progress)
        if progress.between_steps and not (progress.listening or progress.finished):
            steering.interrupt(turn)


def _words(note: Note, turn: Turn) -> tuple[str, list[Path]]:
    return f"{note_text(note)}\n\n{text('steered')}", pictures_in(note, turn)


def on_news(batch: list[News]) -> None:
    """Inside the transaction that stores the news, since the next step may be only a moment away."""
    for news in batch:
        if news.heard:
            steering.acknowledge(Turn.objects.get(run=news.run), news.heard)
    if openings := {news.run.pk: Progress(**news.run.progress) for news in batch if news.has_opening}:
        for turn in steering.turns_to_steer().filter(run__in=openings).select_related("run"):
            progress = openings[turn.run_id or 0]
            if progress.listening:
                wake_turn(turn)
            elif not progress.finished:
                steering.interrupt(turn)


def resume(turn: Turn, task: Task) -> None:
    """The task stays in progress, so no other can take its member or its place among the runs meanwhile."""
    if task.team.over_budget:
        move(task, Status.PENDING)
    else:
        open_next_turn(turn)


def after_an_interruption(turn: Turn, notes: list[Note]) -> Section:
    before = Turn.objects.filter(task=turn.task_id, open=False).last() if notes else None
    was_stopped = before is not None and steering.was_interrupted(before)
    return Section(Phrase("Carry on"), f"{text('interrupted')} {text('steered')}" if was_stopped else "")
