"""Which attachments and evidence belong to a task or a run, and keeping their bytes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web import limits, prepared
from jaw_web.db import writing
from jaw_web.errors import TooLarge
from jaw_web.file_contents import image_type, unused_name
from jaw_web.names import name_key
from tasks_app.models import JUDGING, Attachment, Blob, Evidence, Member, Message, Note, Status, Task, TaskKind, Turn
from tasks_app.state.task_queries import subtasks_below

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
            waiting += filter(None, [each.parent, each.contest, None if each.kind == TaskKind.REVERT else each.follows])
    return found


def attachments_of(task: Task) -> QuerySet[Attachment]:
    return _attachments_of(lineage(task), task.contest_id)


def _attachments_of(task_ids: set[int], contest_id: int | None) -> QuerySet[Attachment]:
    files = Attachment.objects.filter(task__in=task_ids)
    # An attempt has its own copy of each reply to its contest.
    return files.exclude(task=contest_id, note__isnull=False) if contest_id else files


def attachments_for(turn: Turn) -> list[Attachment]:
    """Its task's, and those of the messages that its member gets during that task. A verifier has the author's."""
    of_task = []
    if task := turn.task:
        of_task = [*prepared.rows(_attachments_of, lineage(task), task.contest_id), *_replied_below(task)]
    if turn.purpose in JUDGING:
        sent = prepared.rows(_sent_to_its_authors, turn.task, limit=limits.TASK_ATTACHMENTS)
    else:
        sent = prepared.rows(_sent_to_member, turn.member, turn.task, limit=limits.TASK_ATTACHMENTS)
    return [*of_task, *reversed(sent)]


def _sent_to_its_authors(task: Task | None) -> QuerySet[Attachment]:
    return Attachment.objects.filter(message__turn__task=task, message__broadcast=False).order_by("-id")


def _sent_to_member(member: Member | None, task: Task | None) -> QuerySet[Attachment]:
    is_current = Q(message__delivered_at=None) | Q(message__turn__task=task)
    return Attachment.objects.filter(is_current, message__member=member, message__isnull=False).order_by("-id")


def _replied_below(task: Task) -> list[Attachment]:
    """A goal's leader and verifiers are shown the replies to its subtasks, and so need their files."""
    newest = prepared.rows(
        lambda tasks: Attachment.objects.filter(task__in=tasks, note__isnull=False).order_by("-id"),
        subtasks_below(task),
        limit=limits.TASK_ATTACHMENTS,
    )
    return newest[::-1]


def own_evidence(task: Task) -> list[Evidence]:
    return prepared.rows(lambda task: Evidence.objects.filter(task=task), task)


def evidence_of(task: Task) -> QuerySet[Evidence]:
    """Its own, then that of the subtasks whose work it holds."""
    done = [task.pk, *subtasks_below(task, status=Status.DONE)]
    return Evidence.objects.filter(task__in=done).select_related("task").order_by("task", "name")


def attach_to_task(task: Task, files: Sequence[Attachment], note: Note | None = None) -> list[Attachment]:
    """Call inside `writing()`. No two files of a goal share a name, so a name means one file to all its members."""
    if not files:
        return []
    if task.attachments.count() + len(files) > limits.TASK_ATTACHMENTS:
        raise TooLarge(
            _("A task may have %(limit)s attachments. Start a new task for more.") % {"limit": limits.TASK_ATTACHMENTS}
        )
    related = [*attachments_of(task), *Attachment.objects.filter(task__root=task.root_id or task.pk)]
    return _send(files, {name_key(each.name) for each in related}, task=task, note=note)


def attach_to_message(message: Message, files: Sequence[Attachment]) -> None:
    """Call inside `writing()`."""
    _send(files, set(), message=message)


def _send(files: Sequence[Attachment], taken: set[str], **place: Task | Note | Message | None) -> list[Attachment]:
    sent = []
    for file in files:
        name = unused_name(file.name, taken)
        taken.add(name_key(name))
        sent.append(Attachment(name=name, blob_id=file.blob_id, size=file.size, image_type=file.image_type, **place))
        sent[-1].save()
    if files:
        Attachment.objects.filter(UNSENT, pk__in=[file.pk for file in files]).delete()
    return sent


@writing()
def sweep_files() -> None:
    """Delete the uploads that were never sent, and the bytes that no row names."""
    Attachment.objects.filter(UNSENT, created_at__lt=timezone.now() - UPLOADS_KEPT).delete()
    named = [Exists(model.objects.filter(blob=OuterRef("pk"))) for model in (Attachment, Evidence)]
    Blob.objects.exclude(named[0]).exclude(named[1]).delete()
