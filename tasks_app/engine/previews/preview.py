"""One preview, and the thread that looks after it from its first checkout to the removal of its folder."""

import logging
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.conf import settings
from django.db import OperationalError, close_old_connections, connection
from django.utils import timezone

from employees.keeper.spool import Exit
from employees.runs.environment import denial_hint
from employees.runs.tied import TiedCommand
from jaw_web import disk, limits
from jaw_web.access.preview_hosts import preview_name
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase, joined
from tasks_app.engine.previews import ports
from tasks_app.engine.previews.place import Place
from tasks_app.models import Task
from tasks_app.state.events import card_changed
from tasks_app.state.previews import why_preview_ends

FIRST_SLOT = 100  # above those of runs, so that a preview shares no database with a check
TICK_SECONDS = 0.1
LOOK_SECONDS = 1
MEASURE_SECONDS = 30
DECIDING_SETTINGS = ("preview", "setup", "workdir", "copy", "env", "readable", "writable", "sockets")

logger = logging.getLogger(__name__)


class State(StrEnum):
    STARTING = "starting"
    READY = "ready"
    FAILED = "failed"  # it tries again with the next commit
    STOPPED = "stopped"


@dataclass(frozen=True)
class Status:
    state: State
    detail: str = ""
    commit: str = ""
    address: str = ""  # with `port`, where its server answers
    port: int | None = None
    ready_at: float = 0  # tells one launch of the server from the next


class Superseded(Exception):
    """What the thread is doing is no longer wanted."""


