"""The settings panel that opens from the sidebar."""

from typing import Any

from django.core import signing
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from employees.models import Access, Employee
from employees.prompts.skills import list_skills, skills_folder
from employees.roster import actions
from employees.roster.availability import available_runtimes, default_runtime
from employees.roster.fields import COLUMNS, PROFILE
from employees.roster.queries import get_employee, prompt_preview
from employees.runtimes.base import Runtime
from employees.runtimes.registry import RUNTIMES, get_runtime
from jaw_web.errors import Refused
from jaw_web.names import one_of
from jaw_web.pages import PageRequest, done, whole_number

TEXT_FIELDS = ("runtime", "model", "effort", "role", "instructions", "command", "access", "fallback")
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
    employee = actions.add_employee(request.caller, request.POST.get("name", ""), **_fields(request.POST))
    return done(_("Added %(name)s.") % {"name": employee.name})


@require_http_methods(["GET", "POST"])
def edit(request: PageRequest, name: str) -> HttpResponse:
    employee = get_employee(name)
    if request.method == "GET":
        return _panel(request, employee)
    employee = actions.edit_employee(request.caller, employee, **_changes(request.POST, employee))
    return done(_("Saved %(name)s.") % {"name": employee.name})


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
    """The fields that depend on the runtime, filled with its defaults."""
    employee = _on_defaults(get_runtime(request.GET.get("runtime", "")))
    employee.command = request.GET.get("command", "")
    return render(request, "shell/employee_runtime.html", _runtime_context(employee))


@require_GET
def prompt(request: PageRequest, name: str) -> HttpResponse:
    employee = get_employee(name)
    phase = one_of(request.GET.get("phase", "build"), PHASES, what=_("phase"))
    context = {"employee": employee, "phase": phase, "phases": PHASES, "sections": prompt_preview(employee, phase)}
    return render(request, "shell/employee_prompt.html", context)


def _on_defaults(runtime: Runtime) -> Employee:
    return Employee(runtime=runtime.name, **runtime.starting_choices)


def _fields(form: QueryDict) -> dict[str, Any]:
    return {
        **{name: form.get(name) for name in TEXT_FIELDS},
        **{name: whole_number(form.get(name)) for name in ("timeout", "silence") if form.get(name)},
        "own_tools": "own_tools" in form,
        "skills": form.getlist("skills"),
        "writable": form.get("writable", "").splitlines(),
        "env": form.get("env", "").replace(",", " ").split(),
    }


def _stored(employee: Employee) -> dict[str, Any]:
    """In the shape of `_fields`."""
    columns = {name: getattr(employee, COLUMNS.get(name, name)) for name in ("name", *PROFILE)}
    return columns | {"fallback": employee.fallback.name if employee.fallback else ""}


def _changes(form: QueryDict, employee: Employee) -> dict[str, Any]:
    """Only what the user changed, since someone else may have saved the employee while the panel was open."""
    typed, stored = {"name": form.get("name")} | _fields(form), _stored(employee)
    shown = signing.loads(signed) if (signed := form.get("shown")) else stored
    changed = {name: value for name, value in typed.items() if value is not None and _differ(value, shown[name])}
    for name, value in changed.items():
        if _differ(stored[name], shown[name]) and _differ(stored[name], value):
            text = _("Someone else changed “%(field)s” meanwhile. Nothing was saved. Open the employee again.")
            raise Refused(text % {"field": name.replace("_", " ")})
    # A new runtime would reset these two to its own defaults.
    return changed | ({name: typed[name] for name in ("model", "effort")} if "runtime" in changed else {})


def _differ(one: object, other: object) -> bool:
    """A browser sends its own line ends, and the skills in the order of the list."""
    if isinstance(one, list) and isinstance(other, list):
        return sorted(one) != sorted(other)
    return str(one).splitlines() != str(other).splitlines()


def _runtime_context(employee: Employee) -> dict[str, Any]:
    return {"employee": employee, "runtime": get_runtime(employee.runtime), "installed": available_runtimes()}


def _panel(request: PageRequest, employee: Employee) -> HttpResponse:
    context = _runtime_context(employee) | {
        "shown": signing.dumps(_stored(employee)),
        "runtimes": list(RUNTIMES),
        "access_levels": Access.choices,
        "skills": list(dict.fromkeys([*(skill.name for skill in list_skills(skills_folder())), *employee.skills])),
        "others": Employee.objects.exclude(pk=employee.pk).only("name"),
    }
    return render(request, "shell/employee.html", context)
