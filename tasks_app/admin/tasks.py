from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _

from jaw_web.access.caller import Caller
from jaw_web.admin import ActionAdmin, ActionForm, for_each
from jaw_web.fields import with_controls
from jaw_web.forms import IdsField
from tasks_app.actions import task_override, tasks
from tasks_app.actions.task_create import create_tasks
from tasks_app.models import Status, Task
from tasks_app.state.task_draft import TASK_COLUMNS, TaskDraft, as_written
from tasks_app.state.wait_reasons import WaitReasons

SHOWN_HISTORY = 50
CONTENT = (*TASK_COLUMNS, "agent", "waits_for")
FACTS = ("team", "why", "kind", "stage", "parent", "commit", "forced", "created_by", "updated_at", "history")


@with_controls(TASK_COLUMNS)
class TaskForm(ActionForm):
    agent = forms.CharField(label=_("Member"), required=False, help_text=_("Leave it empty for any free worker."))
    waits_for = IdsField(label=_("Depends on"), required=False, help_text=_("Task ids, with commas between."))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["agent"] = self.instance.member.name if self.instance.member else ""
            self.initial["waits_for"] = as_written(self.instance)["depends_on"]


@admin.register(Task)
class TaskAdmin(ActionAdmin):
    form = TaskForm
    list_display = ("id", "title", "team", "status", "reason", "member", "priority", "updated_at")
    list_display_links = ("id", "title")
    list_filter = ("status", "team", "needs_owner", "reason", "kind", "forced")
    list_select_related = ("team", "member")
    search_fields = ("title", "member__name")
    search_help_text = _("By title, member or #id.")
    actions = (
        for_each("retry", _("Retry"), tasks.retry),
        for_each("release", _("Release the claim"), task_override.release),
        for_each("cancel", _("Cancel"), tasks.cancel),
        for_each("force_pending", _("Force to pending"), partial(task_override.update, status=Status.PENDING)),
        for_each("force_done", _("Force to done, unverified"), partial(task_override.update, status=Status.DONE)),
        for_each("force_failed", _("Force to failed"), partial(task_override.update, status=Status.FAILED)),
    )

    has_add_permission = admin.ModelAdmin.has_add_permission

    def get_fields(self, request: HttpRequest, obj: Task | None = None) -> Any:
        return ("status", "result", *CONTENT, *FACTS) if obj else ("team", *CONTENT)

    def get_readonly_fields(self, request: HttpRequest, obj: Task | None = None) -> Any:
        return FACTS if obj else ()

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Task], search_term: str) -> Any:
        found, repeats = super().get_search_results(request, queryset, search_term)
        number = search_term.strip().removeprefix("#")
        return found | queryset.filter(pk=number) if number.isdecimal() and len(number) < 19 else found, repeats

    def perform(self, caller: Caller, obj: Task | None, form: ActionForm) -> Task:
        fields = form.changes() if obj else dict(form.cleaned_data)
        if "waits_for" in fields:
            fields["depends_on"] = fields.pop("waits_for")
        if obj is None:
            return create_tasks(caller, fields.pop("team"), [TaskDraft(**fields)])[0]
        return task_override.update(caller, obj, **fields) if fields else obj

    @admin.display(description=_("Why it waits"))
    def why(self, task: Task) -> str:
        return WaitReasons(task.team).why(task)[1] or "-"

    @admin.display(description=_("Audit trail"))
    def history(self, task: Task) -> str:
        entries = task.audit.order_by("-id")[:SHOWN_HISTORY]
        rows = ((f"{localtime(each.at):%Y-%m-%d %H:%M:%S}", each.actor, each.action, each.detail) for each in entries)
        return format_html_join("", "<div>{} · {} · <b>{}</b> {}</div>", rows)
