"""Bringing the database up to date as a process starts."""

import gc
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.utils.module_loading import import_string

from jaw_web.access import users
from jaw_web.db import MIGRATION_LOCK_ID
from jaw_web.errors import Refused
from jaw_web.server import backups

Migration = tuple[str, str]


def prepare() -> None:
    """Migrate, then create the owner and whatever the apps start with, and catch up after a restore."""
    with _one_process_at_a_time():
        migrate()
        users.owner()
        users.restore_rights()
        import_string("tasks_app.actions.startup.prepare")()
        if backups.restored_mark().exists():
            import_string("tasks_app.engine.after_restore.reconcile")()
            backups.restored_mark().unlink()


def migrate() -> None:
    known, applied = known_migrations(), applied_migrations()
    refuse_if_newer(applied)
    if known == applied:
        return
    if applied and connection.vendor == "sqlite":
        print(f"Upgrading the database. A copy is in {backups.keep_copy('before-upgrade')}.", file=sys.stderr)
    gc.enable()  # unlike the rest of start-up, migrating makes garbage: some 25 MB of it
    call_command("migrate", interactive=False, verbosity=0)
    gc.collect()


def refuse_if_newer(applied: set[Migration]) -> None:
    if unknown := applied - known_migrations():
        raise Refused(
            f"The database comes from a newer version of Jaw Web (it has the migration {'.'.join(min(unknown))}). "
            "Upgrade Jaw Web, or go back to an older backup with `jaw restore`."
        )


def known_migrations() -> set[Migration]:
    """By file name alone. Django's own loader imports them all, which is time wasted at nearly every start."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
    }


def applied_migrations(alias: str = DEFAULT_DB_ALIAS) -> set[Migration]:
    if "django_migrations" not in connections[alias].introspection.table_names():
        return set()
    with connections[alias].cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    """A cluster's processes may all start at once. On SQLite, the lock on the data folder has settled this."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK_ID])
    try:
        yield
    finally:
        connection.close()  # which frees the lock
