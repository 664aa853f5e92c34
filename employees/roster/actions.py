"""Hiring, editing and removing employees. Only the owner may."""

from typing import Any

from django.utils.translation import gettext as _

from employees.models import Employee
from employees.roster.availability import default_runtime
from employees.roster.defaults import restore_defaults
from employees.roster.fields import changed_profile, require_command
from employees.roster.queries import find_employee
from employees.runtimes.registry import RUNTIMES
from jaw_web.access.caller import RESERVED_NAMES, Caller
from jaw_web.db import writing
from jaw_web.errors import Invalid, NotFound, Refused
from jaw_web.live.publish import publish
from jaw_web.names import clean_name, name_key

OF_A_RUNTIME = {"runtime", "model", "effort"}


def add_employee(caller: Caller, name: str, **fields: Any) -> Employee:
    caller.require_owner(_("add an employee"))
    fields["runtime"] = fields.get("runtime") or ("command" if fields.get("command") else default_runtime())
    with writing():
        return _save(Employee(), name, fields)


def edit_employee(caller: Caller, employee: Employee, **fields: Any) -> Employee:
    """Change the fields that are given. A new runtime without a model or an effort takes its own defaults."""
    caller.require_owner(_("edit an employee"))
    name = fields.pop("name", None)
    with writing():
        current = Employee.objects.filter(pk=employee.pk).first()
        if current is None:
            raise NotFound(_("%(name)s has been removed. Add the employee again.") % {"name": employee.name})
        if fields.get("command") and not fields.get("runtime") and RUNTIMES[current.runtime].binary:
            fields["runtime"] = "command"  # an agent CLI would ignore the command
        return _save(current, current.name if name is None else name, fields)


def remove_employee(caller: Caller, employee: Employee) -> None:
    """Its runs stay on record, and its seats in teams go on with their own copy of the profile."""
    caller.require_owner(_("remove an employee"))
    with writing():
        Employee.objects.filter(pk=employee.pk).delete()
        _announce()


def reset_employees(caller: Caller) -> list[Employee]:
    """Restore the default employees, and leave the user's own alone."""
    caller.require_owner(_("reset the employees"))
    with writing():
        _announce()
        return restore_defaults()


def _save(employee: Employee, name: str, fields: dict[str, Any]) -> Employee:
    employee.name = clean_name(name)
    employee.is_default &= employee.key == name_key(employee.name)  # renamed, it is the user's own
    employee.key = name_key(employee.name)
    if employee.key in RESERVED_NAMES:
        raise Invalid(_("The name “%(name)s” is the panel's own. Choose another.") % {"name": employee.name})
    namesake = find_employee(employee.name)
    if namesake and namesake.pk != employee.pk:
        raise Refused(
            _("There is already an employee named “%(name)s”. Edit that one, or choose another name.")
            % {"name": namesake.name}
        )
    columns = changed_profile(employee, **fields)
    employee.on_any_runtime &= all(columns[name] == getattr(employee, name) for name in columns.keys() & OF_A_RUNTIME)
    for column, value in columns.items():
        setattr(employee, column, value)
    require_command(employee.runtime, employee.command)
    if employee.pk and employee.fallback_id == employee.pk:
        raise Invalid(_("An employee cannot be its own fallback. Choose one on another runtime."))
    employee.save()
    _announce()
    return employee


def _announce() -> None:
    publish("panel", {"kind": "roster"})
