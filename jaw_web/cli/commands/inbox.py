"""`jaw team inbox`."""

from jaw_web.cli.attaching import ATTACH, upload_attachments
from jaw_web.cli.call import Call
from jaw_web.cli.command import TEAM, arg, command, text
from jaw_web.cli.output import paragraphs, section
from jaw_web.cli.rosters import clock

BODY = arg("body", "TEXT", "the message", type=text)
WHOSE = arg("--agent", "NAME", "whose inbox (default: the caller's; the owner's is `user`)")


@command(
    "team inbox send",
    "Send a message. It wakes an idle member.",
    TEAM,
    arg("to", "TO", "a member, or `user`"),
    BODY,
    ATTACH,
)
def send(call: Call) -> None:
    upload_attachments(call)
    call.relay("POST", "/teams/{team}/inbox/send", lambda message: _sent([message]))


@command("team inbox broadcast", "Send a message to every member. It wakes nobody.", TEAM, BODY, ATTACH)
def broadcast(call: Call) -> None:
    upload_attachments(call)
    call.relay("POST", "/teams/{team}/inbox/broadcast", _sent)


@command("team inbox receive", "Print the unread messages, and consume them.", TEAM, WHOSE)
def receive(call: Call) -> None:
    call.relay("POST", "/teams/{team}/inbox/receive", _messages)


@command("team inbox peek", "Print the unread messages, and leave them unread.", TEAM, WHOSE)
def peek(call: Call) -> None:
    call.relay("GET", "/teams/{team}/inbox", _messages)


def _sent(messages: list[dict]) -> str:
    return f"Sent to {', '.join(each['to'] for each in messages) or 'nobody: the team has no other member'}."


def _messages(messages: list[dict]) -> str:
    shown = (section(f"From {each['from']}, {clock(each['sent_at'])}", _body(each)) for each in messages)
    return paragraphs(*shown) or "No unread messages."


def _body(message: dict) -> str:
    return "\n".join([message["body"], *(f"Attached: {each['name']}" for each in message["attachments"])])
