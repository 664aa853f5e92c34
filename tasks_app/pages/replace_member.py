"""The dialog that puts another employee, runtime or model in a seat."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from employees.models import Employee, Profile
from employees.roster.queries import find_employee
from employees.runtimes.registry import RUNTIMES
from jaw_web.forms import PageForm
from jaw_web.pages import PageRequest, done
from tasks_app.actions.members import replace_member
from tasks_app.models import Member
from tasks_app.pages.team_forms import RuntimeSelect, model_field, program_field, runtime_choices
from tasks_app.state.team_queries import get_member, get_team


class ReplacementForm(PageForm):
    employee = forms.ChoiceField(
        label=_("Based on"),
        choices=lambda: [("", gettext("Its present settings")), *Employee.objects.values_list("name", "name")],
        required=False,
    )
    runtime = forms.ChoiceField(label=_("Runtime"), choices=runtime_choices, widget=RuntimeSelect)
    model = model_field(_("Model"))
    command = program_field()

    def options(self) -> dict[str, Any]:
        values = dict(self.values())
        if RUNTIMES[values["runtime"]].binary:
            del values["command"]  # its field is hidden
        return values


@require_http_methods(["GET", "POST"])
def replace(request: PageRequest, team: str, name: str) -> HttpResponse:
    member = get_member(get_team(request.caller, team), name)
    if request.method == "POST":
        member = replace_member(request.caller, member, **ReplacementForm(request.POST).options())
        return done(gettext("%(name)s now runs on %(runtime)s") % {"name": member.name, "runtime": member.runtime})
    form = ReplacementForm(initial=_shown(member, request.GET.dict()), auto_id="replacement-%s")
    return render(request, "teams/replace_member.html", {"team": member.team, "member": member, "form": form})


def _shown(member: Member, chosen: dict[str, Any]) -> dict[str, Any]:
    """The dialog is drawn again when an employee or a runtime is chosen, to show what that choice brings."""
    employee = find_employee(chosen.get("employee", ""))
    profile: Profile = employee or member.profile
    runtime = chosen.get("runtime", profile.runtime)
    return {
        "employee": employee.name if employee else "",
        "runtime": runtime,
        "model": profile.model if runtime == profile.runtime and profile.model != "default" else "",
        "command": profile.command,
    }
