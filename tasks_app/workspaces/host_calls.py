"""Running a function where a member's worktree is. In a cluster, that is never the process that took the request."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.apps import apps
from django.conf import settings
from django.db import DatabaseError
from django.db.models import Model
from django.utils.module_loading import import_string

from employees.models import Host
from jaw_web.celery import app, nudge
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.models import HostCall, Member
from tasks_app.state.events import TASKS

LONGEST_CALL_SECONDS = 300
NUDGE_EVERY_SECONDS = 2.0

Rest = ParamSpec("Rest")
Result = TypeVar("Result")


def on_its_host(function: Callable[Concatenate[Member, Rest], Result]) -> Callable[Concatenate[Member, Rest], Result]:
    """For a function of a member and other rows, which returns what JSON can hold. It must be safe to repeat."""

    @wraps(function)
    def relayed(member: Member, /, *rows: Rest.args, **options: Rest.kwargs) -> Result:
        if not is_elsewhere(member):
            return function(member, *rows, **options)
        result: Result = _call(member, f"{function.__module__}.{function.__name__}", rows)
        return result

    return relayed


def is_elsewhere(member: Member) -> bool:
    if not (settings.JAW_CLUSTER and member.host):
        return False
    return member.host != settings.JAW_HOST_NAME or not app.current_worker_task


def answer(call_id: int) -> None:
    calls = HostCall.objects.filter(pk=call_id, host=settings.JAW_HOST_NAME, outcome__isnull=True)
    if (call := calls.first()) is None:
        return
    outcome: dict[str, Any] = {"refusal": f"The worker {call.host} failed at that. Its log says why."}
    try:
        rows = [apps.get_model(label).objects.get(pk=pk) for label, pk in call.rows]
        outcome = {"result": import_string(call.function).__wrapped__(*rows)}
    except Refused as refusal:
        outcome = {"refusal": str(refusal)}
    finally:
        with writing():
            calls.update(outcome=outcome)


def _call(member: Member, function: str, rows: tuple[object, ...]) -> Any:
    named = [(row._meta.label, row.pk) for row in (member, *rows) if isinstance(row, Model)]
    with writing():
        call = HostCall.objects.create(host=member.host, function=function, rows=named)
    try:
        outcome = _outcome(call, member)
    finally:
        with suppress(DatabaseError), writing():
            call.delete()
    if "refusal" in outcome:
        raise Refused(outcome["refusal"])
    return outcome["result"]


def _outcome(call: HostCall, member: Member) -> dict[str, Any]:
    deadline, next_nudge = time.monotonic() + LONGEST_CALL_SECONDS, 0.0
    while (now := time.monotonic()) < deadline:
        if now >= next_nudge:
            if not Host.objects.filter(name=call.host, lost_at=None).exists():
                break
            nudge(f"{TASKS}.answer_call", call.pk, host=call.host)
            next_nudge = now + NUDGE_EVERY_SECONDS
        time.sleep(0.03)
        outcome: dict[str, Any] | None = HostCall.objects.values_list("outcome", flat=True).get(pk=call.pk)
        if outcome:
            return outcome
    raise Refused(
        Phrase(
            "The worktree of %(name)s is on the worker %(host)s, which does not answer. Start it, and try again.",
            name=member,
            host=call.host,
        )
    )
