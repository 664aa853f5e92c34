"""The Celery tasks. Each carries an id and reads the rest from the database."""

from functools import partial

from employees.runs.actions import prune_logs
from jaw_web.celery import app
from tasks_app.engine import merge_queue, pull_request_watch, scheduler, search_entries, shipping, turn_advance
from tasks_app.state import alerts
from tasks_app.state.task_files import sweep_files
from tasks_app.workspaces import cleanup, contest_branches, hand_edits, host_calls
from tasks_app.workspaces.locks import one_at_a_time


@app.task
def schedule(team_id: int) -> None:
    one_at_a_time(("schedule", team_id), partial(scheduler.schedule, team_id))


@app.task
def advance_turn(turn_id: int) -> None:
    one_at_a_time(("turn", turn_id), partial(turn_advance.advance, turn_id))


@app.task
def follow(run_id: int) -> None:
    turn_advance.follower.follow(run_id)


@app.task
def answer_call(call_id: int) -> None:
    one_at_a_time(("call", call_id), partial(host_calls.answer, call_id))


@app.task
def merge(team_id: int) -> None:
    one_at_a_time(("merge", team_id), partial(merge_queue.run_queue, team_id))


@app.task
def rename_branch(task_id: int) -> None:
    contest_branches.rename_branch(task_id)


@app.task
def ship(shipment_id: int) -> None:
    one_at_a_time(("ship", shipment_id), partial(shipping.advance, shipment_id))


@app.task
def watch_pull_requests() -> None:
    one_at_a_time("watch pull requests", pull_request_watch.watch)


@app.task
def send_alerts() -> None:
    alerts.send_alerts()


@app.task
def update_search() -> None:
    one_at_a_time("update search", search_entries.catch_up)


@app.task
def notice_late_edits() -> None:
    one_at_a_time("notice late edits", lambda: hand_edits.notice_late_edits(hand_edits.in_recent_use()))


@app.task
def clean_up() -> None:
    one_at_a_time("prune logs", prune_logs)
    one_at_a_time("sweep files", sweep_files)
    one_at_a_time("tidy", cleanup.tidy)
    one_at_a_time("tidy open folders", hand_edits.tidy)
