"""The inbox as the owner reads it: one thread for each member, and one of everything."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Count, Q, QuerySet

from tasks_app.models import Member, Message, Team
from tasks_app.state.team_queries import members_of

PAGE_MESSAGES = 60


@dataclass(frozen=True)
class Thread:
    member: Member
    unread: int  # from the member to the owner
    queued: int  # for the member


def threads_of(team: Team) -> list[Thread]:
    waiting = team.messages.filter(delivered_at=None).order_by()
    unread = dict(waiting.filter(member=None).values_list("sender").annotate(Count("pk")))
    queued = dict(waiting.values_list("member").annotate(Count("pk")))
    return [Thread(member, unread.get(member.name, 0), queued.get(member.pk, 0)) for member in members_of(team)]


def messages_with(team: Team, member: Member | None) -> QuerySet[Message]:
    return team.messages.filter(Q(member=member) | Q(sender=member.name)) if member else team.messages.all()


@dataclass(frozen=True)
class Post:
    """A message, or all the copies of one broadcast."""

    message: Message
    states: list[tuple[str, int]]

    @property
    def is_unread(self) -> bool:
        return self.message.member_id is None and self.message.delivered_at is None


def posts_of(messages: QuerySet[Message], before: int = 0) -> tuple[list[Post], int | None]:
    """The latest, oldest first, and the id before which there are more."""
    messages = messages.prefetch_related("attachments")
    latest = list((messages.filter(pk__lt=before) if before else messages).order_by("-pk")[: PAGE_MESSAGES + 1])
    shown = latest[:PAGE_MESSAGES][::-1]
    groups = [copies for _key, alike in groupby(shown, _identity) for copies in _each_sending(alike)]
    posts = [Post(copies[0], list(Counter(copy.state for copy in copies).items())) for copies in groups]
    return posts, shown[0].pk if len(latest) > PAGE_MESSAGES else None


def _each_sending(alike: Iterable[Message]) -> list[list[Message]]:
    """A member gets one copy of a broadcast, so its second shows that the same words were sent again."""
    sendings: list[dict[int | None, Message]] = [{}]
    for message in alike:
        if message.member_id in sendings[-1]:
            sendings.append({})
        sendings[-1][message.member_id] = message
    return [[*copies.values()] for copies in sendings]


def _identity(message: Message) -> object:
    return (message.sender, message.body) if message.broadcast and message.member_id else message.pk
