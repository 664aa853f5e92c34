"""Sending and reading messages."""

from collections.abc import Iterable, Sequence

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from jaw_web import limits
from jaw_web.access.caller import PANEL, Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid
from jaw_web.live.publish import publish
from jaw_web.names import clean_text, name_key
from tasks_app.board.announcing import needs_changed, wake_scheduler
from tasks_app.board.models import Note
from tasks_app.inbox.alerts import queue_alert
from tasks_app.inbox.models import OWNER_INBOX, Message
from tasks_app.scheduling.models import JUDGING, Turn
from tasks_app.teams import rights
from tasks_app.teams.models import Member, Team
from tasks_app.teams.queries import get_member, members_of, turn_of


@writing()
def send(caller: Caller, team: Team, to: str, body: str) -> Message:
    turn = rights.acting_turn(caller, team)
    member = None if name_key(to) == OWNER_INBOX else get_member(team, to)
    if turn and member and member.pk == turn.member_id:
        raise Invalid(_("That is your own inbox. Name another member, or `user` for the owner."))
    return _send(caller, team, [member], body, is_broadcast=False)[0]


@writing()
def broadcast(caller: Caller, team: Team, body: str) -> list[Message]:
    turn = rights.acting_turn(caller, team)
    others = [member for member in members_of(team) if not turn or member.pk != turn.member_id]
    return _send(caller, team, others, body, is_broadcast=True)


def peek(caller: Caller, team: Team, agent: str | None = None) -> list[Message]:
    return list(unread(team, _inbox_of(caller, team, agent)))


@writing()
def receive(caller: Caller, team: Team, agent: str | None = None) -> list[Message]:
    member, now = _inbox_of(caller, team, agent), timezone.now()
    messages = list(unread(team, member))
    if turn := turn_of(caller):  # consumed when its run ends, so that a kill loses none
        hand_over(turn, messages, [])
    elif messages:
        unread(team, member).update(delivered_at=now, consumed_at=now)
        _changed(team, for_owner=member is None)
    for message in messages:
        message.delivered_at = message.consumed_at = now
    return messages


@writing()
def mark_read(caller: Caller, team: Team, ids: Sequence[int]) -> None:
    caller.require_owner(_("read the owner's messages"))
    now = timezone.now()
    unread(team, None).filter(pk__in=ids).update(delivered_at=now, consumed_at=now)
    _changed(team, for_owner=True)


def take_news(caller: Caller) -> str:
    """What has come for a run since its prompt, to ride along on a tool's reply."""
    turn = turn_of(caller)
    if turn is None or turn.purpose in JUDGING:
        return ""
    if not unread(turn.team, turn.member).exists() and not untold(turn).exists():
        return ""
    with writing():
        messages, notes = list(unread(turn.team, turn.member)), list(untold(turn))
        hand_over(turn, messages, notes)
    return "\n\n".join([*map(note_text, notes), *map(message_text, messages)])


def unread(team: Team, member: Member | None) -> QuerySet[Message]:
    return Message.objects.filter(team=team, member=member, delivered_at=None)


def untold(turn: Turn) -> QuerySet[Note]:
    return Note.objects.filter(task=turn.task_id, told=False) if turn.task_id else Note.objects.none()


def hand_over(turn: Turn, messages: list[Message], notes: list[Note]) -> None:
    if notes:
        Note.objects.filter(pk__in=[note.pk for note in notes]).update(told=True, turn=turn)
    if messages:
        unread(turn.team, turn.member).filter(pk__lte=messages[-1].pk).update(delivered_at=timezone.now(), turn=turn)
        _changed(turn.team, for_owner=False)


def close_deliveries(turn: Turn, *, heard: bool) -> None:
    """What a run was given is consumed when it ends. If it was cut short, the next run gets it again."""
    if heard:
        changed = turn.messages.update(consumed_at=timezone.now())
    else:
        changed = turn.messages.update(delivered_at=None, turn=None)
        turn.notes.update(told=False, turn=None)
    if changed:
        _changed(turn.team, for_owner=False)


def post(team: Team, sender: str, member: Member | None, body: str, *, from_agent: bool = False) -> None:
    """A message that the panel writes, or carries for a member. Without `member` it is for the owner."""
    recipient = member.name if member else OWNER_INBOX
    Message.objects.create(
        team=team, sender=sender, member=member, recipient=recipient, body=body, from_agent=from_agent
    )
    _changed(team, for_owner=member is None)


def count_wake(team: Team) -> bool:
    """Count one more run that agents caused each other. False at the cap, of which the owner is told once."""
    teams = Team.objects.filter(pk=team.pk)
    if not teams.filter(wakes__lte=limits.WAKES_IN_A_ROW).update(wakes=F("wakes") + 1):
        return False
    team.wakes = teams.values_list("wakes", flat=True).get()
    if team.wakes <= limits.WAKES_IN_A_ROW:
        return True
    notice = gettext_noop(
        "The members have woken each other %(count)s times in a row without finishing a task, "
        "so their messages now wait. Send any message, or resume the team, to let them go on."
    )
    post(team, PANEL.name, None, notice % {"count": limits.WAKES_IN_A_ROW})
    queue_alert(f"{team.name}: the members keep waking each other", notice)
    return False


def message_text(message: Message) -> str:
    return f"{'Broadcast' if message.broadcast else 'Message'} from {message.sender}:\n{message.body}"


def note_text(note: Note) -> str:
    place = f" at {note.path}:{note.line}" if note.line else f" on {note.path}" if note.path else ""
    return f"{note.kind.capitalize()} from {note.by}{place}:\n{note.text}"


def _send(
    caller: Caller, team: Team, members: Iterable[Member | None], body: str, *, is_broadcast: bool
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
    for_owner = any(message.member is None for message in messages)
    if caller.is_owner and team.wakes:
        Team.objects.filter(pk=team.pk).update(wakes=0)
    if for_owner and not caller.is_owner:
        queue_alert(f"{team.name}: a message from {caller.name}", body[:1000])
    _changed(team, for_owner=for_owner)
    return messages


def _inbox_of(caller: Caller, team: Team, agent: str | None) -> Member | None:
    if caller.is_owner and (not agent or name_key(agent) == OWNER_INBOX):
        return None
    return rights.named_or_own_seat(caller, team, agent)


def _changed(team: Team, *, for_owner: bool) -> None:
    publish(team.topic, {"kind": "inbox"})
    if for_owner:
        needs_changed()
    else:
        wake_scheduler(team.pk)
