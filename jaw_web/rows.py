"""Reading rows by their keys."""

from collections.abc import Iterable
from typing import TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


def one_or_none(rows: QuerySet[M]) -> M | None:
    """For a query that at most one row matches. `first()` would sort, which doubles the ORM's work on a wide row."""
    return next(iter(rows.order_by()[:1]), None)


def possible_ids(ids: Iterable[int]) -> list[int]:
    """For `pk__in`, which raises on a number that the column cannot hold."""
    return [each for each in ids if 0 < each < 2**63]
