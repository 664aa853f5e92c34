"""Runs. They are served from here because only this app knows which team a run belongs to."""

import sys
from collections.abc import Iterator

from asgiref.sync import sync_to_async
from django.db.models import Q, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from ninja import Router
from typing_extensions import TypedDict

from employees.models import Run
from employees.runs.queries import events_of, raw_log
from jaw_web.access.caller import Caller
from jaw_web.api import Id, Request, Seconds, json_response
from jaw_web.errors import NotFound
from jaw_web.live.waiting import wait_until
from jaw_web.streaming import one_at_a_time
from tasks_app.actions import tasks
from tasks_app.models import Team
from tasks_app.serializers.runs import EventJson, RunJson, event_json, run_json, runs_json
from tasks_app.state.attempts import hidden_from
from tasks_app.state.team_queries import get_member, get_team, visible_teams

router = Router(tags=["Runs"])

EVENTS_AT_A_TIME = 1000


class Transcript(TypedDict):
    events: list[EventJson]
    ended: bool


@router.get("/runs", response=list[RunJson])
def list_runs(request: Request, team: str | None = None) -> HttpResponse:
    runs = _visible_runs(request.auth)
    if team is not None:
        runs &= _runs_of([get_team(request.auth, team)])
    return json_response(runs_json(runs.order_by("id")))


@router.get("/runs/{id}")
def show_run(request: Request, id: Id) -> dict[str, object]:
    """The run, with its final message as `answer` for the owner and for the run itself."""
    run = _get_run(request.auth, id)
    return {**run_json(run), **({"answer": run.answer} if request.auth.run_id in (None, id) else {})}


@router.post("/runs/{id}/stop", response=RunJson)
async def stop_run(request: Request, id: Id) -> RunJson:
    """Answers once the run has ended, or after ten seconds."""
    run = await sync_to_async(_get_run)(request.auth, id)
    await sync_to_async(tasks.stop_run)(request.auth, run)
    await wait_until(f"run.{id}", Run.objects.filter(pk=id).exclude(status="running").first, 10)
    return await sync_to_async(run_json)(run)


@router.get("/runs/{id}/events", response=Transcript)
async def read_transcript(request: Request, id: Id, after: Id = 0, wait: Seconds = 0) -> HttpResponse:
    """The events after number `after`, waiting up to `wait` seconds for one. `ended` says that none follow."""

    def news() -> Transcript | None:
        run = _get_readable_run(request.auth, id)
        events = [event_json(each) for each in events_of(run, after=after, limit=EVENTS_AT_A_TIME)]
        ended = not run.is_running and (events[-1]["number"] if events else after) >= run.event_count
        return {"events": events, "ended": ended} if events or ended else None

    return json_response(await wait_until(f"run.{id}", news, wait) or {"events": [], "ended": False})


@router.get("/runs/{id}/log")
def download_log(request: Request, id: Id, offset: Id | None = None) -> StreamingHttpResponse:
    """What the program has printed so far, byte for byte: its standard output, then its standard error.

    To follow a run, ask again with the bytes received so far as `offset`. Standard error then waits for the end.
    """
    run = _get_readable_run(request.auth, id)
    chunks = _between(raw_log(run), offset or 0, run.offset if run.is_running and offset is not None else sys.maxsize)
    return StreamingHttpResponse(one_at_a_time(chunks), content_type="text/plain; charset=utf-8")


@router.get("/teams/{team}/members/{name}/next-run", response=RunJson | None)
async def next_run(request: Request, team: str, name: str, after: Id = 0, wait: Seconds = 0) -> RunJson | None:
    """The member's first run after run `after` (without it, the latest), or null if none starts in `wait` seconds."""
    found = await sync_to_async(get_team)(request.auth, team)

    def started() -> RunJson | None:
        member = get_member(get_team(request.auth, team), name)
        runs = _visible_runs(request.auth).filter(turn__member=member, pk__gt=after).order_by("id" if after else "-id")
        return next(iter(runs_json(runs[:1])), None)

    return await wait_until(found.topic, started, wait)


def _runs_of(teams: list[Team]) -> QuerySet[Run]:
    return Run.objects.filter(Q(turn__team__in=teams) | Q(setup_turn__team__in=teams))


def _visible_runs(caller: Caller) -> QuerySet[Run]:
    if caller.is_owner:
        return Run.objects.all()
    hidden = hidden_from(caller)
    return _runs_of(list(visible_teams(caller))).exclude(turn__task__in=hidden).exclude(setup_turn__task__in=hidden)


def _get_run(caller: Caller, run_id: int) -> Run:
    run = _visible_runs(caller).filter(pk=run_id).first()
    if run is None:
        raise NotFound(f"There is no run {run_id}. `jaw run list` shows the runs.")
    return run


def _get_readable_run(caller: Caller, run_id: int) -> Run:
    # A transcript may show secrets that only its run was given, and a verifier must not see the author's reasoning.
    run = _get_run(caller, run_id)
    if caller.run_id != run_id:
        caller.require_owner("read another run's transcript")
    return run


def _between(chunks: Iterator[bytes], start: int, end: int) -> Iterator[bytes]:
    position = 0
    for chunk in chunks:
        if wanted := chunk[max(0, start - position) : max(0, end - position)]:
            yield wanted
        position += len(chunk)
