"""The settings panel that opens from the sidebar."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from employees.models import Access, Employee
from employees.prompts.skills import list_skills, skills_folder
from employees.roster import actions
from employees.roster.availability import available_runtimes, default_runtime
from employees.roster.form import EmployeeForm
from employees.roster.queries import get_employee, prompt_preview, seats_with_a_copy
from employees.runtimes.base import Runtime
from employees.runtimes.registry import RUNTIMES, get_runtime
from jaw_web.forms import ChangedMeanwhile
from jaw_web.names import one_of
from jaw_web.pages import PageRequest, done, whole_number

PHASES = {
    "plan": gettext_lazy("Plan"),
    "audit": gettext_lazy("Audit"),
    "build": gettext_lazy("Build"),
    "check": gettext_lazy("Check"),
}


@require_http_methods(["GET", "POST"])
def add(request: PageRequest) -> HttpResponse:
    if request.method == "GET":
        return _panel(request, _on_defaults(get_runtime(default_runtime())))
    employee = actions.add_employee(request.caller, **EmployeeForm(Employee(), request.POST).values())
    return done(_("Added %(name)s.") % {"name": employee.name})


@require_http_methods(["GET", "POST"])
def edit(request: PageRequest, name: str) -> HttpResponse:
    employee = get_employee(name)
    if request.method == "GET":
        return _panel(request, employee)
    form = EmployeeForm(employee, request.POST)
    try:
        employee = actions.edit_employee(request.caller, employee, **form.changes())
    except ChangedMeanwhile as refusal:
        return render(request, "shell/employee_outcome.html", {"form": form, "refusal": refusal})
    saved = _("Saved %(name)s. Its seats in teams keep their own settings until you replace them.")
    return done((saved if seats_with_a_copy(employee) else _("Saved %(name)s.")) % {"name": employee.name})


@require_POST
def remove(request: PageRequest, name: str) -> HttpResponse:
    employee = get_employee(name)
    actions.remove_employee(request.caller, employee)
    return done(_("Removed %(name)s.") % {"name": employee.name})


@require_POST
def reset(request: PageRequest) -> HttpResponse:
    actions.reset_employees(request.caller)
    return done(_("The default employees are restored."))


@require_GET
def runtime_fields(request: PageRequest) -> HttpResponse:
    """The fields that depend on the runtime, filled with its defaults or, back on the saved one, with what is saved."""
    employee = _on_defaults(get_runtime(request.GET.get("runtime", "")))
    if saved := Employee.objects.filter(pk=whole_number(request.GET.get("employee"))).first():
        employee.command = saved.command
        employee = saved if saved.runtime == employee.runtime else employee
    return render(request, "shell/employee_runtime.html", _runtime_context(employee))


@require_GET
def prompt(request: PageRequest, name: str) -> HttpResponse:
    employee = get_employee(name)
    phase = one_of(request.GET.get("phase", "build"), PHASES, what=_("phase"))
    context = {"employee": employee, "phase": phase, "phases": PHASES, "sections": prompt_preview(employee, phase)}
    return render(request, "shell/employee_prompt.html", context)


def _on_defaults(runtime: Runtime) -> Employee:
    return Employee(runtime=runtime.name, **runtime.starting_choices)


def _runtime_context(employee: Employee) -> dict[str, Any]:
    return {"employee": employee, "runtime": get_runtime(employee.runtime), "installed": available_runtimes()}


def _panel(request: PageRequest, employee: Employee) -> HttpResponse:
    context = _runtime_context(employee) | {
        "form": EmployeeForm(employee),
        "copies": seats_with_a_copy(employee),
        "runtimes": list(RUNTIMES),
        "access_levels": Access.choices,
        "skills": list(dict.fromkeys([*(skill.name for skill in list_skills(skills_folder())), *employee.skills])),
        "others": Employee.objects.exclude(pk=employee.pk).only("name"),
    }
    return render(request, "shell/employee.html", context)
