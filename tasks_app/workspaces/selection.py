"""Which tasks leave together: those that were asked for and those that they need, in a tree that passed the check."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from jaw_web.errors import Refused
from jaw_web.phrase import Phrase, joined
from tasks_app.git import EMPTY_TREES
from tasks_app.models import CheckedTree, Reason, Status, TaskKind
from tasks_app.state.check_plan import FAILURES_TO_BELIEVE, passes_lately
from tasks_app.state.dependencies import listed
from tasks_app.workspaces.unmerged import UnmergedWork, with_fewest_others

SHOWN_OUTPUT = 1500


class CheckWanted(Exception):
    """The check has yet to judge this tree. Once it has, the same search runs again, and gets further."""

    def __init__(self, tree: str) -> None:
        self.tree = tree


class FailsTheCheck(Refused):
    pass


class NotReady(Refused):
    """A task that is needed is open again, or has changed since the owner asked."""


@dataclass(frozen=True)
class Selection:
    task_ids: frozenset[int]
    tree: str


class Selector:
    """For changes that are to go on top of the commit `base`."""

    def __init__(self, work: UnmergedWork, base: str, last_landing: int | None) -> None:
        self.work, self.base = work, base
        later = [each for each in work.landings if last_landing is not None and each.pk > last_landing]
        unseen = {each.task_id for each in later if each.head != each.task.hand_commit}
        self.ready = [
            task.pk
            for task in work.tasks.values()
            if (task.status == Status.DONE or task.reason == Reason.REVERTED)
            and task.pk not in work.to_be_pulled
            and not task.taken_over
            and (task.pk not in unseen or task.kind == TaskKind.SYNC)
        ]

    def these(self, asked: Collection[int]) -> Selection:
        """With the fewest other tasks that let them apply and pass."""
        alone = self.with_needs(asked)
        if self.passes(alone.tree):
            return alone
        last = max(each.pk for each in self.work.landings if each.task_id in alone.task_ids)
        earlier = {each.task_id for each in self.work.landings if each.pk < last or each.task.kind == TaskKind.SYNC}
        helpers = [each for each in self.ready if each in earlier - alone.task_ids and self.possible([each])]
        if not self._pass_together([*asked, *helpers]):
            raise self.failure(alone, not_ready=sorted(earlier.difference(self.ready)))
        return self.with_needs([*asked, *self._fewest(list(asked), helpers)])

    def all_that_can_go(self) -> Selection:
        """The ready tasks, less those that need one that is not."""
        possible = self._most([], self.ready, lambda task_ids: self.possible(task_ids) is not None)
        kept = self._most([], possible, self._pass_together)
        if possible and not kept:
            raise self.failure(self.with_needs(possible), not_ready=sorted(self.work.tasks.keys() - set(self.ready)))
        return self.with_needs(kept)

    def passes(self, tree: str) -> bool:
        """Raises `CheckWanted` if nobody knows yet."""
        team = self.work.team
        if not team.check_command or tree == self.work.repository.tree_of(self.base):
            return True
        checked = self._checked(tree)
        if (checked and checked.passed) or tree in self._forced_trees:
            return True
        if checked is None:
            raise CheckWanted(tree)
        return False

    def require_at_fault(self, tree: str) -> None:
        """For a tree that has failed, before an agent is put on it: the check may be flaky, or fail on the base too."""
        team, failed = self.work.team, self._checked(tree)
        if failed is None or failed.failures < FAILURES_TO_BELIEVE:
            raise CheckWanted(tree)
        base = self.work.repository.tree_of(self.base)
        base_passes = base in EMPTY_TREES or passes_lately(team, base, since_turn=failed.turn_id or 0)
        if base_passes is None:
            raise CheckWanted(base)
        if not base_passes:
            text = Phrase(
                "The check fails on %(branch)s even without the team's work, so nothing has left. "
                "Commit a fix or ask for one, then merge again.",
                branch=team.target,
            )
            raise FailsTheCheck(joined("\n\n", text, failed.output[-SHOWN_OUTPUT:]))

    def was_checked(self, tree: str) -> bool:
        checked = self._checked(tree)
        return bool(self.work.team.check_command and checked and checked.passed)

    def output_for(self, tree: str) -> str:
        checked = self._checked(tree)
        return checked.output if checked else ""

    def failure(self, selection: Selection, not_ready: Sequence[int] = ()) -> FailsTheCheck:
        fails = Phrase("The check fails on %(tasks)s, so nothing has left.", tasks=listed(sorted(selection.task_ids)))
        cause = Phrase("The cause may be that %(tasks)s cannot go yet.", tasks=listed(not_ready)) if not_ready else ""
        cause = joined(" ", cause, self.work.advice_to_pull)
        return FailsTheCheck(joined("\n\n", joined(" ", fails, cause), self.output_for(selection.tree)[-SHOWN_OUTPUT:]))

    def _checked(self, tree: str) -> CheckedTree | None:
        return self.work.team.checked_trees.filter(tree=tree).first()

    @cached_property
    def _forced_trees(self) -> set[str]:
        """The owner's override covers the very tree that it put on the integration branch, and no other."""
        forced = self.work.team.tasks.filter(status=Status.DONE, forced=True)
        last_sync = forced.filter(kind=TaskKind.SYNC).order_by("-pk").values_list("candidate", "commit")[:1]
        commits = [each.commit for each in self.work.landings if each.task.forced]
        commits += [candidate or commit for candidate, commit in last_sync]
        repository = self.work.repository
        return {repository.tree_of(commit) for commit in commits if commit and repository.has_commit(commit)}

    def with_needs(self, asked: Collection[int]) -> Selection:
        """With the tasks that these declare that they need, and those whose lines they build on."""
        selection = with_fewest_others(lambda others: self._exactly([*asked, *others]))
        if to_be_pulled := sorted(selection.task_ids & self.work.to_be_pulled):
            text = Phrase(
                "This needs what was merged through the pull request of %(tasks)s. Pull %(target)s first.",
                tasks=listed(to_be_pulled),
                target=self.work.team.target,
            )
            raise NotReady(text)
        if waiting := sorted(selection.task_ids.difference(self.ready)):
            text = Phrase(
                "This needs %(tasks)s, which is open again or has changed since you asked. Try again when it is done.",
                tasks=listed(waiting),
            )
            raise NotReady(text)
        return selection

    def _exactly(self, asked: Collection[int]) -> Selection:
        task_ids = frozenset(self.work.declared_needs(asked))
        return Selection(task_ids, self.work.tree_with(self.base, task_ids))

    def possible(self, asked: Collection[int]) -> Selection | None:
        try:
            return self.with_needs(asked)
        except Refused:
            return None

    def _pass_together(self, asked: Collection[int]) -> bool:
        selection = self.possible(asked)
        return selection is not None and self.passes(selection.tree)

    def _most(self, kept: list[int], more: list[int], will_do: Callable[[list[int]], bool]) -> list[int]:
        """`kept`, and as many of `more` as will do with them, oldest first. It halves, to spare checks."""
        if not more or will_do([*kept, *more]):
            return [*kept, *more]
        if len(more) == 1:
            return kept
        half = len(more) // 2
        return self._most(self._most(kept, more[:half], will_do), more[half:], will_do)

    def _fewest(self, sure: list[int], helpers: list[int]) -> list[int]:
        """The helpers without which `sure` fails, given that it passes with them all. It halves, to spare checks."""
        if self._pass_together(sure):
            return []
        if len(helpers) <= 1:
            return helpers
        first, second = helpers[: len(helpers) // 2], helpers[len(helpers) // 2 :]
        of_second = self._fewest([*sure, *first], second)
        return [*self._fewest([*sure, *of_second], first), *of_second]
