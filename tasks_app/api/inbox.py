from ninja import Router

from jaw_web.api import Body, Id, Request
from tasks_app.actions import inbox as inbox_actions
from tasks_app.serializers.messages import MessageJson, messages_json
from tasks_app.state.team_queries import get_team

router = Router(tags=["Inbox"])


class Broadcast(Body):
    body: str
    attachments: list[Id] | None = None


class DirectMessage(Broadcast):
    to: str


class Inbox(Body):
    agent: str | None = None


@router.post("/teams/{team}/inbox/send", response=MessageJson)
def send(request: Request, team: str, message: DirectMessage) -> MessageJson:
    """`to` is a member, or `user` for the owner."""
    found = get_team(request.auth, team)
    sent = inbox_actions.send(request.auth, found, message.to, message.body, message.attachments or ())
    return messages_json([sent])[0]


@router.post("/teams/{team}/inbox/broadcast", response=list[MessageJson])
def broadcast(request: Request, team: str, message: Broadcast) -> list[MessageJson]:
    sent = inbox_actions.broadcast(request.auth, get_team(request.auth, team), message.body, message.attachments or ())
    return messages_json(sent)


@router.post("/teams/{team}/inbox/receive", response=list[MessageJson])
def receive(request: Request, team: str, inbox: Inbox) -> list[MessageJson]:
    """Consumes the unread messages of `agent`, by default the caller's."""
    return messages_json(inbox_actions.receive(request.auth, get_team(request.auth, team), inbox.agent))


@router.get("/teams/{team}/inbox", response=list[MessageJson])
def peek(request: Request, team: str, agent: str | None = None) -> list[MessageJson]:
    return messages_json(inbox_actions.peek(request.auth, get_team(request.auth, team), agent))
