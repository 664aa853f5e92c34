"""Where a task's change is: on the target, on a delivered branch, or waiting to leave."""

from dataclasses import dataclass

from tasks_app.models import Delivery, PullRequest, Task
from tasks_app.state.landings import YET_TO_LEAVE, has_left
from tasks_app.state.pull_requests import pull_of, pulls_needing_owner


@dataclass(frozen=True)
class Whereabouts:
    has_left: bool
    merged_commit: str  # empty if the user merged it by hand
    unmerged: bool
    delivery: Delivery | None
    delivery_is_behind: bool  # a later round is not on its branch
    pull_request: PullRequest | None
    pull_needs_owner: bool


def whereabouts_of(task: Task) -> Whereabouts:
    left, root = has_left(task), task.root or task
    unmerged = set(task.landings.filter(YET_TO_LEAVE).values_list("pk", flat=True))
    delivery = Delivery.objects.filter(task=task).first()
    behind = bool(delivery and unmerged.difference(delivery.landing_ids))
    pull = pull_of(task)
    needs = bool(pull and pulls_needing_owner().filter(pk=pull.pk).exists())
    return Whereabouts(left, root.merged_commit if left else "", bool(unmerged), delivery, behind, pull, needs)
