"""Writes of many rows, for which the ORM is too slow. `python -m benchmarks stock` compares each with its own way."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

from jaw_web.db import require_writing

MOST_PARAMETERS = 999  # in one statement, for the oldest SQLite that Django supports


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """`bulk_create`, without an instance for each row. The values must be ready for the database."""
    require_writing()
    names = ", ".join(map(connection.ops.quote_name, columns))
    one_row, at_a_time = f"({', '.join(['%s'] * len(columns))})", MOST_PARAMETERS // len(columns)
    with connection.cursor() as cursor:
        # Not `executemany`, which gives up the interpreter's lock for each row and then queues for it.
        for start in range(0, len(rows), at_a_time):
            batch = rows[start : start + at_a_time]
            statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES {', '.join([one_row] * len(batch))}"
            cursor.execute(statement, list(chain.from_iterable(batch)))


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
