import hashlib
import re
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from jaw_web.guarded_model import GuardedModel, GuardedQuerySet
from jaw_web.phrase_field import PhraseField
from tasks_app.models.teams import Member, Team
from tasks_app.models.why import Why


class Status(models.TextChoices):
    BACKLOG = "backlog", _("Backlog")
    PENDING = "pending", _("Pending")
    BLOCKED = "blocked", _("Blocked")
    IN_PROGRESS = "in_progress", _("In progress")
    REVIEW = "review", _("Review")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


FINISHED = (Status.DONE, Status.FAILED, Status.CANCELLED)
UNFINISHED = tuple(status for status in Status if status not in FINISHED)


class Reason(models.TextChoices):
    DEPENDENCY = "dependency", _("Waits for a task")
    DEPENDENCY_FAILED = "dependency_failed", _("A dependency failed")
    SUBTASKS = "subtasks", _("Waits for subtasks")
    QUESTION = "question", _("Has a question")
    APPROVAL = "approval", _("Needs approval")
    ACCESS = "access", _("Asks for access")
    QUOTA = "quota", _("Waits for quota")
    BUDGET = "budget", _("Budget spent")
    RETRY = "retry", _("Will try again")
    NO_MEMBER = "no_member", _("Nobody can take it")
    QUEUED = "queued", _("Queued")
    PAUSED = "paused", _("Team is paused")
    TARGET_CONFLICT = "target_conflict", _("Waits for a conflict")
    RUNTIME_MISSING = "runtime_missing", _("Runtime not installed")
    LOGIN = "login", _("Not logged in")
    UNKNOWN_MODEL = "unknown_model", _("Unknown model")
    SETUP_FAILED = "setup_failed", _("Set-up failed")
    NO_MARKER = "no_marker", _("No end marker")
    TIMEOUT = "timeout", _("Timed out")
    TOO_MANY_ROUNDS = "too_many_rounds", _("Too many rounds")
    COULD_NOT_VERIFY = "could_not_verify", _("Could not verify")
    CHECK_RED = "check_red", _("The check fails without it")
    LEFT_OUT = "left_out", _("Part of it is left out")
    WORKSPACE = "workspace", _("Git trouble")
    DISK_FULL = "disk_full", _("Disk is full")
    STOPPED = "stopped", _("Stopped")
    ERROR = "error", _("Error")
    OVERRIDE = "override", _("Set by hand")
    PARENT_ENDED = "parent_ended", _("Its parent ended")
    REVERTED = "reverted", _("Reverted")
    DISCARDED = "discarded", _("Discarded")
    TAKEN_OVER = "taken_over", _("Taken over")
    # Of a contest.
    ATTEMPTS = "attempts", _("Waits for an attempt")
    PICK = "pick", _("Needs a pick")
    NONE_PASSED = "none_passed", _("No attempt passed")
    # Of an attempt.
    PASSED = "passed", _("Ready")
    WON = "won", _("Picked")
    LOST = "lost", _("Not picked")


TAKEN_BACK = (Reason.REVERTED, Reason.DISCARDED)
# A task that waits for one of these moves on with nobody's help.
ON_A_TIMER = (Reason.QUOTA, Reason.RETRY, Reason.DISK_FULL)
ON_ITS_WAY = ("", Reason.QUEUED, *ON_A_TIMER)
PASSING_REASONS = (Reason.DEPENDENCY, Reason.SUBTASKS, Reason.ATTEMPTS, Reason.PASSED, *ON_A_TIMER)


class TaskKind(models.TextChoices):
    TASK = "task", _("Task")
    DISPATCH = "dispatch", _("Dispatch")
    GOAL = "goal", _("Goal")
    SYNC = "sync", _("Sync with the target")
    REVERT = "revert", _("Revert")
    EDITS = "edits", _("Edits made outside a task")
    CONTEST = "contest", _("Contest")  # until it takes over the attempt that was picked


class Phase(models.TextChoices):
    PLAN = "plan", _("Plan")
    AUDIT = "audit", _("Audit")
    BUILD = "build", _("Build")
    CHECK = "check", _("Check")


class Stage(models.TextChoices):
    """Where in the gates a task stands."""

    AUDIT = "audit", _("Plan audit")
    PLAN = "plan", _("Plan approval")
    CHECKS = "checks", _("Checks")
    V1 = "v1", _("V1 review")
    PICK = "pick", _("Pick")
    V2 = "v2", _("V2 review")
    APPROVAL = "approval", _("Approval")
    MERGE = "merge", _("Merge queue")
    MERGE_CHECK = "merge_check", _("Checks on the merged tree")


STATE_FIELDS = frozenset(
    {"status", "stage", "landing", "forced", "picked", "member", "member_id", "author", "author_id"}
)


