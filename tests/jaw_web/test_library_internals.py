"""The undocumented parts of libraries that the panel relies on. docs/performance.md says why it does.

If one of these fails after an upgrade, read the library's change before you mend the test.
"""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator
from channels_redis.core import RedisChannelLayer
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from kombu import Connection

from jaw_web import asgi, broker
from jaw_web.server import schema
from tests.support.download_server import DOWNLOAD_MB, megabytes_sent_to_a_stalled_client

SCOPE = {"type": "http", "method": "GET", "headers": [(b"host", b"localhost:1")], "server": ("127.0.0.1", 1)}


async def get(application, path):
    call = ApplicationCommunicator(application, SCOPE | {"path": path})
    await call.send_input({"type": "http.request"})
    start = await call.receive_output(30)
    await call.wait(30)
    return start["status"], {name.lower() for name, _ in start["headers"]}


@pytest.fixture
def parts(monkeypatch):
    """Whatever requests hand to their threads."""
    handed = []

    class Watched(asgi.RequestThreads):
        def submit(self, fn, /, *args, **kwargs):
            handed.append(fn)
            return super().submit(fn, *args, **kwargs)

    with Watched(2, thread_name_prefix="watched") as threads:
        monkeypatch.setattr(asgi, "_threads", threads)
        yield handed


def test_a_page_passes_all_its_middleware_in_one_change_of_threads(parts):
    status, headers = asyncio.run(get(asgi.application, "/favicon.ico"))

    assert (status, b"content-language" in headers) == (302, True)
    assert len(parts) == 3  # the `request_started` signal, the page, and closing the response


def test_an_api_call_passes_no_middleware(parts):
    status, headers = asyncio.run(get(asgi.application, "/api/no-such-route"))

    assert (status, b"content-language" in headers) == (404, False)


def test_the_api_handler_sets_all_that_djangos_own_does():
    assert vars(asgi.TokenHandler()).keys() == vars(ASGIHandler()).keys()


def test_requests_share_the_threads_side_by_side_even_after_their_answer(parts, monkeypatch):
    both_running, answered, leftovers = threading.Barrier(2), asyncio.Event(), []

    def meet():
        both_running.wait(30)
        return threading.current_thread().name

    async def outlive():
        await answered.wait()
        return await sync_to_async(meet)()

    async def page(scope, receive, send):
        leftovers.append(asyncio.create_task(outlive()))
        await asgi.refuse(scope, send, 404, "")

    async def two_requests():
        await asyncio.gather(get(asgi.application, "/"), get(asgi.application, "/"))
        answered.set()
        return await asyncio.gather(*leftovers)

    monkeypatch.setattr(asgi, "_pages", page)

    assert sorted(asyncio.run(two_requests())) == ["watched_0", "watched_1"]


def test_a_message_wakes_the_broker_without_polling(monkeypatch):
    asleep = threading.Event()

    class Watched(threading.Event):
        def wait(self, timeout=None):
            asleep.set()
            assert super().wait(30), "The message did not wake the consumer."
            return True

    monkeypatch.setattr(broker, "_arrival", Watched())
    with (
        Connection(transport="jaw_web.broker:Transport") as embedded,
        embedded.SimpleQueue("internals", no_ack=True) as queue,
        ThreadPoolExecutor(1) as consumer,
    ):
        received = consumer.submit(queue.get, timeout=60)
        assert asleep.wait(30)
        queue.put("nudge")

        assert received.result().payload == "nudge"


def test_a_download_waits_for_a_client_that_stops_reading():
    assert megabytes_sent_to_a_stalled_client() < DOWNLOAD_MB / 2


@pytest.mark.django_db
def test_the_migrations_are_those_that_djangos_loader_finds():
    loader = MigrationLoader(connection)

    assert schema.known_migrations() == set(loader.disk_migrations)
    assert schema.applied_migrations() == set(loader.applied_migrations)


def test_a_redis_layer_can_be_closed():
    """The relay ignores any error in closing one, so it would not notice that the method is gone."""
    assert asyncio.iscoroutinefunction(RedisChannelLayer.close_pools)
