"""The admin site: every record, and the owner's overrides."""

from tasks_app.admin import records, tasks, teams, users

__all__ = ["records", "tasks", "teams", "users"]
