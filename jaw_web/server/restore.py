"""`jaw restore`: put a backup in the database's place, or load it into an empty PostgreSQL database."""

import tempfile
from datetime import datetime
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.models import BinaryField, Model

from jaw_web import environment
from jaw_web.errors import Invalid, NotFound, Refused
from jaw_web.server import backups, process, schema

BACKUP = "backup"


def restore(backup: Path) -> Path | None:
    """Returns the folder to which the replaced database has moved, if there was one."""
    if not backup.is_file():
        raise NotFound(f"There is no file {backup}. Backups are in {settings.JAW_HOME / 'backups'}.")
    process.lock_data_folder()
    with tempfile.TemporaryDirectory(dir=settings.JAW_HOME) as scratch:
        draft = Path(scratch) / "draft.sqlite3"
        backups.copy(backup, draft)
        databases = connections.configure_settings({"default": environment.sqlite_database(draft)})
        connections.settings[BACKUP] = databases["default"]
        applied = schema.applied_migrations(BACKUP)
        if not any(app == "jaw_web" for app, _ in applied):
            raise Invalid(f"{backup} is not a Jaw Web database. Name a file that `jaw backup` made.")
        schema.refuse_if_newer(applied)
        if connection.vendor == "postgresql":
            _load_into_postgresql()
            backups.restored_mark().touch()
            return None
        connections[BACKUP].close()
        backups.restored_mark().touch()
        return _replace_sqlite(draft)


def _replace_sqlite(draft: Path) -> Path | None:
    """The old files are moved, not read: a damaged database is the usual reason to restore."""
    database = backups.database_path()
    aside = settings.JAW_HOME / "backups" / f"replaced-{datetime.now():%Y%m%d-%H%M%S-%f}"
    for file in list(database.parent.glob(f"{database.name}*")):
        aside.mkdir(parents=True, exist_ok=True)
        file.replace(aside / file.name)
    draft.replace(database)
    return aside if aside.exists() else None


def _load_into_postgresql() -> None:
    schema.migrate()
    if User.objects.exists():
        raise Refused("The PostgreSQL database is in use already. Set JAW_DATABASE_URL to a new, empty one.")
    call_command("migrate", database=BACKUP, interactive=False, verbosity=0)
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    # Django declares foreign keys as deferred, so within one transaction the order of the tables is free.
    with transaction.atomic(), connection.cursor() as cursor:
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), [m._meta.db_table for m in models]))
        for model in models:
            _copy_table(model)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_table(model: type[Model]) -> None:
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    holds_files = any(isinstance(field, BinaryField) for field in fields)
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    rows = model._base_manager.using(BACKUP).order_by().values_list(*(field.attname for field in fields))
    with (
        connection.cursor() as cursor,
        cursor.copy(f"COPY {quote(model._meta.db_table)} ({columns}) FROM STDIN") as copy,
    ):
        for row in rows.iterator(chunk_size=4 if holds_files else 2000):
            copy.write_row(
                [field.get_db_prep_save(value, connection) for field, value in zip(fields, row, strict=True)]
            )
