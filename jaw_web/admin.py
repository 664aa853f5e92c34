"""The admin site's common ground. It never saves a row: forms and bulk actions call the same actions as the rest."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.forms import EditForm, MultilineField

SHOWN_REFUSALS = 5

admin.site.site_header = admin.site.site_title = "Jaw Web"
admin.site.index_title = _("Records and manual overrides")


class ActionForm(EditForm, forms.ModelForm):
    refusal = ""

    def clean(self) -> Any:
        if self.refusal:
            raise forms.ValidationError(self.refusal)
        return self.cleaned_data


class RecordAdmin(admin.ModelAdmin):
    """Read-only, and quick on a large table."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    ordering = ("-id",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ActionAdmin(RecordAdmin):
    """Its form is handed to `perform`, and a refusal comes back as the form's error."""

    form = ActionForm
    formfield_overrides = {models.TextField: {"form_class": MultilineField}}

    def perform(self, caller: Caller, obj: Any, form: ActionForm) -> Any:
        """Call the action for a valid form, and return the row. `obj` is None when one is added."""
        raise NotImplementedError

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_change_permission(self, request, obj)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.refusal = getattr(request, "refusal", "")
        return form

    def changeform_view(
        self, request: Any, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        # Django's own view saves inside a transaction, which an action that runs git must not hold.
        obj = self.get_object(request, object_id) if object_id else None
        allowed = obj and self.has_change_permission(request, obj) if object_id else self.has_add_permission(request)
        if request.method == "POST" and allowed:
            form = self.get_form(request, obj, change=bool(obj))(request.POST, instance=obj)
            if form.is_valid():
                try:
                    # Validation has written the form's values into `obj`.
                    saved = self.perform(request.caller, obj and self.get_object(request, obj.pk), form)
                except Refused as refusal:
                    request.refusal, request.POST = str(refusal), form.data
                else:
                    log = self.log_change if obj else self.log_addition
                    with writing():
                        log(request, saved, self.construct_change_message(request, form, [], add=not obj))
                    return self.response_change(request, saved) if obj else self.response_add(request, saved)
        return super().changeform_view(request, object_id, form_url, extra_context)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        raise Refused(gettext("The record changed meanwhile. Reload the page and try again."))


def for_each(name: str, description: Any, deed: Callable[[Caller, Any], object]) -> Any:
    """A bulk action that calls `deed` on each chosen row, and reports how many it did and why not the others."""

    def bulk(model_admin: RecordAdmin, request: Any, rows: QuerySet[Any]) -> None:
        refusals, done = [], 0
        for row in rows:
            try:
                deed(request.caller, row)
                done += 1
            except Refused as refusal:
                refusals.append(f"{row}: {refusal}")
        if done:
            messages.success(request, ngettext("Done for %d row.", "Done for %d rows.", done) % done)
        for text in refusals[:SHOWN_REFUSALS]:
            messages.error(request, text)
        if len(refusals) > SHOWN_REFUSALS:
            messages.error(request, gettext("Refused in all: %d.") % len(refusals))

    bulk.__name__ = name
    return admin.action(bulk, description=description)
