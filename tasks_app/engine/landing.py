"""Landing tasks on the branch that they are bound for. A whole batch lands by one move of the branch."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from jaw_web.db import writing
from jaw_web.errors import NotFound
from tasks_app.git import GitError, Unreachable
from tasks_app.models import CheckedTree, Stage, Status, Task, Team
from tasks_app.state import batches, gates
from tasks_app.state.batch_rows import clear_of_suspicion
from tasks_app.state.check_plan import waiting_for_green
from tasks_app.state.transitions import move, reload_task
from tasks_app.workspaces.stacks import Layer
from tasks_app.workspaces.team_branches import TeamBranches


class Withdrawn(Exception):
    """A task left the queue, or changed, while git was working."""


def unchanged(task: Task) -> Task:
    """The task as it is now, if it still waits where it did with the same work."""
    with suppress(NotFound):
        now = reload_task(task)
        same = all(getattr(now, name) == getattr(task, name) for name in ("stage", "commit", "submitted_at", "landing"))
        if same and now.status == Status.REVIEW:
            return now
    raise Withdrawn


def store_candidates(layers: Sequence[Layer]) -> None:
    for layer in layers:
        values = {"candidate": layer.commit, "candidate_onto": layer.onto}
        if layer.commit == layer.onto:
            values = dict.fromkeys(values, "")
        unchanged(layer.task)
        Task.objects.filter(pk=layer.task.pk).update(**values)


def land(branches: TeamBranches, layers: Sequence[Layer], checked: CheckedTree | None) -> None:
    first, onto, top = layers[0].task, layers[0].onto, layers[-1].commit
    if top not in (onto, layers[-1].task.candidate):
        branches.pin_commit(top)
    with writing():
        store_candidates(layers)
        tasks = [_back_in_the_queue(reload_task(layer.task)) for layer in layers]
        if not gates.begin_landing(*tasks):
            return
        clear_of_suspicion(first.team_id, [task.pk for task in tasks])
    try:
        if first.resolves and not branches.repository.is_ancestor(onto, top):  # the target was rewritten
            branches.keep_reachable(onto)
        branches.advance(first.bound_for, top, onto)
    except GitError as error:
        if not isinstance(error, Unreachable) and branches.tip(first.bound_for) != top:
            _call_off(tasks)
        raise
    _finish(tasks, checked)


@writing()
def finish_without_landing(task: Task) -> None:
    """It has no change, or its files are artifacts."""
    if gates.begin_landing(task := _back_in_the_queue(unchanged(task))):
        _finish([task], None)


def see_landing_through(branches: TeamBranches, tasks: Sequence[Task]) -> None:
    """After a crash, git tells whether the branch had moved."""
    repository, tip = branches.repository, branches.require(tasks[0].bound_for)
    commits = [task.candidate for task in tasks if task.candidate]
    if not commits or not all(repository.is_ancestor(commit, tip) for commit in commits):
        return _call_off(tasks)
    branches.note_tip(tasks[0].bound_for, tip)
    below = {task.candidate: task.candidate_onto for task in tasks if task.candidate}

    def height(commit: str) -> int:
        return height(below[commit]) + 1 if commit in below else 0

    checked = tasks[0].team.checked_trees.filter(tree=repository.tree_of(max(commits, key=height)), passed=True)
    return _finish(sorted(tasks, key=lambda task: height(task.candidate)), checked.first())


def _back_in_the_queue(task: Task) -> Task:
    return task if task.stage == Stage.MERGE else move(task, Status.REVIEW, stage=Stage.MERGE, retries=0)


@writing()
def _call_off(tasks: Sequence[Task]) -> None:
    for task in tasks:
        gates.call_off_landing(unchanged(task))


@writing()
def _finish(tasks: Sequence[Task], checked: CheckedTree | None) -> None:
    for task in map(unchanged, tasks):
        if task.root_id and task.candidate:
            Task.objects.filter(pk=task.root_id).update(commit=task.candidate)
        if task.resolves:
            Team.objects.filter(pk=task.team_id).update(synced_target=task.resolves)
        proof: dict[str, Any] = batches.proof(task, checked, [each.pk for each in tasks]) if checked else {}
        gates.finish(task, proof=proof)
    if checked:  # in the same transaction, or a waiter would find the board at rest
        batches.stop_waiting_for_green(list(waiting_for_green(tasks[0].team).filter(root=tasks[0].root_id)))
