"""The tables and their choices."""

from employees.models.roster import Access, Employee, Profile
from employees.models.runs import (
    INTERRUPTED,
    Account,
    Host,
    LogChunk,
    Run,
    RunEvent,
    RunPrompt,
    RunStatus,
    run_folder,
    spool_folder,
)

__all__ = [
    "INTERRUPTED",
    "Access",
    "Account",
    "Employee",
    "Host",
    "LogChunk",
    "Profile",
    "Run",
    "RunEvent",
    "RunPrompt",
    "RunStatus",
    "run_folder",
    "spool_folder",
]
