"""Uploading files, sending them with a task, a reply or a message, and reading them back.

The panel never opens a path that a caller names. It takes the bytes, and from then on the file is an id. So an agent
can attach only what it could read itself.
"""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import NotFound, TooLarge
from jaw_web.file_contents import file_name
from jaw_web.rows import possible_ids
from tasks_app.models import Attachment, Evidence
from tasks_app.state import permissions
from tasks_app.state.task_files import UNSENT, Content, attachments_for, evidence_of, sweep_files
from tasks_app.state.team_queries import turn_of

UNSENT_AT_MOST = 100  # of one uploader; beyond it, the oldest go


def upload(caller: Caller, name: str, data: bytes) -> Attachment:
    if turn := turn_of(caller):
        permissions.acting_turn(caller, turn.team)
    name = file_name(name)
    if len(data) > limits.FILE_BYTES:
        raise TooLarge(too_large(name))
    content = Content(data)
    with writing():
        made = Attachment.objects.create(name=name, uploader_id=caller.run_id, **content.store())
        unsent = Attachment.objects.filter(UNSENT, uploader=caller.run_id).order_by("-id")
        if oldest := list(unsent.values_list("pk", flat=True)[UNSENT_AT_MOST:]):
            Attachment.objects.filter(pk__in=oldest).delete()
            sweep_files()
    return made


def too_large(name: str) -> str:
    values = {"name": name, "limit": limits.FILE_BYTES // limits.MB}
    return _("“%(name)s” is over the limit of %(limit)s MB. Attach a smaller file.") % values


def too_many() -> str:
    return _("At most %(limit)s files can be attached at once. Send fewer.") % {"limit": limits.ATTACHMENTS}


def readable_attachments(caller: Caller, ids: Sequence[int]) -> list[Attachment]:
    """A run may read its own uploads, and what it has in $JAW_ATTACHMENTS."""
    ids = list(dict.fromkeys(ids))
    if len(ids) > limits.ATTACHMENTS:
        raise TooLarge(too_many())
    if not ids:
        return []
    found = Attachment.objects.in_bulk(possible_ids(ids))
    if turn := turn_of(caller):
        handed = {each.pk for each in attachments_for(turn)}
        found = {pk: each for pk, each in found.items() if pk in handed or each.uploader_id == caller.run_id}
    if missing := set(ids) - found.keys():
        raise NotFound(
            _("There is no attachment %(id)s that you may use. Remove it, and attach the file again.")
            % {"id": min(missing)}
        )
    return [found[each] for each in ids]


def readable_evidence(caller: Caller, evidence_id: int) -> Evidence:
    turn = turn_of(caller)
    allowed = Evidence.objects.all() if turn is None else evidence_of(turn.task) if turn.task else None
    if allowed is None or (found := allowed.filter(pk=evidence_id).exclude(blob=None).first()) is None:
        raise NotFound(_("There is no such evidence. A later run may have replaced it."))
    return found
