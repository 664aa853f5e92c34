"""Each feature folder defines its own tables; Django finds them here."""

from employees.roster.models import Employee
from employees.runs.models import Account, Host, LogChunk, Run, RunEvent, RunPrompt

__all__ = ["Account", "Employee", "Host", "LogChunk", "Run", "RunEvent", "RunPrompt"]