class TaskQuerySet(GuardedQuerySet["Task"]):
    def update(self, **values: Any) -> int:
        if refused := STATE_FIELDS.intersection(values):
            raise RuntimeError(f"A task's {min(refused)} changes only through `state.transitions`.")
        return super().update(**values)

    def cards(self) -> "models.QuerySet[Task]":
        """Those that the board and the lists show. An attempt is shown within its contest."""
        return self.filter(contest=None)

    def update_state(self, **values: Any) -> int:
        """For `state.transitions`, which has asked the rules."""
        return super().update(**values)


class Task(GuardedModel):
    """A card. Only `state.transitions` changes its `STATE_FIELDS`."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="tasks", db_index=False)
    kind = models.CharField(max_length=16, choices=TaskKind, default=TaskKind.TASK)
    title = models.CharField(max_length=500)
    description = models.TextField(blank=True)
    dod = models.TextField(_("definition of done"), blank=True)
    priority = models.IntegerField(default=0)
    phase = models.CharField(max_length=8, choices=Phase, default=Phase.BUILD)

    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    reason = models.CharField(max_length=32, choices=Reason, blank=True)
    detail = PhraseField(blank=True)  # the reason, as a sentence
    needs_owner = models.BooleanField(default=False)
    asks = models.ForeignKey(Member, models.SET_NULL, null=True, blank=True, related_name="+")  # the superior
    not_before = models.DateTimeField(null=True, blank=True)

    # Whom it waits for, then who holds it.
    member = models.ForeignKey(Member, models.SET_NULL, null=True, blank=True, related_name="tasks", db_index=False)
    addressed = models.BooleanField(default=False)  # someone named the member, so no other may take it
    # Who last worked on it, and so has the credit. Reassigning a task leaves this alone.
    author = models.ForeignKey(Member, models.SET_NULL, null=True, blank=True, related_name="authored")
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="subtasks")
    root = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="descendants")
    follows = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="follow_ups")
    # The task at which this is one of several attempts.
    contest = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="attempts", db_index=False)
    picked = models.BooleanField(default=False)
    depends_on = models.ManyToManyField(
        "self", through="Dependency", through_fields=("task", "needs"), symmetrical=False, related_name="dependants"
    )

    plan = models.TextField(blank=True)
    plan_approved = models.BooleanField(default=False)
    result = models.TextField(blank=True)
    summary = models.TextField(blank=True)  # the result in the author's one line
    authors_message = models.TextField(blank=True)  # of the last commit that its author made
    owners_message = models.TextField(blank=True)  # replaces the author's
    stage = models.CharField(max_length=16, choices=Stage, blank=True)
    rounds = models.PositiveIntegerField(default=0)  # attempts that a gate sent back
    round_limit_from = models.PositiveIntegerField(default=0)  # a retry grants a fresh set of rounds
    retries = models.PositiveIntegerField(default=0)  # interrupted runs in a row
    followed_up = models.BooleanField(default=False)  # it was done, but has news to see: its result is a first part
    asked_for_marker = models.BooleanField(default=False)

    base = models.CharField(max_length=64, blank=True)  # what has yet to land is base..commit
    commit = models.CharField(max_length=64, blank=True)
    generated_commit = models.CharField(max_length=64, blank=True)  # one that git wrote by itself, as for a revert
    candidate = models.CharField(max_length=64, blank=True)  # the squash commit; once done, the one that landed
    candidate_onto = models.CharField(max_length=64, blank=True)
    resolves = models.CharField(max_length=64, blank=True)  # the target's commit that a conflict task brings in
    landing = models.BooleanField(default=False)  # the ref is being moved: too late to cancel
    taken_over = models.BooleanField(default=False)  # the owner edits it by hand, so nothing runs on it
    hand_commit = models.CharField(max_length=64, blank=True)  # the last that added their edits
    forced = models.BooleanField(default=False)  # the owner's override, shown as unverified
    shipped = models.BooleanField(default=False)  # nothing of it waits to reach the target branch
    merged_commit = models.CharField(max_length=64, blank=True)  # as which the panel put it on the target branch
    branch_pruned = models.BooleanField(default=False)

    request_id = models.CharField(max_length=64, blank=True)  # lets a caller repeat a dispatch that got no answer
    source = models.TextField(blank=True)  # what it was imported from: a URL, or a tracker's name and key
    created_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)  # verdicts from before this no longer count
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = TaskQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        indexes = [
            models.Index(fields=["team", "status", "-priority", "id", "contest"], name="task_column"),
            models.Index(fields=["team", "status", "-updated_at"], name="task_recent"),
            models.Index(fields=["member", "status", "team", "-priority", "id"], name="task_queue"),
            models.Index(fields=["reason", "status", "team"], name="task_waiting"),
            models.Index(fields=["-updated_at"], condition=Q(needs_owner=True), name="task_needs_owner"),
            models.Index(fields=["team"], condition=Q(needs_owner=True), name="task_team_needs_owner"),
            # With `status` among the fields too, or SQLite would rather walk all of a team's finished tasks.
            models.Index(fields=["team", "status"], condition=Q(status="done", shipped=False), name="task_unshipped"),
            models.Index(fields=["team", "kind", "status"], name="task_kind"),
            models.Index(fields=["request_id", "team"], name="task_request"),
            models.Index(fields=["contest"], condition=Q(contest__isnull=False), name="task_attempts"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["member"], condition=Q(status="in_progress"), name="one_task_at_a_time"),
            models.CheckConstraint(condition=~Q(status="blocked", reason=""), name="blocked_has_a_reason"),
            models.UniqueConstraint(fields=["contest"], condition=Q(picked=True), name="one_pick_per_contest"),
        ]

    def __str__(self) -> str:
        return f"#{self.pk} {self.title}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise RuntimeError("Saving a whole task would write its state. Update the fields that have changed.")
        super().save(*args, **kwargs)

    @property
    def why(self) -> Why:
        return Why(self.reason, self.detail)

    @property
    def is_finished(self) -> bool:
        return self.status in FINISHED

    @property
    def seated_member(self) -> Member | None:
        """Its member, unless that has left the team. A task that follows this one is addressed to it."""
        return self.member if self.member and not self.member.removed else None

    @property
    def source_url(self) -> str:
        """The source, if it is safe to link to."""
        return self.source if re.fullmatch(r"https?://\S+", self.source, re.IGNORECASE) else ""

    @property
    def branch(self) -> str:
        return self.team.task_branch(self.pk)

    @property
    def bound_for(self) -> str:
        """The branch that it starts from and is merged into."""
        return self.team.task_branch(self.root_id) if self.root_id else self.team.integration

    @property
    def yields_artifacts(self) -> bool:
        """Its files go to a folder of their own, and land on no branch."""
        return self.root_id is None and self.team.is_scratch

    @property
    def takes_subtasks(self) -> bool:
        """It has neither ended nor gone to its gates."""
        return not (self.is_finished or self.stage or self.competes)

    @property
    def is_contest(self) -> bool:
        return self.kind == TaskKind.CONTEST

    @property
    def competes(self) -> bool:
        """It is a contest or an attempt, and so cannot land as it is."""
        return self.is_contest or self.contest_id is not None

    @property
    def only_reads(self) -> bool:
        return self.phase in (Phase.PLAN, Phase.AUDIT)

    @property
    def version(self) -> str:
        """What an approval is for: the commit or, while a plan waits, a fingerprint of the plan."""
        return hashlib.sha256(self.plan.encode()).hexdigest() if self.stage == Stage.PLAN else self.commit

    @property
    def has_change(self) -> bool:
        return self.commit != self.base


class Dependency(GuardedModel):
    task = models.ForeignKey(Task, models.CASCADE, related_name="+", db_index=False)
    needs = models.ForeignKey(Task, models.CASCADE, related_name="+")

    class Meta:
        verbose_name_plural = "dependencies"
        constraints = [models.UniqueConstraint(fields=["task", "needs"], name="each_dependency_once")]

    def __str__(self) -> str:
        return f"#{self.task_id} needs #{self.needs_id}"


class NoteKind(models.TextChoices):
    REPLY = "reply", _("Reply")
    COMMENT = "comment", _("Comment on a line")
    QUESTION = "question", _("Question")
    FINDINGS = "findings", _("Findings")
    SUBTASK = "subtask", _("Subtask")
    NOTICE = "notice", _("Notice")


class Note(GuardedModel):
    """Something said on a task, for whoever works on it next."""

    REPLIES = (NoteKind.REPLY, NoteKind.COMMENT)

    task = models.ForeignKey(Task, models.CASCADE, related_name="notes")
    kind = models.CharField(max_length=16, choices=NoteKind)
    by = models.CharField(max_length=150)
    text = models.TextField()
    reason = models.CharField(max_length=32, blank=True)  # a `Reason`, for a notice that a task gets only once
    path = models.TextField(blank=True)  # a comment's place in the diff
    line = models.PositiveIntegerField(null=True, blank=True)
    about = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="+")  # the subtask
    urgent = models.BooleanField(default=True)  # worth resuming a parent before all its subtasks have ended
    told = models.BooleanField(default=False)
    heard_at = models.DateTimeField(null=True, blank=True)  # when it was told
    turn = models.ForeignKey("tasks_app.Turn", models.SET_NULL, null=True, blank=True, related_name="notes")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} on #{self.task_id}"

    @property
    def is_a_reply(self) -> bool:
        return self.kind in self.REPLIES


class AuditEntry(GuardedModel):
    """Who changed what."""

    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="audit")  # none once destroyed
    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="audit")
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=32)  # for a move, the new status, unless the deed has its own name
    detail = PhraseField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit trail"

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"
