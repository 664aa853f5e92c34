"""Messages and notes on their way to a run."""

from collections.abc import Collection

from django.db.models import F, QuerySet
from django.utils import timezone

from jaw_web import limits, prepared
from jaw_web.access.caller import PANEL
from jaw_web.live.publish import publish
from jaw_web.phrase import Phrase
from tasks_app.models import OWNER_INBOX, Member, Message, Note, Team, Turn
from tasks_app.state.alerts import queue_alert
from tasks_app.state.events import needs_changed, wake_scheduler


def unread(team: Team, member: Member | None) -> QuerySet[Message]:
    return Message.objects.filter(team=team, member=member, delivered_at=None)


def untold(task_id: int | None) -> QuerySet[Note]:
    return Note.objects.filter(task=task_id, told=False) if task_id else Note.objects.none()


def hand_over(turn: Turn, messages: list[Message], notes: list[Note]) -> None:
    if notes:
        Note.objects.filter(pk__in=[note.pk for note in notes]).update(told=True, turn=turn, heard_at=timezone.now())
    if messages:
        unread(turn.team, turn.member).filter(pk__lte=messages[-1].pk).update(delivered_at=timezone.now(), turn=turn)
        inbox_changed(turn.team, for_owner=False)


def close_deliveries(turn: Turn, *, heard: bool) -> None:
    """What a run was given is consumed when it ends. If it was cut short, the next run gets it again."""
    if not heard:
        turn.notes.update(told=False, turn=None, heard_at=None)
    if was_given_messages(turn):
        turn.messages.update(**{"consumed_at": timezone.now()} if heard else {"delivered_at": None, "turn": None})
        inbox_changed(turn.team, for_owner=False)


def was_given_messages(turn: Turn) -> bool:
    return prepared.exists(lambda turn: Message.objects.filter(turn=turn), turn)


def post(team: Team, sender: str, member: Member | None, body: str, *, from_agent: bool = False) -> None:
    """A message that the panel writes, or carries for a member. Without `member` it is for the owner."""
    recipient = member.name if member else OWNER_INBOX
    Message.objects.create(
        team=team, sender=sender, member=member, recipient=recipient, body=body, from_agent=from_agent
    )
    inbox_changed(team, for_owner=member is None)


def is_waking_mail(team: Team, from_agent: Collection[bool]) -> bool:
    """Whether messages from these senders start a run. The owner's always do, and agents' do until the cap."""
    return False in from_agent or (bool(from_agent) and team.wakes <= limits.WAKES_IN_A_ROW)


def count_waking_mail(team: Team, from_agent: Collection[bool]) -> bool:
    """`is_waking_mail`, for a caller that then starts the run. One that only agents caused counts towards the cap."""
    return is_waking_mail(team, from_agent) and (False in from_agent or count_wake(team))


def count_wake(team: Team) -> bool:
    """Count one more run that agents caused each other. False at the cap, of which the owner is told once."""
    teams = Team.objects.filter(pk=team.pk)
    if not teams.filter(wakes__lte=limits.WAKES_IN_A_ROW).update(wakes=F("wakes") + 1):
        return False
    team.wakes = teams.values_list("wakes", flat=True).get()
    if team.wakes <= limits.WAKES_IN_A_ROW:
        return True
    notice = Phrase(
        "The members have woken each other %(count)s times in a row without finishing a task, "
        "so their messages now wait. Send any message, or resume the team, to let them go on.",
        count=limits.WAKES_IN_A_ROW,
    )
    post(team, PANEL.name, None, notice)
    queue_alert(Phrase("%(team)s: the members keep waking each other", team=team), notice)
    return False


def message_text(message: Message) -> str:
    return (
        f"{'Broadcast' if message.broadcast else 'Message'} from {message.sender}:\n{message.body}{_attached(message)}"
    )


def note_text(note: Note) -> str:
    place = f" at {note.path}:{note.line}" if note.line else f" on {note.path}" if note.path else ""
    return f"{note.kind.capitalize()} from {note.by}{place}:\n{note.text}{_attached(note)}"


def _attached(said: Message | Note) -> str:
    names = ", ".join(each.name_in_folder for each in said.attachments.all())
    return names and f"\nAttached, in $JAW_ATTACHMENTS: {names}"


def inbox_changed(team: Team, *, for_owner: bool) -> None:
    publish(team.topic, {"kind": "inbox"})
    if for_owner:
        needs_changed()
    else:
        wake_scheduler(team.pk)
