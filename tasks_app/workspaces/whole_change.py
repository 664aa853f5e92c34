"""A task's change over its whole conversation. After a reply, `base..commit` holds only the latest round."""

import re
from dataclasses import dataclass
from typing import Self

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from jaw_web import prepared
from jaw_web.errors import NotFound
from tasks_app.git import Repository
from tasks_app.models import Landing, Task

WRITTEN_VERSION = re.compile(r"([0-9a-f]{40,64})-([0-9a-f]{40,64})-([0-9]{1,18})")


class VersionGone(NotFound):
    def __init__(self) -> None:
        super().__init__(_("That version of the change is gone. Reload the page."))


@dataclass(frozen=True)
class Version:
    """A task's change as it once stood. A page names it in each request, so that it never mixes two."""

    commit: str
    base: str
    last_landing: int  # of the earlier rounds, which `base` holds; 0 if there were none

    def __str__(self) -> str:
        return f"{self.commit}-{self.base}-{self.last_landing}"

    @classmethod
    def of(cls, task: Task) -> Self:
        landings = prepared.rows(lambda task: Landing.objects.filter(task=task).values_list("pk", "head"), task)
        earlier = (pk for pk, head in landings if not (task.has_change and head == task.commit))
        return cls(task.commit, task.base, max(earlier, default=0))

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (parts := WRITTEN_VERSION.fullmatch(text)):
            raise VersionGone
        return cls(parts[1], parts[2], int(parts[3]))

    def earlier_rounds(self, task: Task) -> QuerySet[Landing]:
        return task.landings.filter(pk__lte=self.last_landing)


def whole_base(repository: Repository, task: Task, version: Version | None = None) -> str:
    """What the task's commit is compared with: its base or, as a tree, that base without the task's earlier rounds."""
    version = version or Version.of(task)
    earlier = list(version.earlier_rounds(task).reverse())
    if version.last_landing and not (earlier and earlier[0].pk == version.last_landing):
        raise VersionGone  # the task was discarded since
    tree = version.base
    for landing in earlier:
        undone = repository.apply(tree, landing.commit, landing.onto)
        tree = repository.take_files(undone.tree, landing.onto, undone.conflicts)
    return tree


def base_since(repository: Repository, task: Task, seen: Version, base: str) -> str:
    """The change as it was seen, put on today's whole `base`. So what the task has caught up with is no difference.

    A file in which the two conflict stays as `base` has it, and so shows all of the task's change.
    """
    if not (repository.has_commit(seen.base) and repository.has_commit(seen.commit)):
        raise VersionGone
    old_base = repository.tree_of(whole_base(repository, task, seen))
    if old_base == repository.tree_of(base):
        return seen.commit
    moved = repository.apply(base, repository.commit_tree(old_base, [seen.base], "As it was seen"), seen.commit)
    return repository.take_files(moved.tree, base, moved.conflicts)
