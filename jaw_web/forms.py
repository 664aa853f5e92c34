"""What the forms of the pages and of the admin site share. The actions hold the rules; forms only read fields."""

import re
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from jaw_web.errors import Invalid, Refused
from jaw_web.pages import whole_numbers

CODE = {"class": "mono", "spellcheck": "false", "autocomplete": "off", "autocapitalize": "off"}
QUOTED_CHARACTERS = 300


class FittedTextarea(forms.Textarea):
    """As high as its text, even in a browser that cannot size it by itself."""

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return super().get_context(name, value, {**(attrs or {}), "rows": min((value or "").count("\n") + 1, 20)})


class MultilineField(forms.CharField):
    widget = FittedTextarea

    def to_python(self, value: Any) -> Any:
        return re.sub(r"\r\n?", "\n", super().to_python(value) or "")


class LinesField(MultilineField):
    """A list of texts, one to a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in super().to_python(value).splitlines() if line.strip()]


class IdsField(forms.CharField):
    """A list of ids, typed as `#3, #7`."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(f"#{each}" for each in value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        try:
            return sorted(set(whole_numbers(value or "")))
        except Invalid as refusal:
            raise forms.ValidationError(str(refusal)) from None


class NumberField(forms.IntegerField):
    """Left empty, it is 0."""

    def to_python(self, value: Any) -> int:
        return super().to_python(value) or 0


class ChangedMeanwhile(Refused):
    """Show the form again with this sentence: it keeps what was typed, and its next save goes through."""


class EditForm(forms.BaseForm):
    """Saves only what its user changed, since agents and other people change rows while the page is open.

    Beside each field, the page holds the value that it first showed. `initial` must be what is stored now.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        """Of a valid form. It refuses once if someone else has given one of the same fields another value."""
        if contested := [self[name] for name in self.changed_data if _is_contested(self[name])]:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            for each in contested:
                self.data[each.html_initial_name] = _stored(each)
            advice = _("Nothing was saved. Save again to replace that with yours.")
            raise ChangedMeanwhile("\n".join([*map(_their_change, contested), advice]))
        return {name: self.cleaned_data[name] for name in self.changed_data}


def _stored(bound: forms.BoundField) -> str:
    value = bound.field.prepare_value(bound.initial)
    return "" if value is None else str(value)


def _is_contested(bound: forms.BoundField) -> bool:
    stored, first_shown = bound.field.to_python(_stored(bound)), bound.form.data.get(bound.html_initial_name)
    return bound.field.has_changed(stored, first_shown) and bound.field.has_changed(stored, bound.data)


def _their_change(bound: forms.BoundField) -> str:
    stored = _stored(bound)
    if stored and isinstance(bound.field, forms.ModelChoiceField):
        stored = str(bound.field.to_python(stored))  # its name, and not its id
    values = {"field": bound.label, "value": Truncator(stored).chars(QUOTED_CHARACTERS)}
    if not stored:
        return _("While you were editing, someone else cleared “%(field)s”.") % values
    return _("While you were editing, someone else changed “%(field)s” to: %(value)s") % values


class LabelledField(forms.BoundField):
    def as_field_group(self) -> SafeString:
        return render_to_string("shell/field.html", {"field": self})

    def build_widget_attrs(self, attrs: Any, widget: Any = None) -> dict[str, Any]:
        # In a form that is shown again, a live update must still leave alone what was typed.
        edited = self.form.is_bound and widget is self.field.widget and self.name in self.form.changed_data
        return {**super().build_widget_attrs(attrs, widget), "data-edited": edited}


class PageForm(forms.Form):
    bound_field_class = LabelledField

    def values(self) -> dict[str, Any]:
        """The cleaned fields, or a refusal that names each one at fault."""
        if not self.is_valid():
            raise Invalid("\n".join(f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items()))
        return self.cleaned_data


class PageEditForm(EditForm, PageForm):
    def changes(self) -> dict[str, Any]:
        self.values()
        return super().changes()
