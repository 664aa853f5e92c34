"""Waiting for a change without polling, and without holding a thread or a database connection."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from asgiref.sync import sync_to_async

from jaw_web.live.hub import Listener

T = TypeVar("T")

RECHECK_SECONDS = 3.0


async def wait_until(topic: str, check: Callable[[], T | None], timeout: float) -> T | None:
    """The first answer of `check` that is not None, or None once the time is up.

    `check` runs in a thread: at once, after each burst of messages on the topic, and every few seconds
    in case a message was lost.
    """
    deadline = time.monotonic() + timeout
    with Listener() as listener:
        listener.follow([topic])
        while (answer := await sync_to_async(check)()) is None:
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                break
            with suppress(TimeoutError):
                async with asyncio.timeout(min(remaining, RECHECK_SECONDS)):
                    while all(message.get("kind") == "activity" for message in await listener.burst()):
                        pass  # busy agents report hundreds of these a second, and none changes what is waited for
        return answer