class Preview:
    """`places` holds a number for each preview that may run. It keeps one until its folder is gone."""

    def __init__(self, task: Task, places: queue.Queue[int]) -> None:
        self.task, self.status = task, Status(State.STARTING, Phrase("Checking out the commit…"), task.commit)
        self.used_at = time.monotonic()
        self._asked_at, self._is_awaited = timezone.now(), True
        self._places, self._place = places, Place(task.team_id)
        self._command: TiedCommand | None = None
        self._last_output = self._why_stopped = ""
        self._look_at = self._measure_at = 0.0
        self._guard, self._superseded = threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._live, name=f"preview-{task.pk}", daemon=True)
        self._thread.start()

    @property
    def is_wanted(self) -> bool:
        return not self._why_stopped

    @property
    def output(self) -> str:
        command = self._command
        return self._place.with_short_paths(command.output if command else self._last_output)

    def note_use(self) -> None:
        self.used_at = time.monotonic()

    def ask_again(self, task: Task) -> bool:
        """Have it serve the task as it is now, and try again if it has failed. False if it is too late for that."""
        with self._guard:
            self._asked_at = timezone.now()
            self.note_use()
            self._follow(task, anyway=self.status.state == State.FAILED)
            self._is_awaited = self.status.state == State.STARTING
            return self.is_wanted

    def stop(self, why: str) -> None:
        with self._guard:
            self._why_stopped = self._why_stopped or why
            self._superseded.set()

    def wait_for_its_end(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _live(self) -> None:
        number = self._places.get()
        try:
            self._serve_each_commit(number)
        except Exception:
            logger.exception("The preview of #%s failed", self.task.pk)
            self.stop(Phrase("The panel met an error. Its log says which."))
        try:
            self._place.remove()
        except Exception:
            logger.exception("Could not remove the preview of #%s", self.task.pk)
        self._places.put(number)
        self.status = Status(State.STOPPED, self._why_stopped)
        card_changed(self.task)
        connection.close()

    def _serve_each_commit(self, number: int) -> None:
        port = 0  # it stays the same, since a set-up may have noted it
        while task := self._next_task():
            with suppress(Superseded):
                try:
                    port = port or ports.free_port(number)
                    self._set_up(task, FIRST_SLOT + number, port)
                    self._serve(task, FIRST_SLOT + number, port)
                except (Refused, OSError) as error:
                    self._report(State.FAILED, joined(" ", str(error), denial_hint(self._last_output)))
                while True:
                    self._pause(LOOK_SECONDS)

    def _next_task(self) -> Task | None:
        with self._guard:
            self._superseded.clear()
            self._last_output = ""
            return self.task if self.is_wanted else None

    def _set_up(self, task: Task, slot: int, port: int) -> None:
        if self._place.check_out(task):
            return
        self._report(State.STARTING, Phrase("Running the set-up…"))
        with self._running(self._place.run(task, slot, port, serves=False)) as setup:
            while not (ending := setup.exit):
                self._pause(TICK_SECONDS)
        if (ending.cause, ending.code) != ("exited", 0):
            raise Refused(joined(" ", Phrase("The set-up failed."), _how_it_ended(ending)))
        self._place.note_setup(task)

    def _serve(self, task: Task, slot: int, port: int) -> None:
        """Ends only by an exception. The command may not go into the background: its end is the server's."""
        self._report(State.STARTING, Phrase("Waiting for the server to answer…"))
        with self._running(self._place.run(task, slot, port, serves=True)) as server:
            address = self._await_answer(server, port)
            self._measure_at = 0
            self._report(State.READY, address=address, port=port, ready_at=time.time())
            while not (ending := server.exit):
                self._pause(LOOK_SECONDS)
        raise Refused(joined(" ", Phrase("The preview command has ended."), _how_it_ended(ending)))

    def _await_answer(self, server: TiedCommand, port: int) -> str:
        patience = settings.JAW_PREVIEW_START_SECONDS
        deadline = time.monotonic() + patience

        def go_on() -> None:
            self._pause(TICK_SECONDS)
            if ending := server.exit:
                raise Refused(
                    joined(" ", Phrase("The preview command ended before it answered."), _how_it_ended(ending))
                )
            if time.monotonic() > deadline:
                late = Phrase("Nothing answered on port %(port)s within %(seconds)s s.", port=port, seconds=patience)
                raise Refused(joined(" ", late, _wrong_port(server, port)))

        while not (address := ports.answering_address(port, f"{preview_name(self.task.pk)}.localhost", go_on)):
            go_on()
        return address

    @contextmanager
    def _running(self, command: TiedCommand) -> Iterator[TiedCommand]:
        self._command = command
        try:
            yield command
        finally:
            self._last_output, self._command = command.output, None
            command.stop()

    def _pause(self, seconds: float) -> None:
        """Raises `Superseded` once the preview is stopped, or has something newer to serve."""
        if not self._superseded.wait(seconds) and time.monotonic() >= self._look_at:
            self._look_at = time.monotonic() + LOOK_SECONDS
            with suppress(OperationalError):
                self._look_at_the_task()
            if why := self._why_too_costly():
                self.stop(why)
        if self._superseded.is_set():
            raise Superseded

    def _look_at_the_task(self) -> None:
        close_old_connections()
        with self._guard:
            task = Task.objects.select_related("team").filter(pk=self.task.pk).first()
            if task is None:
                self.stop(Phrase("Its task is gone."))
            elif why := why_preview_ends(task, self._asked_at):
                self.stop(why)
            else:
                self._follow(task)

    def _why_too_costly(self) -> str:
        now = time.monotonic()
        if not self._is_awaited and now - self.used_at > settings.JAW_PREVIEW_IDLE_SECONDS:
            return Phrase("Nobody was using it.")
        if disk.is_full():
            return Phrase("The panel's disk is full.")
        if now >= self._measure_at:
            self._measure_at = now + MEASURE_SECONDS
            if self._place.size() > settings.JAW_PREVIEW_MB * limits.MB:
                return Phrase("Its files took more than its limit of %(size)s MB.", size=settings.JAW_PREVIEW_MB)
        return ""

    def _follow(self, task: Task, *, anyway: bool = False) -> None:
        is_news, self.task = anyway or _recipe(task) != _recipe(self.task), task
        if is_news and self.is_wanted:
            self.status = Status(State.STARTING, Phrase("Checking out the commit…"), task.commit)
            self._superseded.set()
            card_changed(task)

    def _report(self, state: State, detail: str = "", **facts: Any) -> None:
        with self._guard:
            if self._superseded.is_set():
                raise Superseded
            if self._is_awaited:  # the wait for a slow set-up is no idleness
                self.note_use()
                self._is_awaited = state == State.STARTING
            self.status = Status(state, detail, self.task.commit, **facts)
        card_changed(self.task)


def _recipe(task: Task) -> list[object]:
    return [task.commit, *(getattr(task.team, name) for name in DECIDING_SETTINGS)]


def _how_it_ended(ending: Exit) -> str:
    if ending.cause == "exited" and ending.code is not None:
        return Phrase("Its exit status was %(code)s.", code=ending.code)
    return ending.detail


def _wrong_port(server: TiedCommand, port: int) -> str:
    if not (listening := server.listening_ports()) or port in listening:
        return ""
    text = ", ".join(map(str, sorted(listening)))
    return Phrase("The command listens on %(ports)s instead. Have it use $JAW_PORT.", ports=text)
