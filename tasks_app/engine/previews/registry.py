"""The previews of this process, and the bound on their number."""

import logging
import queue
import threading
from functools import cache

from django.conf import settings
from django.db import connection

from jaw_web.phrase import Phrase
from tasks_app.engine.previews.place import Place, places_on_disk
from tasks_app.engine.previews.preview import Preview, State
from tasks_app.models import Task
from tasks_app.state.events import card_changed

REMEMBERED = 100  # stopped ones, for the reason that they give

logger = logging.getLogger(__name__)

_previews: dict[int, Preview] = {}
_guard = threading.Lock()


def find(task_id: int) -> Preview | None:
    return _previews.get(task_id)


def start(task: Task) -> Preview:
    """If as many run as may, a failed one makes room, or else the one that was used longest ago."""
    with _guard:
        if (preview := find(task.pk)) and preview.ask_again(task):
            return preview
        _previews.pop(task.pk, None)
        for stopped in [key for key, each in _previews.items() if not each.is_wanted][:-REMEMBERED]:
            del _previews[stopped]
        running = [each for each in _previews.values() if each.is_wanted]
        if len(running) >= (most := settings.JAW_MAX_PREVIEWS):
            why = Phrase("It made room for that of #%(id)s. Previews at once: %(most)s.", id=task.pk, most=most)
            min(running, key=lambda each: (each.status.state != State.FAILED, each.used_at)).stop(why)
        preview = _previews[task.pk] = Preview(task, _places())
    card_changed(task)
    return preview


def remove_leftovers() -> None:
    """At start-up, before any preview is made: the folders of those that ended with the last panel."""
    if left := places_on_disk():
        threading.Thread(target=_remove, args=[left], name="old-previews", daemon=True).start()


def _remove(places: list[Place]) -> None:
    for place in places:
        try:
            place.remove()
        except OSError as error:
            logger.warning("Could not remove an old preview: %s", error)
    connection.close()


@cache
def _places() -> queue.Queue[int]:
    places = queue.PriorityQueue[int]()
    for number in range(settings.JAW_MAX_PREVIEWS):
        places.put(number)
    return places
