"""A task's change over its whole conversation. After a reply, `base..commit` holds only the latest round."""

from tasks_app.git import Repository
from tasks_app.models import Task


def whole_base(repository: Repository, task: Task) -> str:
    """What the task's commit is compared with: its base or, as a tree, that base without the task's earlier rounds."""
    earlier = task.landings.exclude(head=task.commit) if task.has_change else task.landings.all()
    tree = task.base
    for landing in earlier.reverse():
        undone = repository.apply(tree, landing.commit, landing.onto)
        tree = repository.take_files(undone.tree, landing.onto, undone.conflicts)
    return tree
