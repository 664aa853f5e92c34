from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from employees.keeper.spool import Spool
from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField


class RunStatus(models.TextChoices):
    RUNNING = "running", _("Running")
    FINISHED = "finished", _("Finished")
    FAILED = "failed", _("Failed")
    STOPPED = "stopped", _("Stopped")


INTERRUPTED = "interrupted"  # the trouble of a run that was killed from outside, or whose keeper was


class Run(GuardedModel):
    """One launch of a program: an agent's CLI, or a team's set-up or check command."""

    employee = models.ForeignKey("employees.Employee", models.SET_NULL, null=True, blank=True, related_name="runs")
    agent = models.CharField(max_length=64)
    runtime = models.CharField(max_length=32)
    model = models.CharField(max_length=200, blank=True)
    effort = models.CharField(max_length=32, blank=True)
    access = models.CharField(max_length=16)
    confinement = models.CharField(max_length=16, blank=True, help_text=_("Empty when the run was not confined."))
    is_agent = models.BooleanField(default=True)

    status = models.CharField(max_length=16, choices=RunStatus, default=RunStatus.RUNNING)
    trouble = models.CharField(max_length=32, blank=True)  # a runtime's Trouble, or the keeper's cause
    error = PhraseField(blank=True)
    exit_code = models.IntegerField(null=True, blank=True)
    resets_at = models.DateTimeField(null=True, blank=True)
    answer = models.TextField(blank=True)
    activity = models.CharField(max_length=200, blank=True)  # the latest tool call, for cards
    session_id = models.CharField(max_length=200, blank=True)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    cost_usd = models.FloatField(null=True, blank=True)

    host = models.CharField(max_length=255)
    mark = models.CharField(max_length=32, editable=False)
    token_hash = models.CharField(max_length=64, db_index=True, editable=False)
    keeper_pid = models.IntegerField()
    keeper_started = models.FloatField()
    stop_requested = models.BooleanField(default=False)
    offset = models.BigIntegerField(default=0)  # bytes of output that are stored as events
    event_count = models.IntegerField(default=0)
    progress = models.JSONField(default=dict, editable=False)
    log_kept = models.BooleanField(default=True)

    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["status", "host"]),
            models.Index(fields=["runtime", "session_id"]),
            models.Index(fields=["log_kept", "ended_at"]),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk} by {self.agent}"

    @property
    def is_running(self) -> bool:
        return self.status == RunStatus.RUNNING

    @property
    def spool(self) -> Spool:
        return Spool(spool_folder(self.mark))


def spool_folder(mark: str) -> Path:
    return Path(settings.JAW_HOME) / "spools" / mark


def run_folder(mark: str) -> Path:
    """The run's temporary files. Unlike its spool, it can write here."""
    return Path(settings.JAW_HOME) / "tmp" / mark


class RunPrompt(GuardedModel):
    """The exact prompt, apart from the run so that listing runs never reads it."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="prompt")
    sections = models.JSONField()  # [{"title", "text"}]

    def __str__(self) -> str:
        return f"Prompt of run {self.pk}"


class RunEvent(GuardedModel):
    """One entry of a transcript. The fields are those of `employees.runtimes.base.Event`."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="events", db_index=False)
    number = models.IntegerField()  # from 1, without gaps
    kind = models.CharField(max_length=16)
    text = models.TextField(blank=True)
    tool = models.TextField(blank=True)
    call_id = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    failed = models.BooleanField(default=False)
    continues = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="each_event_once")]

    def __str__(self) -> str:
        return f"Event {self.number} of run {self.run_id}"


class LogChunk(GuardedModel):
    """A piece of a run's raw output, in a cluster, where web processes cannot read a worker's disk."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="log_chunks")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Output of run {self.run_id}"


class Account(GuardedModel):
    """A vendor's account that has reached its usage limit. Every employee on it waits."""

    name = models.CharField(max_length=255)
    host = models.CharField(max_length=255)
    parked_until = models.DateTimeField()
    message = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "host"], name="one_account_per_host")]

    def __str__(self) -> str:
        return self.name


class Host(GuardedModel):
    """A machine that launches runs: the panel's own, or a `jaw worker`."""

    name = models.CharField(max_length=255, unique=True)
    place = models.TextField(blank=True, db_default="")  # its machine and data folder
    runtimes = models.JSONField(default=list)
    confinement = models.CharField(max_length=16, blank=True)
    max_runs = models.PositiveIntegerField()
    max_runs_per_account = models.PositiveIntegerField()
    seen_at = models.DateTimeField()
    lost_at = models.DateTimeField(null=True, blank=True)  # when its turns were taken, until it has ended their runs

    def __str__(self) -> str:
        return self.name

    @property
    def is_alive(self) -> bool:
        heard = timezone.now() - self.seen_at < timedelta(seconds=settings.JAW_HOST_LOST_SECONDS)
        return not settings.JAW_CLUSTER or (heard and self.lost_at is None)
