from collections import defaultdict
from collections.abc import Sequence

from typing_extensions import TypedDict

from jaw_web.api import timestamp
from tasks_app.models import Attachment, Message
from tasks_app.serializers.task_files import FileJson, attachment_json

MessageJson = TypedDict(
    "MessageJson",
    {
        "id": int,
        "from": str,
        "to": str,
        "body": str,
        "broadcast": bool,
        "sent_at": str | None,
        "attachments": list[FileJson],
    },
)


def messages_json(messages: Sequence[Message]) -> list[MessageJson]:
    files, ids = defaultdict(list), [message.pk for message in messages]
    # A range, since an inbox can hold more messages than a query can name.
    for file in Attachment.objects.filter(message__id__range=(min(ids), max(ids))) if ids else ():
        files[file.message_id].append(attachment_json(file))
    return [
        {
            "id": message.pk,
            "from": message.sender,
            "to": message.recipient,
            "body": message.body,
            "broadcast": message.broadcast,
            "sent_at": timestamp(message.sent_at),
            "attachments": files.get(message.pk, []),
        }
        for message in messages
    ]
