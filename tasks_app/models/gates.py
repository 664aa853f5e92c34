from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase import Phrase, joined
from jaw_web.phrase_field import PhraseField
from tasks_app.models.tasks import Task
from tasks_app.models.teams import Team


class Gate(models.TextChoices):
    PLAN = "plan", _("Plan")
    CHECKS = "checks", _("Checks")
    V1 = "v1", _("V1")
    PICK = "pick", _("Pick")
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
    tree = models.CharField(max_length=64, blank=True)  # on which the check passed
    checked_with = models.JSONField(default=list, blank=True)  # the other tasks in that tree
    flaky = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.gate} of #{self.task_id}: {self.outcome}"

    @property
    def what_was_checked(self) -> str:
        if not self.tree:
            return ""
        others = ", ".join(f"#{each}" for each in self.checked_with)
        return joined(
            " ",
            Phrase("Checked as tree %(tree)s, together with %(tasks)s.", tree=self.tree[:10], tasks=others)
            if others
            else Phrase("Checked as tree %(tree)s.", tree=self.tree[:10]),
            Phrase("Flaky: the same files had just failed.") if self.flaky else "",
        )


class CheckedTree(GuardedModel):
    """What the check command said of a tree, so that a tree that has passed is not checked twice."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="checked_trees", db_index=False)
    tree = models.CharField(max_length=64)
    passed = models.BooleanField()
    output = models.TextField(blank=True)  # of a failure
    failures = models.PositiveIntegerField(default=0)  # in a row
    flaky = models.BooleanField(default=False)  # it passed after it had failed
    turn = models.ForeignKey("tasks_app.Turn", models.SET_NULL, null=True, blank=True, related_name="+")  # the latest

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "tree"], name="one_outcome_per_tree")]

    def __str__(self) -> str:
        return self.tree


class Batch(GuardedModel):
    """Tasks that one run of the check judges together. One that fails is kept until the cause is found."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="batches")
    turn = models.OneToOneField("tasks_app.Turn", models.CASCADE, related_name="+")
    onto = models.CharField(max_length=64)  # the commit that their changes were put on
    onto_tree = models.CharField(max_length=64, blank=True)  # blank if a failure cannot be that commit's fault
    task_ids = models.JSONField()
    suspects = models.JSONField()  # those of them that still wait, and have not passed since
    failure = models.TextField(blank=True)  # the check's output

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"Batch of {self.task_ids}"
