"""The staff that a new panel starts with."""

from pathlib import Path

from django.conf import settings

from employees.models import Access, Employee, Host
from employees.roster.availability import available_runtimes, default_runtime
from employees.roster.fields import clean_profile
from jaw_web.db import writing
from jaw_web.live.publish import publish
from jaw_web.names import name_key

DEFAULT_EMPLOYEES = {
    "Frontend": {"role": "frontend"},
    "Backend": {"role": "backend"},
    "Documentation": {"role": "documentation"},
    "Data": {"role": "data"},
    "Reviewer": {"role": "reviewer", "access": Access.READ_ONLY},
}
SEEDED_FILE = "roster-seeded"


def restore_defaults() -> list[Employee]:
    """Call it inside a write transaction. A default that exists keeps its row, and so its seats and its record."""
    runtime = default_runtime()
    restored = []
    for name, fields in DEFAULT_EMPLOYEES.items():
        if Employee.objects.filter(key=name_key(name), is_default=False).exists():
            continue  # the user's own has that name
        values = Employee(**clean_profile(runtime=runtime, **fields)).profile_values()
        values |= {"is_default": True, "on_any_runtime": True}
        restored.append(Employee.objects.update_or_create(key=name_key(name), defaults={"name": name, **values})[0])
    return restored


def ensure_default_employees() -> None:
    """Hire them on the first start only, so that a removed one stays removed."""
    seeded = Path(settings.JAW_HOME) / SEEDED_FILE
    if seeded.exists():
        return
    with writing():
        if not Employee.objects.exists():
            restore_defaults()
    seeded.touch()


def move_defaults_to_an_installed_cli() -> None:
    """Those whose runtime, model and effort the user has left alone."""
    available = available_runtimes()
    # A cluster's worker that is away for now still has its CLIs.
    elsewhere = [name for host in Host.objects.all() for name in host.runtimes] if settings.JAW_CLUSTER else []
    stranded = Employee.objects.filter(on_any_runtime=True).exclude(runtime__in=[*available, *elsewhere])
    if not stranded.exists() or (runtime := default_runtime()) not in available:
        return
    with writing():
        for employee in stranded:
            for column, value in clean_profile(runtime=runtime).items():
                setattr(employee, column, value)
            employee.save()
        publish("panel", {"kind": "roster"})
