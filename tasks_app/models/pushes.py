from django.db import models

from jaw_web.guarded_model import GuardedModel
from tasks_app.models.teams import Team


class Push(GuardedModel):
    """One move of a branch in a private repository of a cluster. Replayed in order, these make the repository."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="pushes", db_index=False)
    branch = models.TextField()
    commit = models.CharField(max_length=64, blank=True)  # empty where the branch was deleted
    pack = models.BinaryField(null=True)  # the objects that were new, as a git pack

    class Meta:
        verbose_name_plural = "pushes"
        indexes = [
            models.Index(fields=["team", "id"], name="push_order"),
            models.Index(fields=["team", "branch", "id"], name="push_branch"),
        ]

    def __str__(self) -> str:
        return f"Push {self.pk} to {self.branch}"
