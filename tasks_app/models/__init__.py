"""The tables and their choices."""

from tasks_app.models.access_requests import AccessKind, AccessRequest
from tasks_app.models.gates import Batch, CheckedTree, Gate, GateResult, Outcome
from tasks_app.models.messages import OWNER_INBOX, Alert, Message
from tasks_app.models.pull_requests import (
    OPEN_PULL_STATES,
    CiState,
    Feedback,
    FeedbackKind,
    GitHubServer,
    PullRequest,
    PullState,
    ReviewState,
)
from tasks_app.models.pushes import Push
from tasks_app.models.schedules import Firing, Schedule
from tasks_app.models.search import SearchEntry, SearchProgress
from tasks_app.models.shipments import OPEN_SHIPMENT_STATES, Delivery, Landing, Shipment, ShipmentState
from tasks_app.models.spending import PastRun
from tasks_app.models.takeovers import Interruption, OpenFolder
from tasks_app.models.task_files import Attachment, Blob, Evidence, StoredFile
from tasks_app.models.tasks import (
    FINISHED,
    ON_A_TIMER,
    ON_ITS_WAY,
    PASSING_REASONS,
    TAKEN_BACK,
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
    "OPEN_PULL_STATES",
    "OPEN_SHIPMENT_STATES",
    "OWNER_INBOX",
    "PASSING_REASONS",
    "SCRATCH",
    "TAKEN_BACK",
    "UNFINISHED",
    "AccessKind",
    "AccessRequest",
    "Alert",
    "Attachment",
    "AuditEntry",
    "Backend",
    "Batch",
    "Blob",
    "CheckedTree",
    "CiState",
    "Delivery",
    "Dependency",
    "Evidence",
    "Feedback",
    "FeedbackKind",
    "Firing",
    "Gate",
    "GateResult",
    "GitHubServer",
    "HostCall",
    "Interruption",
    "Landing",
    "Member",
    "Message",
    "Note",
    "NoteKind",
    "OpenFolder",
    "Outcome",
    "PastRun",
    "Phase",
    "PullRequest",
    "PullState",
    "Purpose",
    "Push",
    "Reason",
    "ReviewState",
    "Role",
    "Schedule",
    "SearchEntry",
    "SearchProgress",
    "Shipment",
    "ShipmentState",
    "Stage",
    "Status",
    "StoredFile",
    "Task",
    "TaskKind",
    "Team",
    "TeamState",
    "Turn",
    "Why",
]
