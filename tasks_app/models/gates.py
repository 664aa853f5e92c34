from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField
from tasks_app.models.tasks import Task
from tasks_app.models.teams import Team


class Gate(models.TextChoices):
    PLAN = "plan", _("Plan")
    CHECKS = "checks", _("Checks")
    V1 = "v1", _("V1")
    V2 = "v2", _("V2")
    APPROVAL = "approval", _("Approval")
    OVERRIDE = "override", _("Override")
    MERGE = "merge", _("Merge")


class Outcome(models.TextChoices):
    PASS = "pass", _("Passed")
    FAIL = "fail", _("Failed")
    ERROR = "error", _("Could not verify")


class GateResult(GuardedModel):
    """One line of a receipt: a judgement on one commit."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="gates")
    gate = models.CharField(max_length=16, choices=Gate)
    outcome = models.CharField(max_length=8, choices=Outcome)
    commit = models.CharField(max_length=64, blank=True)
    by = models.CharField(max_length=150)
    text = PhraseField(blank=True)
    turn = models.ForeignKey("tasks_app.Turn", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.gate} of #{self.task_id}: {self.outcome}"


class CheckedTree(GuardedModel):
    """What the check command said of a tree, so that a tree that has passed is not checked twice."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="checked_trees", db_index=False)
    tree = models.CharField(max_length=64)
    passed = models.BooleanField()
    output = models.TextField(blank=True)  # of a failure

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "tree"], name="one_outcome_per_tree")]

    def __str__(self) -> str:
        return self.tree
