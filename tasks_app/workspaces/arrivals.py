"""Noticing that a delivered branch has been merged, whether by a merge commit, a squash or a rebase."""

from collections.abc import Iterable

from tasks_app.git import Repository
from tasks_app.models import Delivery, Landing, Team
from tasks_app.state.landings import unmerged_landings

SEARCHED_COMMITS = 10


def has_arrived(repository: Repository, delivery: Delivery, tip: str) -> bool:
    """Whether the history of `tip` holds the delivered change. Later commits may have changed its lines again."""
    start, commit = delivery.start, delivery.commit
    if not repository.has_commit(commit):
        return False
    if repository.is_ancestor(commit, tip):
        return True
    if not (changes := repository.changes(start, commit)):
        return False
    touching = repository.commits_touching(start, tip, changes[0].path)[:SEARCHED_COMMITS]
    return bool(touching) and any(_holds(repository, each, delivery) for each in dict.fromkeys([tip, *touching]))


def arrived_landings(repository: Repository, team: Team, target: str) -> list[Landing]:
    """The unmerged ones that have reached the target on a delivered branch."""
    unmerged = unmerged_landings(team)
    deliveries = Delivery.objects.filter(task__in=unmerged.values("task"))
    arrived = {pk for each in deliveries if has_arrived(repository, each, target) for pk in each.landing_ids}
    return list(unmerged.filter(pk__in=arrived.union(each.pk for each in merged_into(repository, team, target))))


def merged_into(repository: Repository, team: Team, tip: str) -> list[Landing]:
    """The unmerged ones whose pull request is in the history of `tip`, whatever others made of their lines."""
    landings = list(unmerged_landings(team).exclude(merged_as=""))
    commits = filter(repository.has_commit, {each.merged_as for each in landings})
    held = {commit for commit in commits if repository.is_ancestor(commit, tip)}
    return [each for each in landings if each.merged_as in held]


def replayed(repository: Repository, base: str, landings: Iterable[Landing]) -> str | None:
    """A commit on `base` with these landings' changes. None if they conflict."""
    tree = repository.tree_of(base)
    for landing in landings:
        applied = repository.apply(tree, landing.onto, landing.commit)
        if applied.conflicts:
            return None
        tree = applied.tree
    return repository.commit_tree(tree, [base], "The delivered work")


def _holds(repository: Repository, commit: str, delivery: Delivery) -> bool:
    applied = repository.apply(commit, delivery.start, delivery.commit)
    return not applied.conflicts and applied.tree == repository.tree_of(commit)
