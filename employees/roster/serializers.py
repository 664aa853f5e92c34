"""Employees and runtimes as JSON, for the API and the MCP tools."""

from typing import NotRequired

from typing_extensions import TypedDict

from employees.models import Employee
from employees.runtimes.base import Runtime
from jaw_web.access.caller import Caller


class EmployeeJson(TypedDict):
    name: str
    runtime: str
    model: str
    effort: str
    role: str
    access: str
    skills: list[str]
    fallback: str | None
    timeout: int
    silence: int
    instructions: NotRequired[str]
    command: NotRequired[str]
    writable: NotRequired[list[str]]
    env: NotRequired[list[str]]


class RuntimeJson(TypedDict):
    name: str
    binary: str
    installed: bool
    default_model: str
    default_effort: str
    tested: bool
    install_hint: str


def employee_json(employee: Employee, caller: Caller) -> EmployeeJson:
    shown: EmployeeJson = {
        "name": employee.name,
        "runtime": employee.runtime,
        "model": employee.model,
        "effort": employee.effort,
        "role": employee.specialty,
        "access": employee.access,
        "skills": employee.skills,
        "fallback": employee.fallback.name if employee.fallback else None,
        "timeout": employee.timeout,
        "silence": employee.silence,
    }
    if caller.is_owner:  # a command line or an instruction may hold a secret
        shown["instructions"] = employee.instructions
        shown["command"] = employee.command
        shown["writable"] = employee.writable
        shown["env"] = employee.env
    return shown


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
