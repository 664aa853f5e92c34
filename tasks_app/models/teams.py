from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from employees.models import Profile
from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField

SCRATCH = "scratch"


class TeamState(models.TextChoices):
    ACTIVE = "active", _("Active")
    PAUSED = "paused", _("Paused")
    SHUT_DOWN = "shutdown", _("Shut down")


class Team(GuardedModel):
    """A board, an inbox and members, around one git repository."""

    name = models.CharField(max_length=64)
    key = models.CharField(max_length=255, unique=True, editable=False)
    slug = models.CharField(max_length=255, unique=True, editable=False)  # its part of a branch's name
    description = models.TextField(blank=True)
    template = models.CharField(max_length=255, blank=True)
    state = models.CharField(max_length=16, choices=TeamState, default=TeamState.ACTIVE)

    repo = models.TextField(blank=True)  # a path on `host`; empty where there is only a remote
    host = models.CharField(max_length=255, blank=True)  # where its repository is; empty if it is shared
    private = models.BooleanField(default=False)  # the panel made the repository
    automatic = models.BooleanField(default=False)  # made by a dispatch that named no team
    remote = models.TextField(blank=True)
    remote_trouble = PhraseField(blank=True, db_default="")  # why it could not be reached, until it can
    target = models.CharField(max_length=255)
    synced_target = models.CharField(max_length=64, blank=True)  # its last commit that integration is known to hold
    last_integration = models.CharField(max_length=64, blank=True, db_default="")  # where the panel left that branch
    next_integration = models.CharField(max_length=64, blank=True)  # where that branch has yet to be moved

    workdir = models.TextField(blank=True, db_default="")  # in the repository: where the set-up and the check run
    setup = models.TextField(blank=True)
    check_command = models.TextField(blank=True)
    preview = models.TextField(blank=True, db_default="")  # serves a task's commit on $JAW_PORT
    check_timeout = models.PositiveIntegerField(default=1800)  # seconds, for set-up too
    copy = models.JSONField(default=list, blank=True)
    env = models.JSONField(default=list, blank=True)
    readable = models.JSONField(default=list, blank=True)
    writable = models.JSONField(default=list, blank=True)
    sockets = models.JSONField(default=list, blank=True)

    plan_gate = models.BooleanField(default=False)
    v1 = models.BooleanField(default=False)
    v2 = models.BooleanField(default=False)
    approval = models.BooleanField(default=False)
    auto_merge = models.BooleanField(default=False)
    allow_bulk = models.BooleanField(default=False, db_default=False)
    parallel_checks = models.BooleanField(default=False)
    max_rounds = models.PositiveIntegerField(default=3)
    max_depth = models.PositiveIntegerField(default=1)
    max_members = models.PositiveIntegerField(null=True, blank=True)

    budget_tokens = models.BigIntegerField(null=True, blank=True)
    budget_usd = models.FloatField(null=True, blank=True)
    spent_tokens = models.BigIntegerField(default=0)
    spent_usd = models.FloatField(null=True, blank=True)  # of the runs that report a cost

    wakes = models.PositiveIntegerField(default=0)  # by agents' messages, since the last real progress
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def task_branch(self, task_id: int) -> str:
        return f"{self.branch_prefix}task/{task_id}"

    @property
    def is_scratch(self) -> bool:
        return self.key == SCRATCH

    @property
    def is_shared(self) -> bool:
        """Its branches are on its remote or, if it is private, in the database, where every host reaches them."""
        return not (self.host or self.repo) and bool(self.private or self.remote)

    @property
    def private_folder(self) -> Path:
        return Path(settings.JAW_HOME) / "repos" / str(self.pk)

    @property
    def result_folder(self) -> str:
        """Where the user finds what a team without a repository has merged. A cluster keeps that in its database."""
        return str(self.private_folder) if self.private and not (self.is_shared or self.is_scratch) else ""

    @property
    def takes_bulk(self) -> bool:
        """Scratch has no repository of the user's to protect."""
        return self.allow_bulk or self.is_scratch

    @property
    def topic(self) -> str:
        return f"team.{self.pk}"

    @property
    def branch_prefix(self) -> str:
        return f"jaw/{self.slug}/"

    @property
    def integration(self) -> str:
        return f"{self.branch_prefix}integration"

    @property
    def pins_branch(self) -> str:
        """The branch whose history keeps a shared team's commits that are on no other."""
        return f"{self.branch_prefix}held"

    @property
    def kept_refs(self) -> str:
        """Where a local repository keeps unmerged work that a rewrite of the target took off every branch."""
        return f"refs/jaw/kept/{self.slug}/"

    @property
    def over_budget(self) -> bool:
        over_tokens = self.budget_tokens is not None and self.spent_tokens >= self.budget_tokens
        return over_tokens or (self.budget_usd is not None and (self.spent_usd or 0) >= self.budget_usd)


class Role(models.TextChoices):
    LEADER = "leader", _("Leader")
    WORKER = "worker", _("Worker")
    REVIEWER = "reviewer", _("Reviewer")


class Backend(models.TextChoices):
    SUBPROCESS = "subprocess", _("Subprocess")
    TMUX = "tmux", _("tmux")
    EXTERNAL = "external", _("External")


class Member(Profile):
    """An employee's seat in a team. It does one thing at a time."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    name = models.CharField(max_length=64)
    key = models.CharField(max_length=255, editable=False)
    employee = models.ForeignKey("employees.Employee", models.SET_NULL, null=True, blank=True, related_name="seats")
    role = models.CharField(max_length=16, choices=Role, default=Role.WORKER)
    gate = models.CharField(max_length=2, blank=True)  # a reviewer's: v1 or v2
    reports_to = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="reports")
    brief = models.TextField(blank=True)
    brief_due = models.BooleanField(default=False)  # no prompt has carried the brief yet
    backend = models.CharField(max_length=16, choices=Backend, default=Backend.SUBPROCESS)
    on_call = models.BooleanField(default=False)  # takes only what is addressed to it
    follows_employee = models.BooleanField(default=False)  # a dispatch's seat takes on later edits
    stand_in = models.JSONField(null=True, blank=True)  # {"runtime", "model", "effort"}, for want of a fallback
    host = models.CharField(max_length=255, blank=True)
    host_pinned = models.BooleanField(default=False)
    trouble = PhraseField(blank=True)  # why it takes no unaddressed task until someone retries
    trouble_reason = models.CharField(max_length=32, blank=True)
    removed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["team", "key"], condition=Q(removed=False), name="one_seat_per_name")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def profile(self) -> Profile:
        return self.employee if self.follows_employee and self.employee else self

    @property
    def is_external(self) -> bool:
        return self.backend == Backend.EXTERNAL

    @property
    def takes_open_tasks(self) -> bool:
        return self.role == Role.WORKER and not self.on_call

    @property
    def takes_subtasks(self) -> bool:
        """Those of its superior that name nobody. A squad leader does, though it takes no other open task."""
        return self.role != Role.REVIEWER and not self.on_call
