from django.contrib import admin
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from employees.models import Run
from jaw_web.admin import RecordAdmin, for_each
from jaw_web.wording import translated
from tasks_app.actions.tasks import stop_run
from tasks_app.models import AuditEntry, GateResult, Message, Task

# The panel's bookkeeping of a run, which tells a reader nothing.
INNER_WORKINGS = (
    *("mark", "token_hash", "keeper_pid", "keeper_started", "offset"),
    *("progress", "event_count", "log_kept", "stop_requested"),
)


@admin.register(Run)
class RunAdmin(RecordAdmin):
    """Here and not with the employees, since stopping a run settles its task."""

    list_display = ("id", "agent", "task", "runtime", "model", "status", "trouble", "started_at", "ended_at")
    list_filter = ("status", "runtime", "is_agent")
    list_select_related = ("turn__task",)
    search_fields = ("agent", "model", "error")
    exclude = INNER_WORKINGS
    actions = (for_each("stop", _("Stop"), stop_run),)

    @admin.display(description=_("Task"), ordering="turn__task")
    def task(self, run: Run) -> Task | None:
        return run.turn.task if hasattr(run, "turn") else None


@admin.register(Message)
class MessageAdmin(RecordAdmin):
    list_display = ("sent_at", "team", "sender", "recipient", "excerpt", "delivery")
    list_filter = ("team", "broadcast")
    list_select_related = ("team",)
    search_fields = ("sender", "recipient", "body")

    @admin.display(description=_("Message"))
    def excerpt(self, message: Message) -> str:
        return Truncator(translated(message.body)[:200]).chars(100)

    @admin.display(description=_("Delivered"), boolean=True)
    def delivery(self, message: Message) -> bool:
        return message.delivered_at is not None


@admin.register(GateResult)
class GateResultAdmin(RecordAdmin):
    list_display = ("created_at", "task", "gate", "outcome", "by", "commit")
    list_filter = ("gate", "outcome")
    list_select_related = ("task",)
    search_fields = ("task__title", "by", "^commit")


@admin.register(AuditEntry)
class AuditEntryAdmin(RecordAdmin):
    list_display = ("at", "team", "task", "actor", "action", "detail")
    list_filter = ("team",)
    list_select_related = ("team", "task")
    search_fields = ("actor", "action", "task__title")
