"""A team's unmerged work as changes that can be taken apart: some tasks without the rest, or all but one."""

from collections.abc import Collection, Iterable
from functools import cached_property

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.git import Merged
from tasks_app.models import Landing, Task
from tasks_app.state.dependencies import upstream_edges
from tasks_app.state.landings import unmerged_landings
from tasks_app.workspaces.team_branches import TeamBranches

NAMED_FILES = 10


class NeedsTask(Exception):
    """The chosen changes build on the lines of a task that was not chosen."""

    def __init__(self, task_id: int) -> None:
        self.task_id = task_id


class UnmergedWork:
    """Use it inside the team's git lock, once the target is synced. `skipping` names landings to leave aside."""

    def __init__(self, branches: TeamBranches, skipping: Collection[int] = ()) -> None:
        self.repository, self.team = branches.repository, branches.team
        self.target = branches.require(self.team.target)
        self.integration = branches.require(self.team.integration)
        landings = unmerged_landings(self.team).exclude(pk__in=skipping).select_related("task")
        self.landings = list(landings)
        self.tasks: dict[int, Task] = {landing.task_id: landing.task for landing in self.landings}  # oldest first
        self._applied: dict[tuple[str, str, str], Merged] = {}
        self._paths: dict[int, set[str]] = {}

    def declared_needs(self, task_ids: Collection[int]) -> set[int]:
        """The tasks, with the unmerged ones that they depend on or follow up."""
        found, new = set(task_ids), set(task_ids)
        while new:
            followed = {self.tasks[each].follows_id for each in new if each in self.tasks}
            awaited = {each for _waiter, each in upstream_edges(new)}
            new = (self.tasks.keys() & (followed | awaited)) - found
            found |= new
        return found

    def tree_with(self, base: str, task_ids: Collection[int]) -> str:
        """The tree of `base` with these tasks' changes. Raises `NeedsTask` if they cannot go without another."""
        tree, resolved = self.repository.tree_of(base), set[str]()
        for landing in self.landings:
            if landing.task_id not in task_ids:
                continue
            applied = self._apply(tree, landing.onto, landing.commit)
            if applied.conflicts:
                self._explain_conflict(landing, applied.conflicts, base, task_ids)
                resolved.update(applied.conflicts)
            tree = self.repository.take_files(applied.tree, self.integration, resolved)
        return tree

    def tree_without(self, task_id: int) -> tuple[str, list[int]]:
        """The integration branch's tree without a task, and the tasks that had to go with it."""
        leaving = [task_id]
        while True:
            try:
                return self._undo(leaving), leaving[1:]
            except NeedsTask as entangled:
                leaving.append(entangled.task_id)

    def one_step_for_each(self, base: str, task_ids: Collection[int], final: str) -> list[tuple[Task | None, str]]:
        """The trees that lead from `base` to `final`, one for each task. A last one without a task holds the rest.

        A correction that builds on the lines of a later task cannot join its own task's step. It joins that task's.
        """
        tree = self.repository.tree_of(base)
        steps: list[tuple[Task | None, str]] = []
        put_off: list[Landing] = []
        resolved: set[str] = set()
        for task in (each for each in self.tasks.values() if each.pk in task_ids):
            first, *corrections = self._landings_by_task[task.pk]
            applied = self._apply(tree, first.onto, first.commit)
            resolved.update(applied.conflicts)
            tree, due, put_off = applied.tree, sorted([*put_off, *corrections], key=lambda each: each.pk), []
            for landing in due:
                applied = self._apply(tree, landing.onto, landing.commit)
                if applied.conflicts or any(each.task_id == landing.task_id for each in put_off):
                    put_off.append(landing)
                else:
                    tree = applied.tree
            steps.append((task, tree := self.repository.take_files(tree, final, resolved)))
        if tree != final:
            steps.append((steps.pop()[0] if resolved or put_off else None, final))
        before = [self.repository.tree_of(base), *(step_tree for _task, step_tree in steps)]
        return [step for step, earlier in zip(steps, before, strict=False) if step[1] != earlier]

    @cached_property
    def _landings_by_task(self) -> dict[int, list[Landing]]:
        by_task: dict[int, list[Landing]] = {}
        for landing in self.landings:
            by_task.setdefault(landing.task_id, []).append(landing)
        return by_task

    def _apply(self, tree: str, old: str, new: str) -> Merged:
        if (tree, old, new) not in self._applied:
            self._applied[tree, old, new] = self.repository.apply(tree, old, new)
        return self._applied[tree, old, new]

    def _explain_conflict(self, landing: Landing, paths: list[str], base: str, chosen: Collection[int]) -> None:
        """Returns only if it is a conflict with the target, which the integration branch's files have resolved."""
        others = self._others_touching(paths, chosen)
        if earlier := [each for each in others if each.pk < landing.pk]:
            raise NeedsTask(earlier[-1].task_id)
        if base != self.target:
            text = Phrase(
                "#%(id)s conflicts with that branch in %(files)s. Bring the branch level with %(target)s first.",
                id=landing.task_id,
                files=", ".join(paths[:NAMED_FILES]),
                target=self.team.target,
            )
            raise Refused(text)
        if others:
            raise NeedsTask(others[0].task_id)

    def _undo(self, task_ids: Collection[int]) -> str:
        """A file that conflicts, though no other task touches it, goes back to how the target has it."""
        tree, reset = self.repository.tree_of(self.integration), set[str]()
        for landing in reversed(self.landings):
            if landing.task_id in task_ids:
                undone = self._apply(tree, landing.commit, landing.onto)
                if others := self._others_touching(undone.conflicts, task_ids):
                    raise NeedsTask(next((each for each in others if each.pk > landing.pk), others[0]).task_id)
                reset.update(undone.conflicts)
                tree = self.repository.take_files(undone.tree, self.target, reset)
        return tree

    def _others_touching(self, paths: Iterable[str], task_ids: Collection[int]) -> list[Landing]:
        wanted = set(paths)
        others = (each for each in self.landings if wanted and each.task_id not in task_ids)
        return [each for each in others if "." in wanted or wanted & self._paths_of(each)]

    def _paths_of(self, landing: Landing) -> set[str]:
        if landing.pk not in self._paths:
            changes = self.repository.changes(landing.onto, landing.commit)
            self._paths[landing.pk] = {path for change in changes for path in (change.path, change.old_path)}
        return self._paths[landing.pk]
