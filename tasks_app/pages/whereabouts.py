"""Where a task's change is: on the target, on a delivered branch, or waiting to leave."""

from dataclasses import dataclass

from tasks_app.models import Delivery, Task
from tasks_app.state.landings import has_left


@dataclass(frozen=True)
class Whereabouts:
    has_left: bool
    merged_commit: str  # empty if the user merged it by hand
    unmerged: bool
    delivery: Delivery | None
    delivery_is_behind: bool  # a later round is not on its branch


def whereabouts_of(task: Task) -> Whereabouts:
    left, root = has_left(task), task.root or task
    unmerged = set(task.landings.filter(unmerged=True).values_list("pk", flat=True))
    delivery = Delivery.objects.filter(task=task).first()
    behind = bool(delivery and unmerged.difference(delivery.landing_ids))
    return Whereabouts(left, root.merged_commit if left else "", bool(unmerged), delivery, behind)
