"""A stand-in for a browser tab: it holds the page's socket and fetches what the page's scripts would fetch."""

import html
import json
import re
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial

from websockets.exceptions import ConnectionClosed

from benchmarks.rig import Rig, checked
from tests.support.sockets import open_socket, subscribe

TICK = re.compile(r"tick-(\d+)-(\d+\.\d+)")
# The figures in static/js/live.js and transcript.js.
DEFAULT_PAUSE_MS = 150
REST_RATIO = 3
TRANSCRIPT_PAUSE_MS = 100


@dataclass
class LivePart:
    interests: dict[str, list[str]]  # for each topic the kinds that matter; all, if there are none
    fetch: Callable[[], object]
    pause_ms: float
    rest_ratio: float = 1
    only_id: str = ""
    stale: threading.Event = field(default_factory=threading.Event)

    def hear(self, message: dict[str, object]) -> None:
        kinds = self.interests.get(str(message.get("topic")))
        matters = kinds is not None and (not kinds or message.get("kind") in kinds)
        about_another = self.only_id and str(message.get("id", self.only_id)) != self.only_id
        if message.get("resync") or (matters and not about_another):
            self.stale.set()


class Watcher(ExitStack):
    """The board with one task's pane open. `delays` has, for each event, the ms from printing to fetched HTML."""

    def __init__(self, rig: Rig, path: str, run: int) -> None:
        super().__init__()
        self.delays: dict[str, float] = {}
        self._run, self._first_page, self._open = run, 0, True
        self._client = rig.panel.logged_in()
        transcript = LivePart({f"run.{run}": []}, self._fetch_transcript, TRANSCRIPT_PAUSE_MS)
        tags = re.findall(r'<[^<>]*\sdata-live="[^<>]*>', self._fetch(path))
        self._parts = [transcript, *(self._part(tag, path) for tag in tags)]
        self._socket = self.enter_context(open_socket(rig.panel, self._client))
        subscribe(self._socket, *{topic for part in self._parts for topic in part.interests})
        self.callback(setattr, self, "_open", False)
        threading.Thread(target=self._listen, daemon=True).start()
        for part in self._parts:
            threading.Thread(target=self._keep_fresh, args=[part], daemon=True).start()

    def _part(self, tag: str, page: str) -> LivePart:
        data = {name: html.unescape(value) for name, value in re.findall(r'data-([\w-]+)="([^"]*)"', tag)}
        entries = (entry.partition(":") for entry in data["live"].split())
        interests = {topic: kinds.split(",") if kinds else [] for topic, _, kinds in entries}
        if 'id="board"' in tag:  # it writes an activity line into its card, and fetches nothing for it
            interests = {topic: [kind for kind in kinds if kind != "activity"] for topic, kinds in interests.items()}
        fetch = partial(self._fetch, data.get("live-url", page))
        pause = float(data.get("live-every", DEFAULT_PAUSE_MS))
        return LivePart(interests, fetch, pause, REST_RATIO, data.get("live-id", ""))

    def _listen(self) -> None:
        with suppress(ConnectionClosed):
            for message in map(json.loads, self._socket):
                for part in self._parts:
                    part.hear(message)

    def _keep_fresh(self, part: LivePart) -> None:
        while part.stale.wait() and self._open:
            part.stale.clear()
            began = time.time()
            part.fetch()
            time.sleep(max(part.pause_ms / 1000, part.rest_ratio * (time.time() - began)))

    def _fetch(self, path: str) -> str:
        return checked(self._client.get(path)).text

    def _fetch_transcript(self) -> None:
        text = self._fetch(f"/runs/{self._run}/pages/?first={self._first_page}")
        now = time.time()
        for number, printed in TICK.findall(text):
            self.delays.setdefault(number, 1000 * (now - float(printed)))
        self._first_page += text.count(" data-settled")
