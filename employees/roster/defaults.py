"""The staff that a new panel starts with."""

import shutil
from pathlib import Path

from django.conf import settings

from employees.roster.fields import clean_profile
from employees.roster.models import Access, Employee
from employees.runs.models import Host
from employees.runtimes.registry import RUNTIMES
from jaw_web.db import writing
from jaw_web.names import name_key

DEFAULT_EMPLOYEES = {
    "Frontend": {"role": "frontend"},
    "Backend": {"role": "backend"},
    "Documentation": {"role": "documentation"},
    "Data": {"role": "data"},
    "Reviewer": {"role": "reviewer", "access": Access.READ_ONLY},
}
PREFERRED_RUNTIMES = ("claude", "codex", "gemini", "copilot", "opencode")
SEEDED_FILE = "roster-seeded"


def default_runtime() -> str:
    """The most proven runtime that is installed, here or on a worker. With none, the one to install first."""
    installed = {name for name, runtime in RUNTIMES.items() if runtime.binary and shutil.which(runtime.binary)}
    if settings.JAW_CLUSTER:
        announced = {name for host in Host.objects.all() if host.is_alive for name in host.runtimes}
        installed = {name for name in announced if name in RUNTIMES and RUNTIMES[name].binary} or installed
    return next((name for name in (*PREFERRED_RUNTIMES, *RUNTIMES) if name in installed), PREFERRED_RUNTIMES[0])


def restore_defaults() -> list[Employee]:
    """Call it inside a write transaction. An employee that exists keeps its row, and so its seats and its record."""
    runtime = default_runtime()
    restored = []
    for name, fields in DEFAULT_EMPLOYEES.items():
        values = Employee(**clean_profile(runtime=runtime, **fields)).profile_values()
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
