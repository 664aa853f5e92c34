"""A team's unmerged work as changes that can be taken apart: some tasks without the rest, or all but one."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.git import GitError, Merged
from tasks_app.models import Landing, Task
from tasks_app.state.dependencies import listed, upstream_edges
from tasks_app.state.landings import unmerged_landings
from tasks_app.state.task_queries import open_sync_task
from tasks_app.workspaces.team_branches import TeamBranches

NAMED_FILES = 10

T = TypeVar("T")


class NeedsTask(Exception):
    """The chosen changes build on the lines of a task that was not chosen."""

    def __init__(self, task_id: int) -> None:
        self.task_id = task_id


def with_fewest_others(attempt: Callable[[list[int]], T]) -> T:
    """The result of `attempt`, given the fewest other tasks with which it raises no `NeedsTask`."""
    suspects: list[int] = []
    while True:
        try:
            result = attempt(suspects)
            break
        except NeedsTask as missing:
            suspects = [*suspects, missing.task_id]
    for suspect in suspects[:-1]:  # each touched a file that conflicted, but perhaps not the same lines
        with suppress(NeedsTask, Refused):
            result = attempt(fewer := [each for each in suspects if each != suspect])
            suspects = fewer
    return result


class UnmergedWork:
    """Use it inside the team's git lock, once the target is synced. `skipping` names landings to leave aside."""

    def __init__(self, branches: TeamBranches, skipping: Collection[int] = ()) -> None:
        self.repository, self.team = branches.repository, branches.team
        self.target = branches.require(self.team.target)
        self.integration = branches.require(self.team.integration)
        landings = unmerged_landings(self.team).exclude(pk__in=skipping).select_related("task")
        self.landings = list(landings)
        self.tasks: dict[int, Task] = {landing.task_id: landing.task for landing in self.landings}  # oldest first
        self.to_be_pulled = {each.task_id for each in self.landings if each.merged_as}  # merged on the remote
        self._applied: dict[tuple[str, str, str], Merged] = {}
        self._starts: dict[int, str] = {}
        self._paths: dict[int, set[str]] = {}

    @property
    def advice_to_pull(self) -> str:
        tasks, target = listed(sorted(self.to_be_pulled)), self.team.target
        text = Phrase("The pull request of %(tasks)s is merged. Pull %(target)s to get it.", tasks=tasks, target=target)
        return text if self.to_be_pulled else ""

    def declared_needs(self, task_ids: Collection[int]) -> set[int]:
        """The tasks, with the unmerged ones that they depend on or follow up."""
        found, new = set(task_ids), set(task_ids)
        while new:
            new = {needed for each in new for needed in self._declared.get(each, ())} - found
            found |= new
        return found

    def tree_with(self, base: str, task_ids: Collection[int]) -> str:
        """The tree of `base` with these tasks' changes. Raises `NeedsTask` if they cannot go without another."""
        tree, resolved = self.repository.tree_of(base), set[str]()
        has_skipped = False
        for landing in self.landings:
            if landing.task_id not in task_ids:
                has_skipped = True
                continue
            applied = self._apply(tree, landing.onto, landing.commit)
            if applied.conflicts:
                self._explain_conflict(landing, applied.conflicts, base, task_ids)
                resolved.update(applied.conflicts)
            elif has_skipped and (undone := self._undone_by(landing, tree, task_ids)):
                raise NeedsTask(undone.task_id)
            elif has_skipped and (twins := self._others_touching(self._lacking(landing, applied.tree), task_ids)):
                raise NeedsTask(twins[0].task_id)
            tree = self.repository.take_files(applied.tree, self.integration, resolved)
        return tree

    def tree_without(self, task_id: int) -> tuple[str, list[int]]:
        """The integration branch's tree without a task, and the tasks that had to go with it."""
        return with_fewest_others(lambda others: (self._undo([task_id, *others]), others))

    def one_step_for_each(self, base: str, task_ids: Collection[int], final: str) -> list[tuple[Task | None, str]]:
        """The trees that lead from `base` to `final`, one for each task. A last one without a task holds the rest.

        A correction that builds on the lines of a later task cannot join its own task's step. It joins that task's.
        """
        tree = self.repository.tree_of(base)
        steps: list[tuple[Task | None, str]] = []
        put_off: list[Landing] = []
        resolved: set[str] = set()
        placed: set[int] = set()
        for task in (each for each in self.tasks.values() if each.pk in task_ids):
            first, *corrections = self._landings_by_task[task.pk]
            applied = self._apply(tree, first.onto, first.commit)
            resolved.update(applied.conflicts)
            tree, due, put_off = applied.tree, sorted([*put_off, *corrections], key=lambda each: each.pk), []
            placed.add(task.pk)
            for landing in due:
                applied = self._apply(tree, landing.onto, landing.commit)
                is_early = applied.conflicts or self._undone_by(landing, tree, placed)
                if is_early or any(each.task_id == landing.task_id for each in put_off):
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

    @cached_property
    def _declared(self) -> dict[int, set[int]]:
        """Read once, since a search asks thousands of times."""
        follows = [(task.pk, task.follows_id) for task in self.tasks.values() if task.follows_id]
        needs: dict[int, set[int]] = {}
        for task_id, needed in (*follows, *upstream_edges(self.tasks.keys())):
            if needed in self.tasks:
                needs.setdefault(task_id, set()).add(needed)
        return needs

    @cached_property
    def _conflict_is_open(self) -> bool:
        """The integration branch lacks the target, and a task has yet to bring the two together."""
        return bool(open_sync_task(self.team)) and not self.repository.is_ancestor(self.target, self.integration)

    def _apply(self, tree: str, old: str, new: str) -> Merged:
        if (tree, old, new) not in self._applied:
            self._applied[tree, old, new] = self.repository.apply(tree, old, new)
        return self._applied[tree, old, new]

    def _undone_by(self, landing: Landing, tree: str, present: Collection[int]) -> Landing | None:
        """An absent task's landing that this one undoes. Git sees no conflict in deleting what is not there."""
        there_and_back = self._apply(self._apply(tree, landing.onto, landing.commit).tree, landing.commit, landing.onto)
        if there_and_back.tree == tree:
            return None
        others = self._others_touching(self._changed_paths(tree, there_and_back.tree), present)
        return next((each for each in reversed(others) if each.pk < landing.pk), None)

    def _lacking(self, landing: Landing, tree: str) -> set[str]:
        """The files in which a tree lacks what the author wrote. A landing omits what another task had landed first."""
        if landing.pk not in self._starts:
            self._starts[landing.pk] = landing.onto
            with suppress(GitError):  # git has collected the author's commit, or the user has rewritten all history
                self._starts[landing.pk] = self.repository.merge_base(landing.head, landing.onto)
        if self._starts[landing.pk] == landing.onto:
            return set()
        whole = self._apply(tree, self._starts[landing.pk], landing.head)
        return set() if whole.conflicts or whole.tree == tree else self._changed_paths(tree, whole.tree)

    def _explain_conflict(self, landing: Landing, paths: list[str], base: str, chosen: Collection[int]) -> None:
        """Returns only if it is a conflict with the target, which the integration branch's files have resolved."""
        others = self._others_touching(paths, chosen)
        if earlier := [each for each in others if each.pk < landing.pk]:
            raise NeedsTask(earlier[-1].task_id)
        values = {"id": landing.task_id, "files": ", ".join(paths[:NAMED_FILES]), "target": self.team.target}
        if base != self.target:
            text = Phrase(
                "#%(id)s conflicts with that branch in %(files)s. Bring the branch level with %(target)s first.",
                **values,
            )
            raise Refused(text)
        if self._conflict_is_open:
            text = Phrase("#%(id)s conflicts with %(target)s in %(files)s. Try again once that is resolved.", **values)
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
        self._require_no_twin(tree, [each for each in self.landings if each.task_id in task_ids])
        return tree

    def _require_no_twin(self, tree: str, gone: list[Landing]) -> None:
        """A task that was written without knowing these may have made one of their changes too."""
        if not gone:
            return
        task_ids, as_it_is = {each.task_id for each in gone}, self.repository.tree_of(self.integration)
        later = [each for each in self.landings if each.pk > gone[0].pk and each.task_id not in task_ids and each.head]
        knew = self.repository.containing(gone[-1].commit, [each.head for each in later]) if later else set()
        for landing in later:
            if landing.head not in knew and (lacking := self._lacking(landing, tree)):
                touched = set[str]().union(*map(self._paths_of, gone))
                if touched & lacking - self._lacking(landing, as_it_is):
                    raise NeedsTask(landing.task_id)

    def _others_touching(self, paths: Iterable[str], task_ids: Collection[int]) -> list[Landing]:
        wanted = set(paths)
        others = (each for each in self.landings if wanted and each.task_id not in task_ids)
        return [each for each in others if "." in wanted or wanted & self._paths_of(each)]

    def _paths_of(self, landing: Landing) -> set[str]:
        if landing.pk not in self._paths:
            self._paths[landing.pk] = self._changed_paths(landing.onto, landing.commit)
        return self._paths[landing.pk]

    def _changed_paths(self, old: str, new: str) -> set[str]:
        return {path for change in self.repository.changes(old, new) for path in (change.path, change.old_path)}
