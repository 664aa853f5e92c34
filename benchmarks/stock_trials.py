"""Our way and the stock way by turns, in one process with Django loaded. Times are CPU time, unless they are delays."""

import asyncio
import json
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import count
from typing import Any

from asgiref.sync import ThreadSensitiveContext
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.core.management import call_command
from django.db import connection
from django.db.models import QuerySet
from django.test import Client
from kombu import Connection

from benchmarks.figures import Figure
from benchmarks.rig import mixed_board
from employees.models import Run, RunEvent
from employees.runs.event_store import EVENT_COLUMNS
from jaw_web import asgi
from jaw_web.access import users
from jaw_web.access.caller import PANEL
from jaw_web.bulk import insert_rows, update_all, update_where
from jaw_web.db import writing
from jaw_web.server import schema
from tasks_app.actions.task_import import import_tasks
from tasks_app.models import Task, Team

Work = Callable[[], object]
POLLING_SECONDS = 0.003  # the longest that keeps a message's mean delay under 2 ms
RUNS = 100
API_PATH = "/api/employees"
EVENTS_A_ROUND = 160  # what 100 agents print during the follower's longest rest


def prepare() -> None:
    """In a process of its own, so that `compare` starts with no migration imported, as a panel does."""
    schema.prepare()


def compare() -> None:
    for trial in (_start, _broker, _requests, _rows, _restore):
        for figure in trial():
            print(json.dumps(asdict(figure)))


def _cpu(work: Work) -> float:
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began)


def _compared(name: str, ours: Work, stock: Work, rounds: int) -> Figure:
    own, stocks = zip(*((_cpu(ours), _cpu(stock)) for _ in range(rounds)), strict=True)
    return Figure(name, statistics.median(own), stock=statistics.median(stocks))


def _start() -> Iterator[Figure]:
    connection.ensure_connection()
    yield _compared("See that no migration is due", schema.migrate, partial(call_command, "migrate", "--check"), 1)


def _requests() -> Iterator[Figure]:
    client = Client()
    client.force_login(users.owner())
    session = f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"
    token = (settings.JAW_HOME / "boss-token").read_text().strip()
    headers = [(b"host", b"localhost"), (b"cookie", session.encode()), (b"authorization", f"Bearer {token}".encode())]

    async def get(handler: Any, path: str, shared_threads: bool) -> None:
        async def application(*arguments: Any) -> None:
            async with ThreadSensitiveContext(executor=asgi._threads if shared_threads else None):
                await handler(*arguments)

        call = ApplicationCommunicator(application, {"type": "http", "method": "GET", "path": path, "headers": headers})
        await call.send_input({"type": "http.request"})
        assert (await call.receive_output(60))["status"] == 200
        await call.wait(60)

    with asyncio.Runner() as loop:

        def getting(handler: Any, path: str, shared_threads: bool = True) -> Work:
            return lambda: loop.run(get(handler, path, shared_threads))

        page, api, stock = asgi.PageHandler(), asgi.TokenHandler(), ASGIHandler()
        call = getting(api, API_PATH)
        yield _compared("An API call: threads", call, getting(api, API_PATH, shared_threads=False), 200)
        yield _compared("An API call: middleware", call, getting(stock, API_PATH), 200)
        yield _compared("A small page: middleware", getting(page, "/healthz"), getting(stock, "/healthz"), 200)


def _broker() -> Iterator[Figure]:
    ours = _listen(Connection(transport="jaw_web.broker:Transport"))
    default = _listen(Connection("memory://"))
    quick = _listen(Connection("memory://", transport_options={"polling_interval": POLLING_SECONDS}))
    yield Figure("A Celery message's delay", ours[0], stock=default[0])
    yield Figure(
        f"The idle broker's CPU, if it polls every {1000 * POLLING_SECONDS:g} ms", ours[1], "%", stock=quick[1]
    )


def _listen(broker: Connection) -> tuple[float, float]:
    """The median delay of a message in milliseconds, and the share of a core that waiting takes."""
    with broker, broker.SimpleQueue("trial", no_ack=True) as queue:
        delays = []
        for pause in (0.1, 0.3, 0.5, 0.7, 0.9):
            threading.Timer(pause, lambda: queue.put(time.time())).start()
            sent = queue.get(timeout=5).payload
            delays.append(1000 * (time.time() - sent))

        def wait_in_vain() -> None:
            with suppress(TimeoutError):
                broker.drain_events(timeout=2)

        return statistics.median(delays), 100 * _cpu(wait_in_vain) / 2000


def _rows() -> Iterator[Figure]:
    with writing():
        team = Team.objects.create(name="trial")
        tasks = import_tasks(PANEL, team, json.dumps(mixed_board(1000)).encode()).tasks
        runs = [Run.objects.create(keeper_pid=0, keeper_started=0) for _ in range(RUNS)]
        numbers = count()

        def events() -> list[tuple[Any, ...]]:
            return [(runs[0].pk, next(numbers), "text", "Hi", "", "", "", False, False) for _ in range(EVENTS_A_ROUND)]

        def advance(update: Callable[[dict[str, Any], dict[str, Any]], int]) -> None:
            for run in runs:
                as_read = {"id": run.pk, "offset": 0, "input_tokens": 0, "status": run.status}
                assert update(as_read, {"offset": 0, "event_count": 1, "progress": {"finished": False}})

        yield _compared(
            f"Store a round of {EVENTS_A_ROUND} events",
            lambda: insert_rows(RunEvent, EVENT_COLUMNS, events()),
            lambda: RunEvent.objects.bulk_create(
                RunEvent(**dict(zip(EVENT_COLUMNS, row, strict=True))) for row in events()
            ),
            30,
        )
        yield _compared(
            f"Store how far {RUNS} runs were read",
            lambda: advance(partial(update_where, Run)),
            lambda: advance(lambda equal, values: Run.objects.filter(**equal).update(**values)),
            30,
        )
        names = ("status", "reason", "detail")
        yield _compared(
            "Block 1,000 imported tasks",
            partial(update_all, tasks, names),
            partial(QuerySet[Task](Task).bulk_update, tasks, names),
            3,
        )


def _restore() -> Iterator[Figure]:
    """The stock way alone, and within SQLite: ours needs PostgreSQL."""
    dump = str(settings.JAW_HOME / "tasks.json")

    def dump_and_load() -> None:
        call_command("dumpdata", "tasks_app.Task", output=dump, verbosity=0)
        with writing():
            call_command("loaddata", dump, verbosity=0)

    yield Figure("Copy 1,000 tasks by `dumpdata` and `loaddata`", _cpu(dump_and_load))
