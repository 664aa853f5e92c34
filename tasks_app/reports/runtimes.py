"""Which agent CLIs are there. Nothing is launched to find out."""

from django.conf import settings

from employees.runs.models import Host
from employees.runtimes.base import Runtime
from employees.runtimes.registry import RUNTIMES, is_installed


def announced_runtimes() -> set[str]:
    """As the machines that run agents last reported. This is cheap enough for every page."""
    return {name for host in Host.objects.all() if host.is_alive for name in host.runtimes}


def available_runtimes() -> list[str]:
    if settings.JAW_CLUSTER:
        announced = announced_runtimes()
        return [name for name in RUNTIMES if name in announced]
    return [name for name, runtime in RUNTIMES.items() if is_installed(runtime)]


def runtime_list() -> dict[str, list[Runtime]]:
    """One runtime for each program, since several may drive the same one."""
    available = available_runtimes()
    programs: dict[str, Runtime] = {}
    for runtime in RUNTIMES.values():
        if runtime.binary:
            programs.setdefault(runtime.binary, runtime)
    missing = [runtime for runtime in programs.values() if runtime.name not in available]
    return {
        "found": [runtime for runtime in programs.values() if runtime.name in available],
        "missing": [runtime for runtime in missing if runtime.tested],
        "untested": [runtime for runtime in missing if not runtime.tested],
    }
