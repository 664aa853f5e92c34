"""The agent CLIs as the pages list them: found, missing and untested."""

from employees.roster.availability import available_runtimes
from employees.runtimes.base import Runtime
from employees.runtimes.registry import RUNTIMES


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
