"""In a cluster, carries every message through the Redis channel layer to the hub of each web process.

It runs on a thread of its own, so a publisher never waits for Redis. Whenever messages may have been lost,
the listeners get RESYNC.
"""

import asyncio
import json
import logging
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from channels.layers import get_channel_layer
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.utils.module_loading import import_string

from jaw_web.live import hub

GROUP = "live"
RETRY_SECONDS = 0.5
REJOIN_SECONDS = 20

logger = logging.getLogger(__name__)
_starting = threading.Lock()


class Relay:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.outbox: list[hub.Message] = []
        self.has_mail = asyncio.Event()
        self.joined = threading.Event()
        self.sender = asyncio.run_coroutine_threadsafe(self._keep_sending(), self.loop)
        self.receiver: object = None
        threading.Thread(target=self.loop.run_forever, name="relay", daemon=True).start()

    def post(self, message: hub.Message) -> None:
        self.outbox.append(message)
        self.has_mail.set()

    def start_receiving(self) -> None:
        with _starting:
            self.receiver = self.receiver or asyncio.run_coroutine_threadsafe(self._keep_receiving(), self.loop)

    async def _keep_sending(self) -> None:
        layer = get_channel_layer("relay")
        while await self.has_mail.wait():
            self.has_mail.clear()
            batch, self.outbox = self.outbox, []
            try:
                await layer.group_send(GROUP, {"type": "batch", "json": json.dumps(batch, cls=DjangoJSONEncoder)})
            except Exception as error:
                if batch != [hub.RESYNC]:
                    logger.warning("Live updates cannot be sent through Redis: %s", error)
                await asyncio.sleep(RETRY_SECONDS)
                self.outbox = []
                self.post(hub.RESYNC)

    async def _keep_receiving(self) -> None:
        missed_some = False
        while True:
            layer = _new_layer()
            try:
                channel = await layer.new_channel()
                await layer.group_add(GROUP, channel)
                self.joined.set()
                if missed_some:
                    hub.deliver(hub.RESYNC)
                async with asyncio.TaskGroup() as both:
                    both.create_task(_stay_in_group(layer, channel))
                    both.create_task(_pass_on(layer, channel))
            except* Exception as errors:
                if self.joined.is_set():
                    logger.warning("Live updates cannot be received through Redis: %s", errors.exceptions[0])
                self.joined.clear()
                missed_some = True
                with suppress(Exception):
                    await layer.close_pools()
                await asyncio.sleep(RETRY_SECONDS)


def _new_layer() -> Any:
    """Not the shared one, since a layer that has lost Redis is thrown away."""
    layer = settings.CHANNEL_LAYERS["relay"]
    return import_string(layer["BACKEND"])(**layer["CONFIG"])


async def _stay_in_group(layer: Any, channel: str) -> None:
    """Membership expires, which is how Redis forgets a web process that was killed."""
    while True:
        await asyncio.sleep(REJOIN_SECONDS)
        await layer.group_add(GROUP, channel)


async def _pass_on(layer: Any, channel: str) -> None:
    while True:
        for message in json.loads((await layer.receive(channel))["json"]):
            hub.deliver(message)


_make_relay = cache(Relay)


def _relay() -> Relay:
    with _starting:
        return _make_relay()


def send(message: hub.Message) -> None:
    relay = _relay()
    relay.loop.call_soon_threadsafe(relay.post, message)


def listen() -> None:
    """Called by a web process as it starts. Should Redis be down, the listeners get RESYNC once it is back."""
    if settings.JAW_CLUSTER:
        relay = _relay()
        relay.start_receiving()
        relay.joined.wait(timeout=2)
