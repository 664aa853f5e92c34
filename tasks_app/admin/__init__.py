"""The admin site: every record, and the owner's overrides."""

from tasks_app.admin import records, tasks, teams, users
from tasks_app.admin.labels import name_tables_and_columns

name_tables_and_columns()

__all__ = ["records", "tasks", "teams", "users"]
