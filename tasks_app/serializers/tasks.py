"""Tasks as JSON, for the API and the MCP tools."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet
from typing_extensions import TypedDict

from jaw_web import prepared
from jaw_web.api import timestamp
from jaw_web.shapes import showing
from tasks_app.models import Delivery, Dependency, Note, Status, Task, Team, Turn
from tasks_app.serializers.attempts import AttemptJson, attempts_json
from tasks_app.serializers.pull_requests import PullRequestJson, pull_request_json
from tasks_app.serializers.task_files import EvidenceJson, FileJson, attachment_json, evidence_json
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.pull_requests import pull_of
from tasks_app.state.receipt import receipt_markdown
from tasks_app.state.task_draft import TASK_COLUMNS
from tasks_app.state.task_files import attachments_of, evidence_of
from tasks_app.state.wait_reasons import WaitReasons
from tasks_app.workspaces.commit_messages import written_message
from tasks_app.workspaces.diffs import artifacts_of, changed_paths


@showing(TASK_COLUMNS)
class TaskJson(TypedDict):
    id: int
    team: str
    kind: str
    status: str
    stage: str | None
    reason: str | None
    detail: str | None
    agent: str | None
    depends_on: list[int]
    parent: int | None
    result: str
    branch: str | None
    commit: str | None
    source: str | None


class GateJson(TypedDict):
    gate: str
    outcome: str
    commit: str
    by: str
    text: str
    tree: str
    checked_with: list[int]
    flaky: bool


class NoteJson(TypedDict):
    kind: str
    by: str
    text: str
    path: str
    line: int | None
    heard_at: str | None


class DeliveryJson(TypedDict):
    branch: str
    commit: str
    url: str | None
    needed: list[int]


class TaskOutcomeJson(TaskJson):
    plan: str
    activity: str
    version: str | None
    files: list[str]
    artifacts: str | None


class TaskDetailJson(TaskOutcomeJson):
    phase: str
    rounds: int
    needs_owner: bool
    taken_over: bool
    subtasks: list[int]
    attempts: list[AttemptJson]
    attempt_at: int | None
    runs: list[int]
    gates: list[GateJson]
    notes: list[NoteJson]
    verdict: str | None
    message: str | None
    merged_commit: str | None
    delivery: DeliveryJson | None
    pull_request: PullRequestJson | None
    receipt: str
    attachments: list[FileJson]
    evidence: list[EvidenceJson]
    created_at: str | None
    finished_at: str | None


# A long list is read as plain rows: making a model of each would take longer than all the rest.
_COLUMNS = (
    *TASK_COLUMNS,
    *("id", "kind", "member_id", "parent_id", "result", "commit", "source"),
    *("base", "branch_pruned", "status", "stage", "reason", "detail"),
)


def tasks_json(team: Team, tasks: QuerySet[Task]) -> list[TaskJson]:
    rows = tasks.values_list(*_COLUMNS)
    names = dict(team.members.values_list("id", "name"))
    return list(_described(team, rows, names, _dependencies_of(tasks.values("id"))))


def task_json(task: Task) -> TaskJson:
    row = [getattr(task, column) for column in _COLUMNS]
    names = {task.member.pk: task.member.name} if task.member else {}
    return next(_described(task.team, [row], names, prepared.rows(_dependencies_of, [task.pk])))


def task_outcome_json(task: Task) -> TaskOutcomeJson:
    files = changed_paths(task)
    activity = prepared.first(
        lambda task: Turn.objects.filter(task=task, open=True).values_list("run__activity", flat=True), task
    )
    return {
        **task_json(task),
        "plan": task.plan,
        "activity": activity or "",
        "version": task.version or None,
        "files": files,
        "artifacts": str(artifacts_of(task)) if task.team.is_scratch and files else None,
    }


def _note_json(note: Note) -> NoteJson:
    return {
        "kind": note.kind,
        "by": note.by,
        "text": note.text,
        "path": note.path,
        "line": note.line,
        "heard_at": timestamp(note.heard_at),
    }


def task_detail_json(task: Task, *, with_attempts: bool = False) -> TaskDetailJson:
    """Only the owner may be shown a task's attempts."""
    return {
        **task_outcome_json(task),
        "phase": task.phase,
        "rounds": task.rounds,
        "needs_owner": task.needs_owner,
        "taken_over": task.taken_over,
        "subtasks": list(task.subtasks.order_by("id").values_list("id", flat=True)),
        "attempts": attempts_json(task) if with_attempts else [],
        "attempt_at": task.contest_id,
        "runs": [run for turn in task.turns.values_list("setup_id", "run_id") for run in turn if run],
        "gates": list(task.gates.values("gate", "outcome", "commit", "by", "text", "tree", "checked_with", "flaky")),
        "notes": list(map(_note_json, task.notes.all())),
        "verdict": verdict_label(task) or None,
        "message": written_message(task) or None,
        "merged_commit": task.merged_commit or None,
        "delivery": next(map(_delivery_json, Delivery.objects.filter(task=task)), None),
        "pull_request": pull_request_json(pull) if (pull := pull_of(task)) else None,
        "receipt": receipt_markdown(task),
        "attachments": [attachment_json(each) for each in attachments_of(task)],
        "evidence": [evidence_json(each) for each in evidence_of(task)],
        "created_at": timestamp(task.created_at),
        "finished_at": timestamp(task.finished_at),
    }


def _delivery_json(delivery: Delivery) -> DeliveryJson:
    return {
        "branch": delivery.branch,
        "commit": delivery.commit,
        "url": delivery.url or None,
        "needed": delivery.carried,
    }


def _dependencies_of(task_ids: Iterable[Any]) -> QuerySet[Dependency, tuple[int, int]]:
    return (
        Dependency.objects.filter(task__in=task_ids).order_by("task_id", "needs_id").values_list("task_id", "needs_id")
    )


def _described(
    team: Team, rows: Iterable[Sequence[Any]], names: dict[int, str], dependencies: Iterable[tuple[int, int]]
) -> Iterator[TaskJson]:
    needs = defaultdict(list)
    for task_id, needed in dependencies:
        needs[task_id].append(needed)
    reasons = WaitReasons(team)
    derived = (Status.PENDING.value, Status.REVIEW.value)
    written, own = list(enumerate(TASK_COLUMNS)), slice(len(TASK_COLUMNS), None)
    for row in rows:
        pk, kind, member, parent, result, commit, source, base, pruned, status, stage, reason, detail = row[own]
        if status in derived:
            reason, detail = reasons.why_waiting(pk, stage, member, parent)
        task: Any = {
            "id": pk,
            "team": team.name,
            "kind": kind,
            "status": status,
            "stage": stage or None,
            "reason": reason or None,
            "detail": detail or None,
            "agent": names.get(member),
            "depends_on": needs.get(pk, []),
            "parent": parent,
            "result": result,
            "branch": team.task_branch(pk) if commit and commit != base and not pruned else None,
            "commit": commit or None,
            "source": source or None,
        }
        for place, name in written:
            task[name] = row[place]
        yield task
