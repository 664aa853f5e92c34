"""The words that trackers use for statuses and priorities, and the notes that several formats share."""

import re
import unicodedata
from functools import lru_cache

from jaw_web.phrase import Phrase
from tasks_app.backlogs.items import Backlog

UNREAD_FIELDS = Phrase("These columns or fields have no place on a task, and are left out")
UNKNOWN_STATUS = Phrase("These statuses are not known, so their items count as open")
UNKNOWN_PRIORITY = Phrase("These priorities are not known, so their items get priority 0")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """What headings and words are compared by: `Blocked-By `, `blocked_by` and `blockedBy` are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def words(names: str) -> frozenset[str]:
    return frozenset(map(plain, names.split(",")))


CLOSED = words(
    "done, closed, complete, completed, finished, resolved, fixed, merged, released, shipped, cancelled, canceled,"
    "duplicate, rejected, declined, won't do, won't fix, archived, deleted, tombstone, 완료, 완료됨, 취소, 취소됨, 종료"
)
OPEN = words(
    "open, new, to do, backlog, triage, pending, planned, ready, not started, selected for development, reopened,"
    "in progress, doing, started, review, in review, blocked, on hold, deferred, pinned, hooked, 할 일, 대기, 진행 중"
)
PRIORITIES = {
    word: priority
    for priority, names in {
        2: "urgent, highest, critical, blocker, p0, 긴급",
        1: "high, major, p1, 높음",
        0: ",medium, normal, none, no priority, p2, 보통",
        -1: "low, minor, p3, 낮음",
        -2: "lowest, trivial, p4",
    }.items()
    for word in words(names)
}


def is_closed(backlog: Backlog, status: str) -> bool:
    word = plain(status)
    if status and word not in CLOSED and word not in OPEN:
        backlog.notes.add(UNKNOWN_STATUS, status[:80])
    return word in CLOSED


def priority_of(backlog: Backlog, name: str) -> int:
    if (priority := PRIORITIES.get(plain(name))) is None:
        backlog.notes.add(UNKNOWN_PRIORITY, name[:80])
    return priority or 0
