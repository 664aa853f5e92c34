from django.utils.translation import gettext as _

from employees.models import Employee
from employees.prompts.assembly import Section, standing_sections
from employees.prompts.skills import skills_folder
from jaw_web.names import name_key, no_such


def find_employee(name: str) -> Employee | None:
    return Employee.objects.filter(key=name_key(name)).first() if name.isprintable() else None


def get_employee(name: str) -> Employee:
    employee = find_employee(name.strip())
    if employee is None:
        raise no_such(_("employee"), name, Employee.objects.values_list("name", flat=True))
    return employee


def prompt_preview(employee: Employee, phase: str = "build") -> list[Section]:
    """The standing prompt that a dispatch in this phase would start with."""
    return standing_sections(
        name=employee.name,
        role=employee.specialty,
        instructions=employee.instructions,
        skills=employee.skills,
        runtime=employee.runtime,
        phase=phase,
        user_skills=skills_folder(),
    )


def seats_with_a_copy(employee: Employee) -> list[tuple[str, str]]:
    """The team and the name of each member that an edit of the employee does not reach."""
    if employee.pk is None:
        return []
    return list(employee.seats.filter(follows_employee=False, removed=False).values_list("team__name", "name"))
