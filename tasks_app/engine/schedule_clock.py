"""Noticing that a schedule's time has come."""

import logging
from datetime import datetime

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from jaw_web.db import writes, writing
from jaw_web.phrase import Phrase
from jaw_web.shortages import is_transient
from tasks_app.models import Schedule
from tasks_app.state import schedules

logger = logging.getLogger(__name__)


class ScheduleClock:
    """Remembers the earliest time, so that an idle panel asks the database nothing.

    It reads the wall clock, since the monotonic one stands still while the machine sleeps.
    """

    def __init__(self) -> None:
        self._earliest: datetime | None = None
        self._writes_seen: int | None = None

    def fire_due_schedules(self) -> None:
        count = writes.count
        if settings.JAW_CLUSTER or count != self._writes_seen:  # in a cluster, other processes change the rows too
            self._earliest = Schedule.objects.aggregate(earliest=Min("next_at"))["earliest"]
            self._writes_seen = count
        if self._earliest and self._earliest <= (now := timezone.now()):
            for schedule_id in list(Schedule.objects.filter(next_at__lte=now).values_list("pk", flat=True)):
                _fire(schedule_id)


def _fire(schedule_id: int) -> None:
    """Every worker of a cluster tries. The first moves the next time on, and the others then find nothing due."""
    row = Schedule.objects.filter(pk=schedule_id)
    try:
        with writing():
            if schedule := row.first():
                schedules.fire_if_due(schedule, timezone.now())
    except Exception as error:
        if is_transient(error):
            raise
        logger.exception("Schedule %s could not start its task", schedule_id)
        reason = Phrase("An error has paused it: %(error)s", error=error)
        with writing():
            if schedule := row.first():
                row.update(next_at=None)
                schedules.skip(schedule, reason, timezone.now())
                schedules.tell_owner(schedule, reason)
