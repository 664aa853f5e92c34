"""The tables and their choices."""

from tasks_app.models.gates import CheckedTree, Gate, GateResult, Outcome
from tasks_app.models.messages import OWNER_INBOX, Alert, Message
from tasks_app.models.pushes import Push
from tasks_app.models.tasks import (
    FINISHED,
    ON_A_TIMER,
    ON_ITS_WAY,
    PASSING_REASONS,
    UNFINISHED,
    AuditEntry,
    Dependency,
    Note,
    NoteKind,
    Phase,
    Reason,
    Stage,
    Status,
    Task,
    TaskKind,
)
from tasks_app.models.teams import SCRATCH, Backend, Member, Role, Team, TeamState
from tasks_app.models.turns import AUTHORING, CHECKING, JUDGING, HostCall, Purpose, Turn
from tasks_app.models.why import NO_REASON, Why

__all__ = [
    "AUTHORING",
    "CHECKING",
    "FINISHED",
    "JUDGING",
    "NO_REASON",
    "ON_A_TIMER",
    "ON_ITS_WAY",
    "OWNER_INBOX",
    "PASSING_REASONS",
    "SCRATCH",
    "UNFINISHED",
    "Alert",
    "AuditEntry",
    "Backend",
    "CheckedTree",
    "Dependency",
    "Gate",
    "GateResult",
    "HostCall",
    "Member",
    "Message",
    "Note",
    "NoteKind",
    "Outcome",
    "Phase",
    "Purpose",
    "Push",
    "Reason",
    "Role",
    "Stage",
    "Status",
    "Task",
    "TaskKind",
    "Team",
    "TeamState",
    "Turn",
    "Why",
]
