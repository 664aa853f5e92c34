"""The fields of an employee's panel. The actions hold the rules, and the panel's template draws the controls."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from employees.models import Employee, Profile
from employees.roster.fields import COLUMNS, PROFILE
from jaw_web.forms import LinesField, MultilineField, PageEditForm


class TickedNames(forms.Widget):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return "\n".join(data.getlist(name))


class NamesField(LinesField):
    """Names whose order does not count."""

    def to_python(self, value: Any) -> Any:
        return sorted(super().to_python(value))


class WordsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return " ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return (value or "").replace(",", " ").split()


class EmployeeForm(PageEditForm):
    name = forms.CharField(label=_("Name"), required=False)
    runtime = forms.CharField(label=_("Runtime"), required=False)
    model = forms.CharField(label=_("Model"), required=False)
    effort = forms.CharField(label=_("Effort"), required=False)
    role = forms.CharField(label=_("Role"), required=False)
    instructions = MultilineField(label=_("Instructions"), required=False)
    skills = NamesField(label=_("Skills"), required=False, widget=TickedNames)
    command = MultilineField(label=_("Command"), required=False)
    access = forms.CharField(label=_("Access"), required=False, empty_value=None)
    writable = LinesField(label=_("Other writable folders"), required=False)
    env = WordsField(label=_("Secret variables to pass on"), required=False)
    own_tools = forms.BooleanField(label=_("Use my own MCP servers and hooks"), required=False)
    fallback = forms.CharField(label=_("Fallback when out of quota"), required=False)
    timeout = forms.IntegerField(label=_("Time limit (seconds)"), required=False)
    silence = forms.IntegerField(label=_("Silence limit (seconds)"), required=False)

    def __init__(self, employee: Employee, data: Any = None) -> None:
        super().__init__(data, initial={"name": employee.name, **_as_typed(employee)}, auto_id=False)
        if data is not None and "command" not in data:  # only some runtimes show it
            del self.fields["command"]

    @property
    def first_shown(self) -> list[str]:
        return [field.as_hidden(only_initial=True) for field in self]

    def changes(self) -> dict[str, Any]:
        changed = super().changes()
        # A new runtime would reset these two to its own defaults.
        return changed | {name: self.cleaned_data[name] for name in ("model", "effort") if "runtime" in changed}


def differences(one: Profile, other: Profile) -> list[str]:
    """The labels of the fields in which they differ."""
    mine, theirs = _as_typed(one), _as_typed(other)
    return [str(EmployeeForm.base_fields[name].label) for name in PROFILE if mine[name] != theirs[name]]


def _as_typed(profile: Profile) -> dict[str, Any]:
    columns = {name: getattr(profile, COLUMNS.get(name, name)) for name in PROFILE}
    return columns | {"fallback": profile.fallback.name if profile.fallback else ""}
