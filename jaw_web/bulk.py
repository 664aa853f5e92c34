"""Writes of many rows, for which the ORM is too slow. `python -m benchmarks stock` compares each with its own way."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

from jaw_web.db import require_writing

MOST_PARAMETERS = 999  # in one statement, for the oldest SQLite that Django supports


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """`bulk_create`, without an instance for each row. The values must be ready for the database."""
    require_writing()
    with connection.cursor() as cursor:
        for statement, parameters in _inserts(model, columns, rows):
            cursor.execute(statement, parameters)


def insert_all(instances: Sequence[Model]) -> None:
    """`bulk_create`, but a value that many rows share, as they do most defaults, is prepared once."""
    require_writing()
    if not instances:
        return
    model, database = type(instances[0]), connections[DEFAULT_DB_ALIAS]
    if any(each.pk is not None for each in instances):  # as for a task that a restore brings back
        model._default_manager.bulk_create(instances)
        return
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = []
    for field in fields:
        values = list(map(attrgetter(field.attname), instances))
        distinct = dict(zip(map(id, values), values, strict=True))
        prepared = {key: field.get_db_prep_save(value, database) for key, value in distinct.items()}
        columns.append([prepared[id(value)] for value in values])
    names, ids = [str(field.column) for field in fields], []
    with database.cursor() as cursor:
        for statement, parameters in _inserts(model, names, list(zip(*columns, strict=True))):
            cursor.execute(f"{statement} RETURNING id", parameters)
            ids += sorted(pk for (pk,) in cursor.fetchall())
    for instance, pk in zip(instances, ids, strict=True):
        instance.pk, instance._state.adding, instance._state.db = pk, False, DEFAULT_DB_ALIAS


def _inserts(
    model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> Iterator[tuple[str, list[Any]]]:
    """Not for `executemany`, which gives up the interpreter's lock for each row and then queues for it."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    one_row, at_a_time = f"({', '.join(['%s'] * len(columns))})", MOST_PARAMETERS // len(columns)
    for start in range(0, len(rows), at_a_time):
        batch = rows[start : start + at_a_time]
        statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES {', '.join([one_row] * len(batch))}"
        yield statement, list(chain.from_iterable(batch))


def update_all(instances: Sequence[Model], names: Sequence[str]) -> None:
    """`bulk_update`, without the CASE expression that it builds for each field of each row."""
    require_writing()
    if not instances:
        return
    meta = instances[0]._meta
    fields = [field for field in meta.concrete_fields if field.name in names]
    assignments = ", ".join(f"{connection.ops.quote_name(str(field.column))} = %s" for field in fields)
    database = connections[DEFAULT_DB_ALIAS]  # looked up once, where `connection` would for each use
    rows = [
        [field.get_db_prep_save(field.value_from_object(instance), database) for field in (*fields, meta.pk)]
        for instance in instances
    ]
    with database.cursor() as cursor:
        cursor.executemany(f"UPDATE {meta.db_table} SET {assignments} WHERE id = %s", rows)


def update_where(model: type[Model], equal: Mapping[str, Any], values: Mapping[str, Any]) -> int:
    """`filter(**equal).update(**values)`, for a statement that runs a thousand times a second."""
    require_writing()
    database = connections[DEFAULT_DB_ALIAS]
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


def skip_ids(model: type[Model], used: int) -> None:
    """Have the table's new rows get ids above `used`."""
    require_writing()
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT setval(name, GREATEST(nextval(name), %s)) FROM pg_get_serial_sequence(%s, 'id') AS name",
                [used, table],
            )
            return
        cursor.execute("UPDATE sqlite_sequence SET seq = MAX(seq, %s) WHERE name = %s", [used, table])
        if not cursor.rowcount:
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, used])
