"""The pull requests that deliveries opened, as GitHub last described them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField
from tasks_app.models.tasks import Task


class GitHubServer(GuardedModel):
    """A login and a rate limit hold for a whole server, so all its pull requests wait together."""

    name = models.CharField(max_length=255, unique=True)
    not_before = models.DateTimeField(null=True, blank=True)
    trouble = PhraseField(blank=True)
    logged_out = models.BooleanField(default=False)
    needs_owner = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def is_waiting(self) -> bool:
        return self.logged_out or self.is_rate_limited

    @property
    def is_rate_limited(self) -> bool:
        return bool(not self.logged_out and self.not_before and self.not_before > timezone.now())


class PullState(models.TextChoices):
    OPEN = "open", _("Open")
    DRAFT = "draft", _("Draft")
    MERGED = "merged", _("Merged")
    CLOSED = "closed", _("Closed")


OPEN_PULL_STATES = (PullState.OPEN, PullState.DRAFT)


class CiState(models.TextChoices):
    """Of one job or of them all, which take the first of these that any job has."""

    FAILED = "failed", _("CI failed")
    RUNNING = "running", _("CI is running")
    CANCELLED = "cancelled", _("CI was cancelled")
    PASSED = "passed", _("CI passed")


class ReviewState(models.TextChoices):
    CHANGES_REQUESTED = "changes_requested", _("Changes requested")
    APPROVED = "approved", _("Approved")
    REVIEW_REQUIRED = "review_required", _("Awaits a review")


class PullRequest(GuardedModel):
    task = models.ForeignKey(Task, models.CASCADE, related_name="+")  # the one that was delivered
    tasks = models.ManyToManyField(Task, related_name="pull_requests")  # with those that it carries
    server = models.ForeignKey(GitHubServer, models.CASCADE, related_name="pull_requests")
    repository = models.TextField()  # owner/name
    number = models.PositiveIntegerField()
    url = models.TextField()
    # The last delivered commit that is known to have reached it, and what that holds. A merge counts for these.
    commit = models.CharField(max_length=64)
    landing_ids = models.JSONField(default=list)

    state = models.CharField(max_length=16, choices=PullState, default=PullState.OPEN)
    head = models.CharField(max_length=64, blank=True)
    merge_commit = models.CharField(max_length=64, blank=True)
    conflicts = models.BooleanField(default=False)
    ci = models.CharField(max_length=16, choices=CiState, blank=True)
    jobs = models.JSONField(default=list, blank=True)  # each with its name, state and url
    review = models.CharField(max_length=32, choices=ReviewState, blank=True)
    reviewers = models.JSONField(default=dict, blank=True)  # each one's `ReviewState`

    fix_asked_by = models.CharField(max_length=150, blank=True)  # in whose name the fix is pushed once it is done
    notice = PhraseField(blank=True)  # for the owner, until they dismiss it
    issues_to_close = models.JSONField(default=list, blank=True)  # their numbers

    due_at = models.DateTimeField(null=True, blank=True)  # of the next look; none once there is nothing to follow
    looked_at = models.DateTimeField(null=True, blank=True)
    changed_at = models.DateTimeField(default=timezone.now)
    trouble = PhraseField(blank=True)  # why the last look failed

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="pull_request_due"),
            models.Index(fields=["id"], condition=~Q(notice=""), name="pull_request_notice"),
        ]
        constraints = [models.UniqueConstraint(fields=["task", "url"], name="each_pull_request_once")]

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_PULL_STATES

    @property
    def why_stale(self) -> str:
        """Why what the row says may be out of date."""
        return self.server.trouble if self.due_at and self.server.is_waiting else self.trouble


class FeedbackKind(models.TextChoices):
    JOB = "job", _("Failed job")
    REVIEW = "review", _("Review")
    COMMENT = "comment", _("Comment")


class Feedback(GuardedModel):
    """A failed job's log, or what someone wrote on a pull request. All its text comes from outside."""

    pull_request = models.ForeignKey(PullRequest, models.CASCADE, related_name="feedback")
    key = models.CharField(max_length=255)  # GitHub's id of it
    kind = models.CharField(max_length=16, choices=FeedbackKind)
    by = models.TextField()  # a login, or a job's name
    text = models.TextField(blank=True)
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True, blank=True)
    code = models.TextField(blank=True)  # the end of the diff that a line comment is on
    url = models.TextField(blank=True)
    waiting = models.BooleanField(default=True)  # neither handed to the author nor dismissed

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "feedback"
        indexes = [models.Index(fields=["pull_request"], condition=Q(waiting=True), name="feedback_waiting")]
        constraints = [models.UniqueConstraint(fields=["pull_request", "key"], name="each_feedback_once")]

    def __str__(self) -> str:
        return f"{self.kind} from {self.by}"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path
