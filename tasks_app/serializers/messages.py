from typing_extensions import TypedDict

from jaw_web.api import timestamp
from tasks_app.models import Message

MessageJson = TypedDict(
    "MessageJson", {"id": int, "from": str, "to": str, "body": str, "broadcast": bool, "sent_at": str | None}
)


def message_json(message: Message) -> MessageJson:
    return {
        "id": message.pk,
        "from": message.sender,
        "to": message.recipient,
        "body": message.body,
        "broadcast": message.broadcast,
        "sent_at": timestamp(message.sent_at),
    }
