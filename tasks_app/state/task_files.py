"""Which attachments and evidence belong to a task or a run, and keeping their bytes."""

import hashlib
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from jaw_web import limits
from jaw_web.db import writing
from jaw_web.file_contents import image_type
from tasks_app.models import JUDGING, Attachment, Blob, Evidence, Status, Task, TaskKind, Turn

UPLOADS_KEPT = timedelta(days=7)
UNSENT = Q(task=None, message=None)


@dataclass
class Content:
    """Make it before the transaction, since hashing takes a while."""

    data: bytes
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        self.digest = hashlib.sha256(self.data).hexdigest()

    def store(self) -> dict[str, Any]:
        """The columns of a row that names it. Write that row in the same transaction, or the blob may be swept."""
        if not Blob.objects.filter(pk=self.digest).exists():
            Blob.objects.create(digest=self.digest, content=self.data)
        return {"blob_id": self.digest, "size": len(self.data), "image_type": image_type(self.data)}


def lineage(task: Task) -> set[int]:
    """The task, those that it is part of, and those that it follows up."""
    found, waiting = set(), [task]
    while waiting:
        each = waiting.pop()
        if each.pk not in found:
            found.add(each.pk)
            waiting += filter(None, [each.parent, None if each.kind == TaskKind.REVERT else each.follows])
    return found


def attachments_of(task: Task) -> QuerySet[Attachment]:
    return Attachment.objects.filter(task__in=lineage(task))


def attachments_for(turn: Turn) -> list[Attachment]:
    """Its task's, and those of the latest messages to its member. A verifier has those that the author was sent."""
    of_task = list(attachments_of(turn.task)) if turn.task else []
    if turn.purpose in JUDGING:
        sent = Attachment.objects.filter(message__turn__task=turn.task, message__broadcast=False)
    else:
        sent = Attachment.objects.filter(message__member=turn.member, message__isnull=False)
    return [*of_task, *reversed(sent.order_by("-id")[: limits.TASK_ATTACHMENTS])]


def evidence_of(task: Task) -> QuerySet[Evidence]:
    """Its own, then that of the subtasks whose work it holds."""
    done, level = [task.pk], [task.pk]
    while level := list(Task.objects.filter(parent__in=level, status=Status.DONE).values_list("pk", flat=True)):
        done += level
    return Evidence.objects.filter(task__in=done).select_related("task").order_by("task", "name")


@writing()
def sweep_files() -> None:
    """Delete the uploads that were never sent, and the bytes that no row names."""
    Attachment.objects.filter(UNSENT, created_at__lt=timezone.now() - UPLOADS_KEPT).delete()
    named = [Exists(model.objects.filter(blob=OuterRef("pk"))) for model in (Attachment, Evidence)]
    Blob.objects.exclude(named[0]).exclude(named[1]).delete()
