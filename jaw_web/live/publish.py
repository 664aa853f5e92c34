"""Telling browsers and waiters that something has changed."""

from functools import partial
from typing import Any

from django.conf import settings

from jaw_web.db import after_commit
from jaw_web.live import hub, relay


def publish(topic: str, payload: dict[str, Any]) -> None:
    """Send a message to the listeners of "panel", "team.<id>" or "run.<id>" once the transaction has committed."""
    send = relay.send if settings.JAW_CLUSTER else hub.deliver
    after_commit(partial(send, {**payload, "topic": topic}))
