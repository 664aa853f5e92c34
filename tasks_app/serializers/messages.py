from typing_extensions import TypedDict

from jaw_web.api import timestamp
from tasks_app.models import Message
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


def message_json(message: Message) -> MessageJson:
    return {
        "id": message.pk,
        "from": message.sender,
        "to": message.recipient,
        "body": message.body,
        "broadcast": message.broadcast,
        "sent_at": timestamp(message.sent_at),
        "attachments": [attachment_json(each) for each in message.attachments.all()],
    }
