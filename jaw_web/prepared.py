"""Queries that the ORM builds only once. Building one takes it several times as long as SQLite takes to answer.

    prepared.rows(lambda team: Task.objects.filter(team=team, status=Status.PENDING), team)

The function is called once, with a placeholder for each value. So it must be given all that varies. It may pass its
arguments to lookups and ask whether they are empty, and nothing else. Each is a row, a number, a text, None or a list.
This is for the queries that every task causes. Elsewhere, use the ORM as usual.
"""

import copy
from collections.abc import Callable, Hashable, Iterable
from types import FunctionType
from typing import Any, TypeVar, TypeVarTuple

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet

Row = TypeVar("Row")
Values = TypeVarTuple("Values")

MOST_VALUES = 24  # each length of a list needs a statement of its own


def rows(build: Callable[[*Values], QuerySet[Any, Row]], *values: *Values, limit: int | None = None) -> list[Row]:
    return _run(build, values, limit)


def first(build: Callable[[*Values], QuerySet[Any, Row]], *values: *Values) -> Row | None:
    return next(iter(_run(build, values, limit=1)), None)


def exists(build: Callable[[*Values], QuerySet[Any, Any]], *values: *Values) -> bool:
    return bool(_run(build, values, limit=1, only_ids=True))


class _Placeholder(Expression):
    """Stands for one argument: for the values at these places."""

    def __init__(self, places: range) -> None:
        super().__init__(output_field=Field())
        self.places = places

    def as_sql(self, *_: Any) -> tuple[str, Any]:
        return ", ".join(["%s"] * len(self.places)), list(map(_Place, self.places))


class _Place(int):
    """Among a statement's parameters, one that each run fills in."""


class _Statement:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._queryset = queryset
        self._compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self._sql, self._parameters = self._compiler.as_sql()
        except EmptyResultSet:
            self._sql, self._parameters = "", ()
        converters = self._compiler.get_converters([column for column, *_ in self._compiler.select])
        self._compiler.get_converters = lambda _: converters

    def run(self, values: list[int | str]) -> list[Any]:
        """Only the SQL is kept. Django runs it on this thread's connection, and makes the rows as it always does."""
        parameters = tuple(values[each] if isinstance(each, _Place) else each for each in self._parameters)
        compiler = copy.copy(self._compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (self._sql, parameters)
        queryset: Any = self._queryset.all()
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)


_statements: dict[Hashable, _Statement] = {}


def _run(
    build: Callable[..., QuerySet[Any, Any]], given: tuple[Any, ...], limit: int | None, only_ids: bool = False
) -> list[Any]:
    if not isinstance(build, FunctionType) or build.__closure__ or build.__defaults__:
        raise TypeError(f"{build} uses a variable from outside, whose first value would be kept. Pass it in.")

    def queryset(arguments: Iterable[Any]) -> QuerySet[Any, Any]:
        built = build(*arguments)
        return (built.order_by().values_list("pk") if only_ids else built)[:limit]

    values: list[int | str] = []
    shape = tuple(_take_values(argument, values) for argument in given)
    if len(values) > MOST_VALUES or any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
        return list(queryset(given))
    key = build.__module__, build.__code__, shape, limit, only_ids
    if key not in _statements:
        _statements[key] = _Statement(queryset(each and _Placeholder(each) for each in shape))
    return _statements[key].run(values)


def _take_values(argument: Any, values: list[int | str]) -> Any:
    """Returns the places in `values` that they get. An empty argument stays itself, as the SQL may depend on it."""
    is_list = isinstance(argument, list | tuple | set)
    if not argument:
        return () if is_list else argument
    start = len(values)
    for each in argument if is_list else [argument]:
        value = each.pk if isinstance(each, Model) else each
        if not isinstance(value, int | str):
            raise TypeError(f"A prepared query cannot take {each!r}.")
        values.append(value if isinstance(value, int) else str(value))
    return range(start, len(values))
