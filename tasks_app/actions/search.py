"""Finding tasks in every team by their words."""

import math
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from jaw_web import limits
from jaw_web.access.caller import Caller
from jaw_web.errors import Invalid, TooLarge
from tasks_app.engine.search_entries import catch_up
from tasks_app.models import SearchEntry, Task, Team
from tasks_app.state.search_hits import Hit, hit_in
from tasks_app.state.search_index import Place, Query, texts_of

RESULTS = 20
CATCH_UP_SECONDS = 3


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    has_more: bool
    complete: bool  # False while a large import or an upgrade is still being read


def search(caller: Caller, text: str, *, team: Team | None = None, most: int = RESULTS, patient: bool = False) -> Found:
    """`patient` waits until every task has been read, however many were just imported."""
    caller.require_owner(_("search"))
    if len(text) > limits.SEARCH_CHARACTERS:
        raise TooLarge(_("A search has at most %(limit)s characters.") % {"limit": limits.SEARCH_CHARACTERS})
    if not 1 <= most <= limits.SEARCH_RESULTS:
        raise Invalid(_("Ask for between 1 and %(limit)s results.") % {"limit": limits.SEARCH_RESULTS})
    query = Query.parse(text, team.pk if team else None)
    complete = catch_up(math.inf if patient else CATCH_UP_SECONDS)
    ids = query.best(most + 1)
    tasks = Task.objects.select_related("team", "member").in_bulk(ids[:most])
    texts = texts_of(tasks)
    for task_id, files in SearchEntry.objects.filter(task__in=texts).values_list("task", "files"):
        texts[task_id][Place.FILE] = [files]
    hits = [hit_in(tasks[each], texts[each], query.terms) for each in ids if each in texts]
    return Found(hits, has_more=len(ids) > most, complete=complete)


def matching(tasks: QuerySet[Task], text: str) -> QuerySet[Task]:
    """The same search, as a filter."""
    query = Query.parse(text[: limits.SEARCH_CHARACTERS])
    if not query.terms:
        return tasks.filter(title__contains=text)  # only signs, which the index does not hold
    catch_up(CATCH_UP_SECONDS)
    return tasks.filter(pk__in=query.ids)
