from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from employees.models import Account, Employee, Host
from employees.roster import actions
from employees.roster.fields import COLUMNS, PROFILE
from employees.runtimes.registry import RUNTIMES
from jaw_web.access.caller import Caller
from jaw_web.admin import ActionAdmin, ActionForm, RecordAdmin
from jaw_web.forms import LinesField

PROFILE_FIELDS = tuple(COLUMNS.get(name, name) for name in PROFILE)


class EmployeeForm(ActionForm):
    runtime = forms.ChoiceField(label=_("Runtime"), choices=[(name, name) for name in RUNTIMES])
    skills = LinesField(label=_("Skills"), required=False, help_text=_("One a line."))
    writable = LinesField(label=_("Other writable folders"), required=False, help_text=_("One a line."))
    env = LinesField(label=_("Secret variables to pass on"), required=False, help_text=_("One a line."))


@admin.register(Employee)
class EmployeeAdmin(ActionAdmin):
    form = EmployeeForm
    fields = ("name", *PROFILE_FIELDS)
    list_display = ("name", "runtime", "model", "effort", "specialty", "access")
    list_filter = ("runtime", "access")
    search_fields = ("name", "specialty", "model")
    ordering = ("id",)

    has_add_permission = admin.ModelAdmin.has_add_permission
    has_delete_permission = admin.ModelAdmin.has_delete_permission

    def perform(self, caller: Caller, obj: Employee | None, form: ActionForm) -> Employee:
        fields = form.changes() if obj else dict(form.cleaned_data)
        if "specialty" in fields:
            fields["role"] = fields.pop("specialty")
        if "fallback" in fields:
            fields["fallback"] = fields["fallback"].name if fields["fallback"] else ""
        return actions.edit_employee(caller, obj, **fields) if obj else actions.add_employee(caller, **fields)

    def delete_model(self, request: Any, obj: Employee) -> None:
        actions.remove_employee(request.caller, obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Employee]) -> None:
        for employee in queryset:
            self.delete_model(request, employee)


@admin.register(Account)
class AccountAdmin(RecordAdmin):
    list_display = ("name", "host", "parked_until", "message")


@admin.register(Host)
class HostAdmin(RecordAdmin):
    list_display = ("name", "runtimes", "confinement", "max_runs", "seen_at")
