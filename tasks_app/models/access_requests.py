from django.db import models
from django.utils.translation import gettext_lazy as _

from jaw_web.guarded_model import GuardedModel
from tasks_app.models.tasks import Task


class AccessKind(models.TextChoices):
    READ = "read", _("Read")
    WRITE = "write", _("Write")
    SOCKET = "socket", _("Socket")
    VARIABLE = "variable", _("Variable")


class AccessRequest(GuardedModel):
    """Something that confinement keeps from a task's author, who has asked for it. It is deleted once answered."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="access_requests", db_index=False)
    kind = models.CharField(max_length=16, choices=AccessKind)
    target = models.CharField(max_length=500)  # a whole path, or a variable's name
    reason = models.TextField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["task", "kind", "target"], name="each_request_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.target}"
