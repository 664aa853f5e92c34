"""Writing many rows at once. The ORM's own bulk calls spend ten times longer on the SQL than the database does."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

MOST_PARAMETERS = 999  # in one statement, for the oldest SQLite that Django supports


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The values must be ready for the database."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    one_row, at_a_time = f"({', '.join(['%s'] * len(columns))})", MOST_PARAMETERS // len(columns)
    with connection.cursor() as cursor:
        # Not `executemany`, which gives up the interpreter's lock for each row and then queues for it.
        for start in range(0, len(rows), at_a_time):
            batch = rows[start : start + at_a_time]
            statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES {', '.join([one_row] * len(batch))}"
            cursor.execute(statement, list(chain.from_iterable(batch)))


def insert_all(instances: Sequence[Model]) -> None:
    """Insert new instances of one model, and give them their ids. Call it inside `writing()`, as the only writer."""
    if not instances:
        return
    model = type(instances[0])
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    insert_rows(model, [str(field.column) for field in fields], _prepared(instances, fields))
    newest = model._default_manager.order_by("-pk").values_list("pk", flat=True)[: len(instances)]
    for instance, pk in zip(reversed(instances), newest, strict=True):
        instance.pk, instance._state.adding, instance._state.db = pk, False, connection.alias


def update_all(instances: Sequence[Model], names: Sequence[str]) -> None:
    if not instances:
        return
    meta = instances[0]._meta
    fields = [field for field in meta.concrete_fields if field.name in names]
    assignments = ", ".join(f"{connection.ops.quote_name(str(field.column))} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {meta.db_table} SET {assignments} WHERE id = %s", _prepared(instances, [*fields, meta.pk])
        )


def update_where(model: type[Model], equal: Mapping[str, Any], values: Mapping[str, Any]) -> int:
    """`filter(**equal).update(**values)`, for a statement that runs a thousand times a second."""
    database = connections[DEFAULT_DB_ALIAS]  # looked up once, where `connection` would for each use
    terms, parameters = [], []
    for name, value in (*values.items(), *equal.items()):
        field = model._meta.get_field(name)
        assert isinstance(field, Field)
        terms.append(f"{database.ops.quote_name(str(field.column))} = %s")
        parameters.append(field.get_db_prep_save(value, database))
    assignments, conditions = ", ".join(terms[: len(values)]), " AND ".join(terms[len(values) :])
    with database.cursor() as cursor:
        cursor.execute(f"UPDATE {model._meta.db_table} SET {assignments} WHERE {conditions}", parameters)
        return int(cursor.rowcount)


def _prepared(instances: Sequence[Model], fields: Sequence["Field[Any, Any]"]) -> list[tuple[Any, ...]]:
    return list(zip(*(_column(instances, field) for field in fields), strict=True))


def _column(instances: Sequence[Model], field: "Field[Any, Any]") -> list[Any]:
    """Most columns hold one value throughout, which is converted once."""
    values = [vars(instance)[field.attname] for instance in instances]
    if values.count(values[0]) == len(values):
        return [field.get_db_prep_save(values[0], connection)] * len(values)
    database = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(value, database) for value in values]
