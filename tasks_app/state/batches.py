"""Starting the check of a batch, and what its outcome means for the tasks in it."""

from collections.abc import Sequence
from datetime import timedelta
from statistics import median_low
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from jaw_web.access.caller import PANEL, Caller
from jaw_web.phrase import Phrase, joined
from tasks_app.models import Batch, CheckedTree, Gate, Outcome, Purpose, Reason, Stage, Status, Task, Team, Turn, Why
from tasks_app.state import gates
from tasks_app.state.batch_rows import clear_of_suspicion
from tasks_app.state.check_plan import waiting_for_green
from tasks_app.state.events import card_changed
from tasks_app.state.gate_passes import GATE_OF_STAGE
from tasks_app.state.readiness import CheckStart, Readiness
from tasks_app.state.transitions import move, reload_task

CHECKER = "checks"
TIMED_RUNS = 9


def start_batch(team: Team, tasks: Sequence[Task], commit: str, onto: str, onto_tree: str) -> bool:
    """`commit` holds the tasks' changes on top of `onto`. False if no check may start now."""
    ids, alone = [task.pk for task in tasks], None if tasks[1:] else tasks[0]
    if turn := start_check(team, tasks[0].stage, commit, alone):
        Batch.objects.create(team=team, turn=turn, onto=onto, onto_tree=onto_tree, task_ids=ids, suspects=ids)
        for task in tasks:
            card_changed(task)
    return bool(turn)


def start_check(team: Team, purpose: str, commit: str, task: Task | None) -> Turn | None:
    readiness = Readiness(Team.objects.get(pk=team.pk))
    if not isinstance(start := readiness.task_check_start(), CheckStart):
        return None
    about = {"purpose": purpose, "task": task, "commit": commit, "check_slot": start.slot}
    return readiness.capacity.open_turn(team, start.host, **about)


def batch_passed(turn: Turn, checked: CheckedTree, output: str) -> None:
    """At the merge queue, the tree's record is all that is needed: the queue finds it, and lands the tasks."""
    if batch := Batch.objects.filter(turn=turn).first():
        batch.delete()
        if turn.purpose == Purpose.CHECKS:
            pass_checks(tasks_of(batch), checked, output, together=batch.task_ids)


def batch_failed(turn: Turn, failure: str) -> None:
    """It says nothing of the others if a task has left meanwhile."""
    if batch := Batch.objects.filter(turn=turn).first():
        if batch.suspects == batch.task_ids:
            Batch.objects.filter(pk=batch.pk).update(failure=failure)
        for task in tasks_of(batch):
            card_changed(task)


def tasks_waiting_on(turn: Turn) -> list[Task]:
    """For a turn that belongs to no single task."""
    if turn.purpose == Purpose.BASE_CHECK:
        return list(waiting_for_green(turn.team))
    return [task for batch in Batch.objects.filter(turn=turn) for task in tasks_of(batch)]


def tasks_of(batch: Batch) -> list[Task]:
    return list(Task.objects.filter(pk__in=batch.suspects, status=Status.REVIEW).select_related("team").order_by("id"))


def pass_checks(tasks: Sequence[Task], checked: CheckedTree, output: str, together: Sequence[int]) -> None:
    clear_of_suspicion(checked.team_id, [task.pk for task in tasks])
    for task in map(reload_task, tasks):  # one that is done can end another
        if (task.status, task.stage) == (Status.REVIEW, Stage.CHECKS):
            gates.record(
                task, Gate.CHECKS, Outcome.PASS, CHECKER, output, checked.turn, **proof(task, checked, together)
            )
            gates.advance(task, retries=0)


def proof(task: Task, checked: CheckedTree, together: Sequence[int]) -> dict[str, Any]:
    """For the task's receipt."""
    return {"tree": checked.tree, "checked_with": sorted(set(together) - {task.pk}), "flaky": checked.flaky}


def send_back_for_failing(task: Task, failed: Batch) -> None:
    gate, text = GATE_OF_STAGE[task.stage], failed.failure
    if gate == Gate.MERGE:
        text = f"It passed earlier, but not with the work on its branch now, which is in its worktree.\n\n{text}"
    gates.send_back(task, gates.record(task, gate, Outcome.FAIL, CHECKER, text, failed.turn))


def wait_for_green(task: Task, failed: Batch) -> None:
    """This uses no round. However many tasks wait, only one of them asks for the owner."""
    text = Phrase(
        "The check fails on %(branch)s even without this change. Tasks wait, and go on when it passes. "
        "Commit a fix or ask for one, or retry if the cause lay outside the code.",
        branch=task.bound_for,
    )
    gates.record(
        task, GATE_OF_STAGE[task.stage], Outcome.ERROR, CHECKER, joined("\n\n", text, failed.failure), failed.turn
    )
    clear_of_suspicion(task.team_id, [task.pk])
    is_first = not waiting_for_green(task.team).filter(needs_owner=True).exists()
    move(task, Status.BLOCKED, why=Why(Reason.CHECK_RED, text), needs_owner=is_first)


def stop_waiting_for_green(tasks: Sequence[Task], by: Caller = PANEL) -> None:
    for task in map(reload_task, tasks):
        if task.reason == Reason.CHECK_RED:
            gates.resume(task, by)


def running_checks(team: Team) -> QuerySet[Turn]:
    """Each has the ids of its batch's tasks as `judged`, unless it checks their base."""
    purposes = (Purpose.CHECKS, Purpose.MERGE_CHECK, Purpose.BASE_CHECK)
    judged = Subquery(Batch.objects.filter(turn=OuterRef("pk")).values("suspects"))
    return team.turns.filter(open=True, halted=False, purpose__in=purposes).annotate(judged=judged)


def red_check(team: Team) -> CheckedTree | None:
    """The failure for which tasks wait. It is that of a task's own run if the task had changed nothing."""
    failed = team.checked_trees.filter(passed=False, turn__isnull=False).select_related("turn").order_by("turn")
    return failed.filter(turn__purpose=Purpose.BASE_CHECK).last() or failed.last()


def usual_length(team: Team) -> timedelta | None:
    """Of the team's check, by its latest runs that passed."""
    latest = team.checked_trees.filter(passed=True, turn__run__isnull=False).order_by("-turn")[:TIMED_RUNS]
    times = latest.values_list("turn__run__started_at", "turn__run__ended_at")
    lengths = [end - start for start, end in times if end and start]
    return median_low(lengths) if lengths else None
