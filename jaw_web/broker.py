"""The embedded broker: kombu's in-memory transport, woken by each message in place of polling for it."""

import threading
from queue import Empty
from typing import Any

from kombu.transport import memory

_arrival = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        super()._put(queue, message, **kwargs)
        _arrival.set()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        while True:
            _arrival.clear()
            try:
                self.cycle.get(self._deliver, timeout=timeout)  # type: ignore[union-attr]
            except Empty:
                if not _arrival.wait(timeout):
                    raise TimeoutError from None
            else:
                return
