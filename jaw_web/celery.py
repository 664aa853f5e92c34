"""The Celery application. A message is only a nudge that carries ids: losing or repeating one is harmless."""

import logging
import ssl
import threading
import time
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections

from jaw_web.db import after_commit

SHARED_QUEUE = "jaw"
BROKER_REST_SECONDS = 1.0

logger = logging.getLogger(__name__)

# Celery's Django fix-up would run the system checks at each start, and close the connection after each task.
app = Celery("jaw", fixups=[], include=["tasks_app.engine.celery_tasks"])
app.conf.update(
    task_default_queue=SHARED_QUEUE,
    task_ignore_result=True,
    worker_pool="threads",
    worker_concurrency=32,
    worker_prefetch_multiplier=0,  # no limit: nudges are tiny, and a limit stalls the consumer until its next poll
    worker_enable_remote_control=False,
    worker_disable_rate_limits=True,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0, "interval_step": 0},
)
if settings.JAW_CLUSTER:
    app.conf.update(
        broker_url=settings.JAW_REDIS_URL,
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5, "socket_keepalive": True},
        worker_concurrency=16,  # each thread keeps one of PostgreSQL's connections
    )
    if settings.JAW_REDIS_URL.lower().startswith("rediss:"):  # left alone, Celery would accept any certificate
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
else:
    app.conf.update(broker_url="memory://localhost", broker_transport="jaw_web.broker:Transport")
# Without this, threads other than the importing one would register and look up tasks in an app of their own.
app.set_default()

_broker_rests_until = 0.0


class _Unsent(threading.local):
    """The nudges that wait for this thread's commit."""

    def __init__(self) -> None:
        self.nudges: set[tuple[str, tuple[object, ...], str]] = set()


_unsent = _Unsent()


def host_queue(host: str) -> str:
    return f"{SHARED_QUEUE}.host.{host}"


def nudge(task_name: str, *args: object, host: str | None = None) -> None:
    """Ask any worker, or the one on `host`, to run a task once the present transaction has committed.

    A transaction sends the same nudge only once.
    """
    message = (task_name, args, host_queue(host) if host and settings.JAW_CLUSTER else SHARED_QUEUE)
    _unsent.nudges.add(message)

    def send_if_unsent() -> None:
        if message in _unsent.nudges:
            _unsent.nudges.remove(message)
            _send(*message)

    after_commit(send_if_unsent)


def withdraw_nudge(task_name: str, *args: object) -> None:
    """The present transaction has done that task's work itself."""
    _unsent.nudges.discard((task_name, args, SHARED_QUEUE))


def _send(task_name: str, args: tuple[object, ...], queue: str) -> None:
    global _broker_rests_until
    if time.monotonic() < _broker_rests_until:
        return
    try:
        app.send_task(task_name, args, queue=queue, ignore_result=True)
    except Exception as error:
        # The write has committed, so its caller must not fail; nor should each caller wait on a dead broker.
        logger.warning("Could not queue %s, so it is left to the reconciler: %s", task_name, error)
        if settings.JAW_CLUSTER:
            _broker_rests_until = time.monotonic() + BROKER_REST_SECONDS


@signals.task_prerun.connect
def _drop_broken_connections(**_: Any) -> None:
    close_old_connections()
