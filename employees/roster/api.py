from ninja import Router

from employees.models import Employee
from employees.roster import actions
from employees.roster.availability import available_runtimes
from employees.roster.fields import PROFILE
from employees.roster.queries import get_employee, prompt_preview
from employees.roster.serializers import EmployeeJson, RuntimeJson, employee_json, runtime_json
from employees.runtimes.registry import RUNTIMES
from jaw_web.api import Body, Request
from jaw_web.names import one_of
from jaw_web.shapes import taking

router = Router(tags=["Employees"])


@taking(PROFILE)
class EmployeeChanges(Body):
    name: str | None = None


class NewEmployee(EmployeeChanges):
    name: str


@router.get("/employees", response=list[EmployeeJson])
def list_employees(request: Request) -> list[EmployeeJson]:
    return [employee_json(each, request.auth) for each in Employee.objects.select_related("fallback")]


@router.post("/employees", response=EmployeeJson)
def add_employee(request: Request, body: NewEmployee) -> EmployeeJson:
    return employee_json(actions.add_employee(request.auth, **body.given()), request.auth)


@router.get("/employees/{name}", response=EmployeeJson)
def show_employee(request: Request, name: str) -> EmployeeJson:
    return employee_json(get_employee(name), request.auth)


@router.patch("/employees/{name}", response=EmployeeJson)
def edit_employee(request: Request, name: str, body: EmployeeChanges) -> EmployeeJson:
    """Changes the fields that are given. An empty `fallback` clears it."""
    return employee_json(actions.edit_employee(request.auth, get_employee(name), **body.given()), request.auth)


@router.delete("/employees/{name}", response=EmployeeJson)
def remove_employee(request: Request, name: str) -> EmployeeJson:
    employee = get_employee(name)
    actions.remove_employee(request.auth, employee)
    return employee_json(employee, request.auth)


@router.get("/employees/{name}/prompt")
def preview_prompt(request: Request, name: str, phase: str = "build") -> list[dict[str, str]]:
    """The sections, each a `title` and a `text`, that a dispatch in this phase starts with."""
    request.auth.require_owner("read an employee's prompt")
    phase = one_of(phase, ("plan", "audit", "build", "check"), what="phase")
    return [{"title": each.title, "text": each.text} for each in prompt_preview(get_employee(name), phase)]


@router.post("/roster/reset", response=list[EmployeeJson])
def reset_employees(request: Request) -> list[EmployeeJson]:
    """Restores the default employees, and answers with the whole roster."""
    actions.reset_employees(request.auth)
    return list_employees(request)


@router.get("/runtimes", response=list[RuntimeJson])
def list_runtimes(request: Request) -> list[RuntimeJson]:
    available = available_runtimes()
    return [runtime_json(runtime, installed=name in available) for name, runtime in RUNTIMES.items()]
