"""The forms for a new team, a new member and a team's settings. The actions hold the rules; these only read fields."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employees.models import Employee
from employees.roster.availability import available_runtimes, default_runtime
from employees.runtimes.registry import RUNTIMES
from jaw_web.fields import only, with_controls
from jaw_web.forms import CODE, PageEditForm, PageForm
from tasks_app.models import Role, Team
from tasks_app.state.team_queries import members_of
from tasks_app.state.team_settings import SETTINGS

FIRST_SETTINGS = only(SETTINGS, "check_command", "setup", "preview", "approval")  # what a new team is asked at once


class RuntimeSelect(forms.Select):
    """Marks the runtimes that run a program of the user's own, so that the style sheet can show the field for it."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["data-own-program"] = value in RUNTIMES and not RUNTIMES[value].binary
        return option


def runtime_choices() -> list[tuple[str, str]]:
    available = available_runtimes()
    return [
        (name, name if name in available else gettext("%(runtime)s (not installed)") % {"runtime": name})
        for name in sorted(RUNTIMES, key=lambda name: name not in available)
    ]


def code_field(label: Any, help_text: Any = "", **attrs: Any) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=forms.TextInput(CODE | attrs))


def model_field(label: Any) -> forms.CharField:
    return code_field(label, placeholder=_("Default"))


def program_field() -> forms.CharField:
    return code_field(_("Program"), _("With its arguments. It runs in the member's worktree."))


@with_controls(SETTINGS)
class SettingsForm(PageEditForm):
    def __init__(self, team: Team, data: Any = None) -> None:
        super().__init__(data, initial={name: getattr(team, name) for name in SETTINGS})


@with_controls(only(SETTINGS, "budget_tokens", "budget_usd"))
class BudgetForm(PageForm):
    pass


class MemberForm(PageForm):
    name = forms.CharField(label=_("Name"), widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}))
    seat = forms.ChoiceField(
        label=_("Role"),
        choices=[
            (Role.WORKER, _("Worker: takes ready tasks")),
            (Role.LEADER, _("Leader: splits goals into tasks")),
            (f"{Role.REVIEWER} v1", _("V1 reviewer: judges every task")),
            (f"{Role.REVIEWER} v2", _("V2 reviewer: judges the whole")),
        ],
    )
    employee = forms.ChoiceField(label=_("Based on"), required=False)
    reports_to = forms.ChoiceField(label=_("Reports to"), required=False)
    runtime = forms.ChoiceField(label=_("Runtime"), required=False, widget=RuntimeSelect)
    model = model_field(_("Model"))
    command = program_field()
    brief = forms.CharField(
        label=_("Brief"), help_text=_("Joins each of its prompts."), required=False, widget=forms.Textarea({"rows": 2})
    )

    def __init__(self, team: Team, data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, auto_id="member-%s", **kwargs)
        employees = [(each.name, f"{each.name} ({each.runtime})") for each in Employee.objects.all()]
        leaders = [(member.name, member.name) for member in members_of(team) if member.role == Role.LEADER]
        for name, choices in (
            ("employee", [("", gettext("No employee")), *employees]),
            ("reports_to", [("", gettext("The top leader") if leaders else gettext("You")), *leaders]),
            ("runtime", [("", gettext("The employee's, else %s") % default_runtime()), *runtime_choices()]),
        ):
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def spawn_options(self) -> dict[str, Any]:
        values = dict(self.values())
        values["role"], _space, values["gate"] = values.pop("seat").partition(" ")
        if values["runtime"] not in RUNTIMES or RUNTIMES[values["runtime"]].binary:
            del values["command"]  # its field is hidden
        return {name: value for name, value in values.items() if value}


@with_controls(FIRST_SETTINGS)
class NewTeamForm(PageForm):
    repo = code_field(_("Folder"), list="folders", placeholder="~/code/project")
    name = forms.CharField(
        label=_("Team name"), required=False, widget=forms.TextInput({"placeholder": _("Same as the folder")})
    )
    target = forms.CharField(required=False)  # asked only of a checkout that is on no branch
    template = forms.CharField(label=_("Template"), required=False)
    runtime = forms.ChoiceField(label=_("Work is done by"), choices=runtime_choices, widget=RuntimeSelect)
    model = model_field(_("Model"))
    reviewer_model = model_field(_("Model for reviews"))
    reviewer_runtime = forms.ChoiceField(
        label=_("Reviews are done by"),
        choices=lambda: [("", gettext("The same runtime")), *runtime_choices()],
        required=False,
        widget=RuntimeSelect,
    )
    command = program_field()
    goal = forms.CharField(
        label=_("First goal"),
        help_text=_("You can also give it later, on the board."),
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": _("What should the team build or fix?")}),
    )

    def profile(self, field: str) -> dict[str, str]:
        """`field` is `runtime` or `reviewer_runtime`. Reviews on the same runtime take the work's model by default."""
        values = self.cleaned_data
        runtime, model = values[field], values[field.replace("runtime", "model")]
        if not runtime:
            runtime, model = values["runtime"], model or values["model"]
        own_program = {} if RUNTIMES[runtime].binary else {"command": values["command"]}
        return {"runtime": runtime} | ({"model": model} if model else {}) | own_program
