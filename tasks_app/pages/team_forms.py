"""The forms for a new team, a new member and a team's settings. The actions hold the rules; these only read fields."""

from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employees.models import Employee
from employees.roster.availability import available_runtimes, default_runtime
from employees.runtimes.registry import RUNTIMES
from jaw_web.errors import Invalid
from tasks_app.models import Role, Team
from tasks_app.state.team_queries import members_of

CODE = {"class": "mono", "spellcheck": "false", "autocomplete": "off", "autocapitalize": "off"}


class LabelledField(forms.BoundField):
    def as_field_group(self) -> SafeString:
        return render_to_string("teams/field.html", {"field": self})


class PageForm(forms.Form):
    bound_field_class = LabelledField

    def values(self) -> dict[str, Any]:
        """The cleaned fields, or a refusal that names each one at fault."""
        if not self.is_valid():
            raise Invalid("\n".join(f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items()))
        return self.cleaned_data


class LinesField(forms.CharField):
    """A list, one item to a line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea(CODE | {"rows": 1}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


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


def switch(label: Any, help_text: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def program_field() -> forms.CharField:
    return code_field(_("Program"), _("With its arguments. It runs in the member's worktree."))


class GateFields(PageForm):
    """What a new team is asked at once, and its settings offer again."""

    check_command = code_field(_("Check command"), _("The panel runs it on every change, and merges only what passes."))
    setup = code_field(_("Set-up command"), _("Installs dependencies in each new worktree."))
    approval = switch(_("Ask for my approval"), _("Each task waits for your click before it is merged."))


class SettingsForm(GateFields):
    description = forms.CharField(label=_("Description"), required=False)
    target = code_field(_("Target branch"), _("Finished work is merged into it on your word."))
    remote = code_field(_("Remote"), _("A git URL. Workers on other machines need one."))
    copy = LinesField(label=_("Files to copy"), help_text=_("Ignored files, such as .env. One pattern to a line."))

    plan_gate = switch(_("Plan first"), _("The first run only plans, and the plan needs approval."))
    v1 = switch(_("V1 review"), _("A reviewer checks every task against its definition of done."))
    v2 = switch(_("V2 review"), _("A second reviewer judges the whole change with fresh eyes."))
    auto_merge = switch(_("Merge automatically"), _("Finished work goes to the target branch without a click."))
    parallel_checks = switch(_("Run checks in parallel"), _("Only for tests that share no database or port."))

    budget_tokens = forms.IntegerField(label=_("Token budget"), required=False, min_value=0, max_value=2**62)
    budget_usd = forms.FloatField(label=_("Budget in dollars"), required=False, min_value=0)
    max_members = forms.IntegerField(label=_("Most members"), required=False, min_value=1)
    max_rounds = forms.IntegerField(label=_("Attempts per task"), min_value=1)
    max_depth = forms.IntegerField(label=_("Levels of delegation"), min_value=1)
    check_timeout = forms.IntegerField(label=_("Seconds per check"), min_value=1)

    env = LinesField(label=_("Environment variables"), help_text=_("Names of the secrets that runs may see."))
    readable = LinesField(label=_("Readable paths"), help_text=_("Hidden paths that runs may read."))
    writable = LinesField(label=_("Writable folders"), help_text=_("Folders that runs may write, beside a worktree."))

    @classmethod
    def showing(cls, team: Team) -> "SettingsForm":
        form = cls(initial={name: getattr(team, name) for name in cls.base_fields})
        for name in ("budget_tokens", "budget_usd", "max_members"):
            form.fields[name].widget.attrs["placeholder"] = gettext("No limit")
        return form


class BudgetForm(PageForm):
    budget_tokens = SettingsForm.base_fields["budget_tokens"]
    budget_usd = SettingsForm.base_fields["budget_usd"]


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
    model = forms.CharField(label=_("Model"), required=False, widget=forms.TextInput({"placeholder": _("Default")}))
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


class NewTeamForm(GateFields):
    repo = code_field(_("Folder"), list="folders", placeholder="~/code/project")
    name = forms.CharField(
        label=_("Team name"), required=False, widget=forms.TextInput({"placeholder": _("Same as the folder")})
    )
    template = forms.CharField(label=_("Template"), required=False)
    runtime = forms.ChoiceField(label=_("Work is done by"), choices=runtime_choices, widget=RuntimeSelect)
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
        runtime = self.cleaned_data[field] or self.cleaned_data["runtime"]
        return {"runtime": runtime} | ({} if RUNTIMES[runtime].binary else {"command": self.cleaned_data["command"]})
