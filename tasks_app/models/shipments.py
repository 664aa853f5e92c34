"""The way out: what has landed, what the owner has asked to merge or deliver, and what was delivered."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField
from tasks_app.models.tasks import Task
from tasks_app.models.teams import Team


class Landing(GuardedModel):
    """A commit by which a task changed the branch that it is bound for. Each reply that changes files adds one."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="landings")
    task = models.ForeignKey(Task, models.CASCADE, related_name="landings")
    onto = models.CharField(max_length=64)  # the change is onto..commit
    commit = models.CharField(max_length=64)
    head = models.CharField(max_length=64)  # the task's own commit, which the gates judged
    unmerged = models.BooleanField()  # it has yet to reach the target. Never so for a subtask, which leaves in its goal
    # The commit as which its pull request was merged on the remote. It stays `unmerged` until the user pulls that.
    merged_as = models.CharField(max_length=64, blank=True, db_default="")

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["team", "id"], condition=Q(unmerged=True), name="unmerged_landings")]

    def __str__(self) -> str:
        return f"#{self.task_id} as {self.commit[:10]}"


class ShipmentState(models.TextChoices):
    READY = "ready"
    CHECKING = "checking"
    WAITING = "waiting"  # for something in its way, such as the user's uncommitted edits
    DONE = "done"
    REFUSED = "refused"


OPEN_SHIPMENT_STATES = (ShipmentState.READY, ShipmentState.CHECKING, ShipmentState.WAITING)


class Shipment(GuardedModel):
    """The owner's request to merge or deliver. It is stored, so that it outlasts a slow check and a restart."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="shipments")
    by = models.CharField(max_length=150)
    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="+")  # only for a delivery
    task_ids = models.JSONField(default=list, blank=True)  # for a merge; with none, it takes all that is ready
    last_landing = models.BigIntegerField(null=True, blank=True)  # the owner has not seen what landed after this one
    branch = models.TextField(blank=True)  # where it goes, if not to the usual place
    push = models.BooleanField(default=False)
    pull_request = models.BooleanField(default=False)

    state = models.CharField(max_length=16, choices=ShipmentState, default=ShipmentState.READY)
    detail = PhraseField(blank=True)  # why it waits, or was refused
    needs_owner = models.BooleanField(default=False)
    commit_to_check = models.CharField(max_length=64, blank=True)
    built = models.JSONField(null=True, blank=True)  # its commits, stored before any branch moves
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["state", "team"], name="shipment_state"),
            models.Index(fields=["team"], condition=Q(needs_owner=True), name="shipment_needs_owner"),
        ]

    def __str__(self) -> str:
        return f"Shipment {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_SHIPMENT_STATES

    @property
    def target(self) -> str:
        """The branch that a merge moves."""
        return self.branch or self.team.target


class Delivery(GuardedModel):
    """The branch and the pull request that a task was last delivered to."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="delivery")
    branch = models.TextField()
    start = models.CharField(max_length=64)  # the commit that the branch was made from
    commit = models.CharField(max_length=64)
    checked = models.BooleanField(default=False)  # the check passed the tree of `commit`
    landing_ids = models.JSONField(default=list)
    messages = models.JSONField(default=dict)  # of each task on the branch, by its id
    pushed = models.BooleanField(default=False)
    url = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return self.branch

    @property
    def carried(self) -> list[int]:
        """The other tasks on the branch, which this one needs."""
        return sorted({*map(int, self.messages)} - {self.task_id})
