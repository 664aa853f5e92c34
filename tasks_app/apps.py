from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TasksConfig(AppConfig):
    name = "tasks_app"
    verbose_name = _("Teams and tasks")

    def ready(self) -> None:
        from tasks_app.state import followers  # noqa: F401  (it connects its signals)
