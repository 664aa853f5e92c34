from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jaw_web import phrase
from jaw_web.guarded_model import GuardedModel
from tasks_app.models.tasks import Task
from tasks_app.models.teams import Member, Team


class Purpose(models.TextChoices):
    WORK = "work", _("Work")
    PLAN = "plan", _("Plan")
    MESSAGE = "message", _("Messages")
    SETUP = "setup", _("Set-up")  # asked for by hand; every other turn runs the set-up when it needs to
    FINAL_CHECK = "final_check", _("Checks before leaving")  # on the tree that a shipment merges or delivers
    BASE_CHECK = "base_check", _("Checks on the base")  # to see whether it fails without a task
    # The rest have the value of the stage that they serve.
    AUDIT = "audit", _("Plan audit")
    V1 = "v1", _("V1 review")
    PICK = "pick", _("Pick")
    V2 = "v2", _("V2 review")
    CHECKS = "checks", _("Checks")
    MERGE_CHECK = "merge_check", _("Checks on the merged tree")


AUTHORING = (Purpose.WORK, Purpose.PLAN)
JUDGING = (Purpose.AUDIT, Purpose.V1, Purpose.PICK, Purpose.V2)
CHECKING = (Purpose.CHECKS, Purpose.BASE_CHECK, Purpose.MERGE_CHECK, Purpose.FINAL_CHECK)


class Turn(GuardedModel):
    """One use of a worktree: it is prepared, set up if need be, run in once, and settled.

    An open turn is the lock on its member, its task and its check slot.
    """

    team = models.ForeignKey(Team, models.CASCADE, related_name="turns")
    purpose = models.CharField(max_length=16, choices=Purpose)
    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="turns")
    member = models.ForeignKey(Member, models.CASCADE, null=True, blank=True, related_name="turns")
    shipment = models.ForeignKey("tasks_app.Shipment", models.CASCADE, null=True, blank=True, related_name="turns")
    check_slot = models.PositiveIntegerField(null=True, blank=True)  # the worktree of a check, which has no member
    host = models.CharField(max_length=255)
    slot = models.PositiveIntegerField()  # no two open turns on a host share one
    account = models.CharField(max_length=255, blank=True)
    stand_in = models.JSONField(null=True, blank=True)  # the profile values that replace the member's, and "why"

    commit = models.CharField(max_length=64, blank=True)  # what the worktree was put on
    setup = models.OneToOneField("employees.Run", models.SET_NULL, null=True, blank=True, related_name="setup_turn")
    run = models.OneToOneField("employees.Run", models.SET_NULL, null=True, blank=True, related_name="turn")
    completed = models.BooleanField(default=False)  # the agent called `complete`
    halted = models.BooleanField(default=False)  # its task has moved on, so only its files count
    stopped = models.BooleanField(default=False)  # by the owner's Stop, which nothing may undo but the owner
    steered = models.BooleanField(default=False)  # its run is stopped for a reply, and the next turn goes on with that
    unsaved = models.BooleanField(default=False)  # its snapshot failed, and its files are still in the worktree
    crashes = models.PositiveIntegerField(default=0)  # unexpected errors of the panel's in taking it further

    open = models.BooleanField(default=True)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["host"], condition=Q(open=True), name="open_turns")]
        constraints = [
            models.UniqueConstraint(fields=["member"], condition=Q(open=True), name="one_turn_per_member"),
            models.UniqueConstraint(fields=["task"], condition=Q(open=True), name="one_turn_per_task"),
            models.UniqueConstraint(
                fields=["team", "check_slot"], condition=Q(open=True), name="one_turn_per_check_slot"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_purpose_display()} turn {self.pk}"

    @property
    def stand_in_reason(self) -> str:
        return phrase.loads(self.stand_in["why"]) if self.stand_in else ""


class HostCall(GuardedModel):
    """A function that a web process asks a worker to run, for as long as it waits for the outcome."""

    host = models.CharField(max_length=255)
    function = models.CharField(max_length=255)
    rows = models.JSONField()  # its arguments: [model, id] for each
    outcome = models.JSONField(null=True, blank=True)  # {"result"} or {"refusal"}

    def __str__(self) -> str:
        return f"{self.function} on {self.host}"
