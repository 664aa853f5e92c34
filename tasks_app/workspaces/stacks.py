"""Putting tasks' changes on top of a branch, one commit for each, without moving the branch."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from tasks_app.git import GitError, Repository
from tasks_app.models import Task
from tasks_app.workspaces import trailers
from tasks_app.workspaces.commit_messages import written_message
from tasks_app.workspaces.target_sync import is_rewritten

NAMED_FILES = 20


@dataclass(frozen=True)
class Layer:
    """`commit` holds the task's change on top of `onto`. The two are the same if the task adds nothing."""

    task: Task
    onto: str
    commit: str


class DoesNotFit(Exception):
    def __init__(self, problem: str, *, is_own_fault: bool) -> None:
        super().__init__(problem)
        self.is_own_fault = is_own_fault


def stack(repository: Repository, tasks: Sequence[Task], onto: str) -> list[Layer]:
    """Raises `DoesNotFit` for the first task. A later one that does not fit is left for the time when it is first."""
    layers = [_layer(repository, tasks[0], onto)]
    for task in tasks[1:]:
        with suppress(DoesNotFit, GitError):
            layers.append(_layer(repository, task, layers[-1].commit))
    return layers


def _layer(repository: Repository, task: Task, onto: str) -> Layer:
    if task.candidate and task.candidate_onto == onto:
        return Layer(task, onto, task.candidate)
    if not task.has_change:
        return Layer(task, onto, onto)
    # With its base named, only the task's own change lands, even if the user has since rewritten what lay under it.
    merged = repository.merge(onto, task.commit, base=task.base)
    if merged.conflicts:
        problem = f"It conflicts with work that has since landed on {task.bound_for}: {_named(merged.conflicts)}."
        raise DoesNotFit(problem, is_own_fault=False)
    if marked := repository.conflict_markers(task.base, task.commit):
        raise DoesNotFit(f"Conflict markers are left in: {_named(marked)}. Resolve them.", is_own_fault=True)
    parents = [onto]
    if task.resolves:
        rewritten = is_rewritten(repository, task.team.synced_target, task.resolves)
        parents = [task.resolves] if rewritten else [onto, task.resolves]
    elif merged.tree == repository.tree_of(onto):
        return Layer(task, onto, onto)
    author = task.author or task.member
    message = trailers.for_landing(task, written_message(task) or task.title)
    return Layer(
        task, onto, repository.commit_tree(merged.tree, parents, message, author=author.name if author else None)
    )


def _named(paths: list[str]) -> str:
    return ", ".join(paths[:NAMED_FILES]) + (" and more" if paths[NAMED_FILES:] else "")
