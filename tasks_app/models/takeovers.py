from django.db import models

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField
from tasks_app.models.tasks import Task


class OpenFolder(GuardedModel):
    """A folder in which the owner edits a task's files. It is still watched after the task is handed back."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="open_folders")
    name = models.CharField(max_length=255, unique=True)
    commit = models.CharField(max_length=64)  # what differs from this has yet to reach the task

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Interruption(GuardedModel):
    """How a task stood when it was taken over, if only a person could have moved it on from there."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="+")
    status = models.CharField(max_length=16)
    reason = models.CharField(max_length=32, blank=True)
    detail = PhraseField(blank=True)

    def __str__(self) -> str:
        return f"#{self.task_id} was {self.status}"
