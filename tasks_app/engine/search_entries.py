"""Keeping the search's entries up to date. They follow the audit trail and the notes, so no write waits for them."""

import logging
import math
import time

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from jaw_web.bulk import insert_rows
from jaw_web.db import writing
from jaw_web.errors import Refused
from tasks_app.models import AuditEntry, Note, SearchEntry, SearchProgress, Task
from tasks_app.state.search_index import Place, indexed_words, texts_of
from tasks_app.workspaces.diffs import changes_of
from tasks_app.workspaces.locks import exclusive

CHANGES_AT_A_TIME = 500
MOST_FILES = 2_000

logger = logging.getLogger(__name__)


def is_behind() -> bool:
    done = SearchProgress.current()
    return AuditEntry.objects.filter(pk__gt=done.audit).exists() or Note.objects.filter(pk__gt=done.note).exists()


def catch_up(seconds: float = math.inf) -> bool:
    """Returns False if the time ran out first."""
    deadline = time.monotonic() + seconds
    while is_behind():
        if time.monotonic() > deadline:
            return False
        with exclusive("search entries"):
            _take_next_changes()
    return True


def _take_next_changes() -> None:
    done = SearchProgress.current()
    audit = _after(AuditEntry.objects.all(), done.audit)
    notes = _after(Note.objects.all(), done.note)
    changed = Task.objects.filter(pk__in={*audit.values(), *notes.values()})
    rows = _entries(set(changed.values_list(Coalesce("contest", "pk"), flat=True)))
    with writing():
        now = SearchProgress.current()
        if (now.audit, now.note) != (done.audit, done.note):
            return  # another process was quicker, and may have read newer texts
        SearchEntry.objects.filter(task__in=rows).delete()
        still_there = Task.objects.filter(pk__in=rows).values_list("pk", flat=True)
        insert_rows(SearchEntry, ("task_id", "words", "files", "commit"), [rows[each] for each in still_there])
        done.audit, done.note = max(audit, default=done.audit), max(notes, default=done.note)
        done.save()


def _after(rows: QuerySet[AuditEntry] | QuerySet[Note], last: int) -> dict[int, int]:
    """There is one writer at a time, so no row commits later than one with a higher id."""
    return dict(rows.filter(pk__gt=last).order_by("pk").values_list("pk", "task")[:CHANGES_AT_A_TIME])


def _entries(task_ids: set[int]) -> dict[int, tuple[int, str, str, str]]:
    known = SearchEntry.objects.filter(task__in=task_ids).exclude(commit="").values_list("task", "commit", "files")
    files = {task_id: (commit, paths) for task_id, commit, paths in known}
    with_files = Task.objects.filter(pk__in=task_ids).exclude(commit="").select_related("team")
    for task in with_files.defer("description", "dod", "plan", "result"):
        if task.commit != files.get(task.pk, ("", ""))[0]:
            try:
                files[task.pk] = task.commit, "\n".join(file.path for file in changes_of(task)[:MOST_FILES])
            except Refused as error:
                logger.info("A search cannot find #%s by its files: %s", task.pk, error)
    teams = dict(Task.objects.filter(pk__in=task_ids).values_list("pk", "team"))
    rows = {}
    for task_id, texts in texts_of(teams).items():
        commit, paths = files.get(task_id, ("", ""))
        words = indexed_words(task_id, teams[task_id], texts | {Place.FILE: [paths]})
        rows[task_id] = task_id, words, paths, commit
    return rows
