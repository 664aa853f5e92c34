"""The tasks that the board's search finds. The index is asked once, as a common word takes it long to answer."""

from collections.abc import Collection
from typing import Any

from django.db.models import Aggregate, QuerySet, TextField

from tasks_app.models import Status, Task

FEW = 500  # so many ids can be given to a query


class _Joined(Aggregate):
    """The values, with commas between them. As rows, 100,000 ids would take longer to read than to find."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')")


def ids_by_status(tasks: QuerySet[Task]) -> dict[str, list[str]]:
    joined = dict(tasks.values_list("status").annotate(ids=_Joined("id")).order_by())
    return {status: joined[status].split(",") if status in joined else [] for status in Status.values}


def first_among(column: QuerySet[Task], ids: Collection[str], most: int) -> list[int]:
    """In the column's order. Of many ids the first few are usually near its top, so it is read only that far."""
    ordered = column.values_list("pk", flat=True)
    if len(ids) <= FEW:
        return list(ordered.filter(pk__in=ids)[:most])
    wanted, most, read = set(ids), min(most, len(ids)), FEW
    while True:
        top = list(ordered[:read])
        found = [each for each in top if str(each) in wanted]
        if len(found) >= most or len(top) < read:
            return found[:most]
        read *= 10
