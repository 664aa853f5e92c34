import hashlib
from collections.abc import Iterator
from contextlib import suppress

from django.conf import settings
from django.utils import timezone

from employees.models import Account, Run, RunEvent, RunStatus
from jaw_web import limits, prepared
from jaw_web.access.caller import Caller


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def caller_for_token(token: str) -> Caller | None:
    """A run's token dies with it, and as soon as it is told to stop."""
    found = prepared.first(
        lambda digest: Run.objects.filter(
            token_hash=digest, status=RunStatus.RUNNING, stop_requested=False
        ).values_list("agent", "pk"),
        token_hash(token),
    )
    return Caller(*found) if found else None


def events_of(run: Run, *, after: int = 0, before: int | None = None, limit: int = 200) -> list[RunEvent]:
    """The first events after `after` or, with `before`, the last ones before that. Oldest first."""
    events = RunEvent.objects.filter(run=run, number__gt=after)
    if before is None:
        return list(events.order_by("number")[:limit])
    return list(events.filter(number__lt=before).order_by("-number")[:limit])[::-1]


def raw_log(run: Run) -> Iterator[bytes]:
    """What the program printed: its standard output, then its standard error."""
    if settings.JAW_CLUSTER:
        for chunk_id in list(run.log_chunks.order_by("id").values_list("id", flat=True)):
            yield from map(bytes, run.log_chunks.filter(pk=chunk_id).values_list("data", flat=True))
        return
    for path in (run.spool.stdout, run.spool.stderr):
        with suppress(FileNotFoundError), path.open("rb") as stream:
            while chunk := stream.read(limits.MB):
                yield chunk


def parked_accounts() -> list[Account]:
    accounts, now = prepared.rows(lambda: Account.objects.all()), timezone.now()  # a few for each host
    return [account for account in accounts if account.parked_until > now]
