"""Each feature folder defines its own tables; Django finds them here."""

from tasks_app.board.models import AuditEntry, Dependency, Note, Task
from tasks_app.gates.models import CheckedTree, GateResult
from tasks_app.inbox.models import Alert, Message
from tasks_app.scheduling.models import HostCall, Turn
from tasks_app.teams.models import Member, Team
from tasks_app.workspaces.models import Push

__all__ = [
    "Alert",
    "AuditEntry",
    "CheckedTree",
    "Dependency",
    "GateResult",
    "HostCall",
    "Member",
    "Message",
    "Note",
    "Push",
    "Task",
    "Team",
    "Turn",
]
