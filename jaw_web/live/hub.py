"""This process's listeners, by topic. Any thread delivers; each listener reads on its own event loop."""

import asyncio
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self

Message = dict[str, Any]

BACKLOG = 2000
RESYNC: Message = {"resync": True}

_lock = threading.Lock()
_listeners: dict[str, set["Listener"]] = {}


class Listener:
    """Collects the messages of some topics. One that falls too far behind gets RESYNC in place of its backlog."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._arrival = asyncio.Event()
        self._topics: set[str] = set()
        self._backlog: list[Message] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.follow([])

    def follow(self, topics: Iterable[str]) -> None:
        """Replace the set of topics."""
        wanted = set(topics)
        with _lock:
            for topic in self._topics - wanted:
                _listeners[topic].discard(self)
                if not _listeners[topic]:
                    del _listeners[topic]
            for topic in wanted:
                _listeners.setdefault(topic, set()).add(self)
            self._topics = wanted

    async def burst(self) -> list[Message]:
        """Wait for a message, and take all that have come."""
        await self._arrival.wait()
        with _lock:
            self._arrival.clear()
            messages, self._backlog = self._backlog, []
        return messages

    def _add(self, message: Message) -> None:
        if not self._backlog:
            with suppress(RuntimeError):  # the loop has closed, so nobody is left to wake
                self._loop.call_soon_threadsafe(self._arrival.set)
        elif len(self._backlog) >= BACKLOG:
            self._backlog = [RESYNC]
        self._backlog.append(message)


def deliver(message: Message) -> None:
    """Hand a message to its topic's listeners, or RESYNC to all of them."""
    with _lock:
        listeners = set().union(*_listeners.values()) if message == RESYNC else _listeners.get(message["topic"], ())
        for listener in listeners:
            listener._add(message)
