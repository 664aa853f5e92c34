"""The Users page. Django's own could rename or deactivate the owner, and offers rights that mean nothing here."""

from typing import Any

import django.contrib.auth.admin  # noqa: F401  (it registers the pages that this one replaces)
from django import forms
from django.contrib import admin
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from jaw_web.access import users
from jaw_web.access.caller import Caller
from jaw_web.admin import ActionAdmin, ActionForm, for_each

admin.site.unregister([Group, User])


class UserForm(ActionForm):
    new_password = forms.CharField(
        label=_("New password"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )


@admin.register(User)
class UserAdmin(ActionAdmin):
    form = UserForm
    fields = ("username", "new_password")
    list_display = ("username", "last_login", "date_joined")
    search_fields = ("username",)
    ordering = ("id",)
    actions = (for_each("remove", _("Remove"), lambda _caller, user: users.remove(user.username)),)

    has_add_permission = admin.ModelAdmin.has_add_permission

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("username",) if obj else ()  # the audit trail knows users by name

    def perform(self, caller: Caller, obj: User | None, form: ActionForm) -> User:
        password = form.cleaned_data["new_password"]
        return users.set_password(obj.username, password) if obj else users.add(form.cleaned_data["username"], password)

    def response_change(self, request: HttpRequest, obj: User) -> HttpResponse:
        if obj == request.user:
            update_session_auth_hash(request, obj)
        return super().response_change(request, obj)
