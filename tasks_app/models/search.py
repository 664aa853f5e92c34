"""What a search reads. All of it can be made again from the tasks."""

from typing import Self

from django.db import models

from jaw_web.guarded_model import GuardedModel
from tasks_app.models.tasks import Task


class SearchEntry(GuardedModel):
    """A migration puts the database's own full-text index on `words`.

    On SQLite, triggers keep that index. Django drops them when it alters this table, so make them again then.
    """

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    words = models.TextField()  # separated by spaces
    files = models.TextField(blank=True)  # the changed paths, one on each line
    commit = models.CharField(max_length=64, blank=True)  # for which `files` were read

    def __str__(self) -> str:
        return f"The words of #{self.task_id}"


class SearchProgress(GuardedModel):
    """One row. The entries reflect every audit entry and note up to these ids."""

    audit = models.BigIntegerField(default=0)
    note = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Up to audit entry {self.audit} and note {self.note}"

    @classmethod
    def current(cls) -> Self:
        """Before anything has been read, it is a row that is not saved yet."""
        return cls.objects.first() or cls(pk=1)
