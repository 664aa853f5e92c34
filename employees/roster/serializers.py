"""Employees and runtimes as JSON, for the API and the MCP tools."""

from typing import cast

from typing_extensions import TypedDict

from employees.models import Employee
from employees.roster.fields import PROFILE
from employees.runtimes.base import Runtime
from jaw_web.access.caller import Caller
from jaw_web.shapes import showing, shown


@showing(PROFILE)
class EmployeeJson(TypedDict):
    name: str
    fallback: str | None


class RuntimeJson(TypedDict):
    name: str
    binary: str
    installed: bool
    default_model: str
    default_effort: str
    tested: bool
    install_hint: str


def employee_json(employee: Employee, caller: Caller) -> EmployeeJson:
    fallback = employee.fallback.name if employee.fallback else None
    profile = shown(PROFILE, vars(employee) | {"role": employee.specialty, "fallback": fallback}, caller)
    return cast(EmployeeJson, {"name": employee.name, **profile})


def runtime_json(runtime: Runtime, *, installed: bool) -> RuntimeJson:
    return {
        "name": runtime.name,
        "binary": runtime.binary,
        "installed": installed,
        "default_model": runtime.default_model,
        "default_effort": runtime.default_effort,
        "tested": runtime.tested,
        "install_hint": runtime.install_hint,
    }
