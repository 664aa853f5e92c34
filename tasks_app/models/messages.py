from django.db import models
from django.db.models import Q
from django.utils import timezone

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField
from tasks_app.models.teams import Member, Team

OWNER_INBOX = "user"


class Message(GuardedModel):
    """Queued, then delivered into a run, then consumed. A broadcast is one row for each recipient."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="messages")
    sender = models.CharField(max_length=150)
    recipient = models.CharField(max_length=150)
    member = models.ForeignKey(Member, models.CASCADE, null=True, blank=True, related_name="messages")  # else the owner
    body = PhraseField()
    broadcast = models.BooleanField(default=False)
    from_agent = models.BooleanField(default=False)
    turn = models.ForeignKey("tasks_app.Turn", models.SET_NULL, null=True, blank=True, related_name="messages")
    sent_at = models.DateTimeField(default=timezone.now)
    delivered_at = models.DateTimeField(null=True, blank=True)
    consumed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["team", "member", "id"], condition=Q(delivered_at=None), name="unread")]

    def __str__(self) -> str:
        return f"{self.sender} to {self.recipient}"

    @property
    def state(self) -> str:
        return "consumed" if self.consumed_at else "delivered" if self.delivered_at else "queued"


class Alert(GuardedModel):
    """A notification that has yet to go out. It is written with its cause, so that a crash loses none."""

    title = models.TextField()
    body = models.TextField()
    attempts = models.PositiveIntegerField(default=0)
    not_before = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title
