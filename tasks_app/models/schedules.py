"""Tasks that recur, and what came of each of their times."""

from django.db import models

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField
from tasks_app.models.tasks import Task
from tasks_app.models.teams import Member, Team


class Schedule(GuardedModel):
    team = models.ForeignKey(Team, models.CASCADE, related_name="schedules")
    cron = models.CharField(max_length=255)
    timezone = models.CharField(max_length=64)  # an IANA name
    text = models.TextField()
    member = models.ForeignKey(Member, models.CASCADE, null=True, blank=True, related_name="+")  # or any free worker
    next_at = models.DateTimeField(null=True, blank=True, db_index=True)  # none while it is paused
    created_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Schedule {self.pk}"

    @property
    def paused(self) -> bool:
        return self.next_at is None

    @property
    def agent(self) -> str:
        """Its member's name. A seat that follows an employee takes on a new name only at the next dispatch."""
        if self.member is None:
            return ""
        employee = self.member.employee if self.member.follows_employee else None
        return (employee or self.member).name


class Firing(GuardedModel):
    """A time that started a task, or times in a row that were skipped for one reason."""

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="firings")
    at = models.DateTimeField()
    due_at = models.DateTimeField(null=True, blank=True)  # none if the owner ran it by hand
    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="+")
    skipped = PhraseField(blank=True)  # why there is no task
    times = models.PositiveIntegerField(default=1)

    LATE_SECONDS = 120

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Schedule {self.schedule_id} at {self.at}"

    @property
    def was_late(self) -> bool:
        return self.due_at is not None and (self.at - self.due_at).total_seconds() > self.LATE_SECONDS
