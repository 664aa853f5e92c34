"""Declaring a field that people write. Its check, its JSON and its form control all follow from the declaration.

A set of fields is a dict, keyed by the names that the actions take. `jaw_web.shapes` adds one to a body or to JSON.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, TypeVar

from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from jaw_web.forms import CODE, FittedTextarea, IdsField, LinesField, MultilineField, NumberField

F = TypeVar("F", bound=type[forms.BaseForm])


@dataclass(frozen=True)
class Kind:
    """A value's type in JSON, and the form field in which it is typed."""

    type: Any
    control: Callable[..., forms.Field]
    required: bool = False  # its control cannot be left empty


_NO_LIMIT = forms.NumberInput({"placeholder": _("No limit")})

LINE = Kind(str, forms.CharField)
TEXT = Kind(str, MultilineField)
WORD = Kind(str, partial(forms.CharField, widget=forms.TextInput(CODE)))
COMMAND = Kind(str, partial(MultilineField, widget=FittedTextarea(CODE)))  # for a shell, so no text is pasted into it
LINES = Kind(list[str], partial(LinesField, widget=FittedTextarea(CODE)))
IDS = Kind(list[int], IdsField)
SWITCH = Kind(bool, forms.BooleanField)
NUMBER = Kind(int, NumberField)
COUNT = Kind(int, partial(forms.IntegerField, min_value=1), required=True)
LIMIT = Kind(int | None, partial(forms.IntegerField, min_value=0, widget=_NO_LIMIT))
DECIMAL_LIMIT = Kind(float | None, partial(forms.FloatField, min_value=0, widget=_NO_LIMIT))


def as_given(name: str, value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Field:
    kind: Kind
    clean: Callable[[str, Any], Any] = as_given  # from its name and a value to what is stored, or a refusal
    label: str | Promise = ""
    hint: str | Promise = ""  # under its control
    _: KW_ONLY
    section: str = ""  # where on its page the control stands
    attrs: Mapping[str, Any] = field(default_factory=dict)  # of the control's HTML element
    about: str = ""  # for agents and the API's description, where the hint would not do
    alias: str = ""  # its name in JSON, arguments and files, if that is another
    secret: bool = False  # it may hold a credential, so only the owner reads it

    def control(self) -> forms.Field:
        required = self.attrs.get("required", self.kind.required)
        control = self.kind.control(label=self.label, help_text=self.hint, required=required)
        control.widget.attrs.update(self.attrs)
        return control


Fields = Mapping[str, Field]


def only(fields: Fields, *names: str) -> Fields:
    return {name: fields[name] for name in names}


def without(fields: Fields, *names: str) -> Fields:
    return {name: each for name, each in fields.items() if name not in names}


def by_section(fields: Fields) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for name, each in fields.items():
        sections.setdefault(each.section, []).append(name)
    return sections


def with_controls(fields: Fields) -> Callable[[F], F]:
    """Gives a form class a control for each field, and `sections`, in which a template finds them."""

    def sections(form: forms.BaseForm) -> dict[str, list[forms.BoundField]]:
        return {section: [form[name] for name in names] for section, names in by_section(fields).items()}

    def extend(form: Any) -> Any:
        controls = {name: each.control() for name, each in fields.items()}
        form.base_fields = form.declared_fields = controls | form.declared_fields
        form.sections = property(sections)
        return form

    return extend
