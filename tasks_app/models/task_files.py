"""Files that go with a task but are no part of its change. They are rows, so that backups and every host have them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from jaw_web.guarded_model import GuardedModel
from jaw_web.phrase_field import PhraseField
from tasks_app.models.messages import Message
from tasks_app.models.tasks import Note, Task


class Blob(GuardedModel):
    """A file's bytes, stored once however many rows name them."""

    digest = models.CharField(max_length=64, primary_key=True)  # SHA-256
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class StoredFile(GuardedModel):
    name = models.TextField()
    # The database refuses to delete a blob that is in use. Django's own check would load every blob into memory.
    blob = models.ForeignKey(Blob, models.DO_NOTHING, null=True, blank=True, related_name="+")
    size = models.PositiveIntegerField(default=0)
    image_type = models.CharField(max_length=16, blank=True)  # a raster image's media type, judged by its content
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def read(self) -> bytes:
        return bytes(Blob.objects.values_list("content", flat=True).get(pk=self.blob_id))


class Attachment(StoredFile):
    """A file that was sent with a task, a reply or a message. With none of them, it is an upload yet to be sent."""

    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="attachments")
    note = models.ForeignKey(Note, models.CASCADE, null=True, blank=True, related_name="attachments")
    message = models.ForeignKey(Message, models.CASCADE, null=True, blank=True, related_name="attachments")
    uploader = models.ForeignKey("employees.Run", models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.CheckConstraint(condition=Q(task=None) | Q(message=None), name="attached_to_one_thing")]

    @property
    def name_in_folder(self) -> str:
        return f"message-{self.message_id}-{self.name}" if self.message_id else self.name


class Evidence(StoredFile):
    """A file that a task's author left in $JAW_EVIDENCE. One that was not kept has no blob, and says why."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="evidence", db_index=False)
    commit = models.CharField(max_length=64, blank=True)  # the task's, when this content was first left
    left_out = PhraseField(blank=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "evidence"
        constraints = [models.UniqueConstraint(fields=["task", "name"], name="each_evidence_name_once")]

    @property
    def is_outdated(self) -> bool:
        return self.commit != self.task.commit
