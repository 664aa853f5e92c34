"""The page's one WebSocket: the client names its topics, and gets their messages."""

import asyncio
import json
import re
from importlib import import_module
from typing import Any

from channels.auth import get_user
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder

from jaw_web.live.hub import Listener, Message

TOPIC = re.compile(r"panel|(team|run)\.[0-9]{1,18}")
MOST_TOPICS = 1000
ACTIVITY_LINES_A_SECOND = 100
LOGIN_RECHECK_SECONDS = 30
BAD_MESSAGE = 4400
LOGGED_OUT = 4401


class LiveConsumer(AsyncWebsocketConsumer):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.chores: list[asyncio.Task[None]] = []
        with Listener() as self.listener:
            try:
                await super().__call__(scope, receive, send)
            finally:
                for chore in self.chores:
                    chore.cancel()

    async def connect(self) -> None:
        if not self.scope["user"].is_authenticated:
            await self.close()
            return
        await self.accept()
        self._activity: dict[int, Message] = {}  # the latest line of each run, until it is sent
        self._new_activity = asyncio.Event()
        chores = (self._forward, self._forward_activity, self._close_at_logout)
        self.chores = [asyncio.create_task(chore()) for chore in chores]

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        topics = _requested_topics(text_data or "")
        if topics is None:
            await self.close(BAD_MESSAGE, 'Send {"subscribe": ["panel", "team.ID", "run.ID"]}.')
            return
        self.listener.follow(topics)
        await self._send({"subscribed": topics})

    async def _forward(self) -> None:
        while True:
            for message in await self.listener.burst():
                if message.get("kind") == "activity":
                    self._activity[message["run"]] = message
                    self._new_activity.set()
                else:
                    await self._send(message)

    async def _forward_activity(self) -> None:
        """At once for a few agents. A hundred would change their lines faster than anyone reads."""
        while await self._new_activity.wait():
            self._new_activity.clear()
            lines, self._activity = self._activity, {}
            for message in lines.values():
                await self._send(message)
            await asyncio.sleep(len(lines) / ACTIVITY_LINES_A_SECOND)

    async def _close_at_logout(self) -> None:
        sessions = import_module(settings.SESSION_ENGINE)
        while True:
            await asyncio.sleep(LOGIN_RECHECK_SECONDS)
            stored = sessions.SessionStore(self.scope["session"].session_key)
            if not (await get_user({"session": stored})).is_authenticated:
                await self.close(LOGGED_OUT)
                return

    async def _send(self, message: Message) -> None:
        await self.send(json.dumps(message, cls=DjangoJSONEncoder))


def _requested_topics(text: str) -> list[str] | None:
    try:
        request = json.loads(text)
    except (ValueError, RecursionError):
        return None
    match request:
        case {"subscribe": [*topics]} if len(topics) <= MOST_TOPICS:
            return topics if all(isinstance(topic, str) and TOPIC.fullmatch(topic) for topic in topics) else None
    return None
