"""The Celery worker: a thread of `jaw serve`, or in a cluster the whole of `jaw worker`."""

import json
import logging
import threading
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from jaw_web import disk, environment
from jaw_web.celery import SHARED_QUEUE, app, host_queue
from jaw_web.errors import Refused
from jaw_web.server import process, schema

HOOKS = "tasks_app.actions.startup"

logger = logging.getLogger(__name__)


def start() -> None:
    """Return once the worker takes messages and the reconciler is running."""
    queues = [SHARED_QUEUE, host_queue(settings.JAW_HOST_NAME)] if settings.JAW_CLUSTER else [SHARED_QUEUE]
    ready = threading.Event()
    worker = app.WorkController(
        hostname=f"jaw@{settings.JAW_HOST_NAME}",
        queues=queues,
        ready_callback=lambda _: ready.set(),
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threading.Thread(target=_work, args=[worker], name="celery", daemon=True).start()
    ready.wait()
    import_string(f"{HOOKS}.start_reconciler")()


def farewell() -> str:
    text: str = import_string(f"{HOOKS}.farewell")()
    return text


def _work(worker: Any) -> None:
    try:
        worker.start()
    finally:
        # A panel that answers but runs nothing would stall silently. Ending lets a supervisor start it again.
        logger.critical("The Celery worker has stopped. Running agents carry on; start this command again.")
        process.leave(1)


def run_alone(name: str, *, as_json: bool) -> None:
    if not settings.JAW_CLUSTER:
        raise Refused(
            "`jaw worker` is for a cluster: set JAW_DATABASE_URL, JAW_REDIS_URL and JAW_SECRET_KEY. "
            "On one machine, `jaw serve` has its own worker."
        )
    if not (environment.origin("JAW_URL") or settings.JAW_PUBLIC_URL):
        raise Refused("This worker's agents need the panel's address. Set JAW_URL to where `jaw serve` is reached.")
    settings.JAW_HOST_NAME = name
    disk.draw_on_reserve()
    process.lock_data_folder()
    schema.prepare()
    import_string("employees.runs.actions.require_own_name")()
    start()
    connection.close()
    process.leave_on_signal(farewell)
    print(json.dumps({"name": name}) if as_json else f"Worker {name} is ready.", flush=True)
    threading.Event().wait()
