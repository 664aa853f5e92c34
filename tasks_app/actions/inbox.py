"""Sending and reading messages."""

from collections.abc import Iterable, Sequence

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid
from jaw_web.names import clean_text, name_key
from jaw_web.phrase import Phrase
from tasks_app.actions.attachments import readable_attachments
from tasks_app.models import JUDGING, OWNER_INBOX, Attachment, Member, Message, Note, Team, Turn
from tasks_app.state import permissions
from tasks_app.state.alerts import queue_alert
from tasks_app.state.attempts import rivals_of
from tasks_app.state.events import card_changed
from tasks_app.state.messages import hand_over, inbox_changed, message_text, note_text, unread
from tasks_app.state.steering import notes_for_a_tool
from tasks_app.state.task_files import attach_to_message
from tasks_app.state.team_queries import get_member, members_of, turn_of
from tasks_app.workspaces.run_files import bring_attachments


@writing()
def send(caller: Caller, team: Team, to: str, body: str, attachments: Sequence[int] = ()) -> Message:
    turn = permissions.acting_turn(caller, team)
    member = None if name_key(to) == OWNER_INBOX else get_member(team, to)
    if turn and member and member.pk == turn.member_id:
        raise Invalid(_("That is your own inbox. Name another member, or `user` for the owner."))
    if turn and turn.member and member and member.pk in rivals_of(turn.member):
        raise Forbidden(_("You and %(name)s work apart until the owner's task is settled.") % {"name": member})
    return _send(caller, team, [member], body, attachments, is_broadcast=False)[0]


@writing()
def broadcast(caller: Caller, team: Team, body: str, attachments: Sequence[int] = ()) -> list[Message]:
    turn = permissions.acting_turn(caller, team)
    left_out = {turn.member_id, *rivals_of(turn.member)} if turn and turn.member else set()
    others = [member for member in members_of(team) if member.pk not in left_out]
    return _send(caller, team, others, body, attachments, is_broadcast=True)


def peek(caller: Caller, team: Team, agent: str | None = None) -> list[Message]:
    return list(unread(team, _inbox_of(caller, team, agent)))


def receive(caller: Caller, team: Team, agent: str | None = None) -> list[Message]:
    messages = _take_unread(caller, team, agent)
    if turn := turn_of(caller):
        _bring_files(turn, messages, [])
    return messages


def _bring_files(turn: Turn, messages: list[Message], notes: list[Note]) -> None:
    if turn.member and Attachment.objects.filter(Q(message__in=messages) | Q(note__in=notes)).exists():
        bring_attachments(turn.member, turn)


@writing()
def _take_unread(caller: Caller, team: Team, agent: str | None) -> list[Message]:
    member, now = _inbox_of(caller, team, agent), timezone.now()
    messages = list(unread(team, member))
    if turn := turn_of(caller):  # consumed when its run ends, so that a kill loses none
        hand_over(turn, messages, [])
    elif messages:
        unread(team, member).update(delivered_at=now, consumed_at=now)
        inbox_changed(team, for_owner=member is None)
    for message in messages:
        message.delivered_at = message.consumed_at = now
    return messages


@writing()
def mark_read(caller: Caller, team: Team, ids: Sequence[int]) -> None:
    caller.require_owner(_("read the owner's messages"))
    now = timezone.now()
    unread(team, None).filter(pk__in=ids).update(delivered_at=now, consumed_at=now)
    inbox_changed(team, for_owner=True)


def take_news(caller: Caller) -> str:
    """What has come for a run since its prompt, to ride along on a tool's reply."""
    turn = turn_of(caller)
    if turn is None or turn.purpose in JUDGING:
        return ""
    if not unread(turn.team, turn.member).exists() and not notes_for_a_tool(turn).exists():
        return ""
    with writing():
        messages, notes = list(unread(turn.team, turn.member)), list(notes_for_a_tool(turn))
        hand_over(turn, messages, notes)
        if notes and turn.task:
            card_changed(turn.task)
    _bring_files(turn, messages, notes)
    return "\n\n".join([*map(note_text, notes), *map(message_text, messages)])


def _send(
    caller: Caller,
    team: Team,
    members: Iterable[Member | None],
    body: str,
    attachments: Sequence[int],
    *,
    is_broadcast: bool,
) -> list[Message]:
    body = clean_text(body, what=_("message"), limit=limits.MESSAGE_BYTES, required=True)
    messages = Message.objects.bulk_create(
        Message(
            team=team,
            sender=caller.name,
            member=member,
            recipient=member.name if member else OWNER_INBOX,
            body=body,
            broadcast=is_broadcast,
            from_agent=not caller.is_owner,
        )
        for member in members
    )
    files = readable_attachments(caller, attachments)
    for message in messages:
        attach_to_message(message, files)
    for_owner = any(message.member is None for message in messages)
    if caller.is_owner and team.wakes:
        Team.objects.filter(pk=team.pk).update(wakes=0)
    if for_owner and not caller.is_owner:
        queue_alert(Phrase("%(team)s: a message from %(name)s", team=team, name=caller.name), body[:1000])
    inbox_changed(team, for_owner=for_owner)
    return messages


def _inbox_of(caller: Caller, team: Team, agent: str | None) -> Member | None:
    if caller.is_owner and (not agent or name_key(agent) == OWNER_INBOX):
        return None
    return permissions.acting_member(caller, team, agent)
