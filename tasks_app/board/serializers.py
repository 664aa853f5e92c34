"""Tasks as JSON, for the API and the MCP tools."""

from collections import defaultdict

from django.db.models import QuerySet
from typing_extensions import TypedDict

from jaw_web.api import timestamp
from tasks_app.board.models import Dependency, Task
from tasks_app.board.queries import Explainer
from tasks_app.gates.receipt import receipt_markdown, verdict_label
from tasks_app.teams.models import Team
from tasks_app.workspaces.places import artifacts_folder, repository_of


class TaskJson(TypedDict):
    id: int
    team: str
    kind: str
    title: str
    description: str
    dod: str
    priority: int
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


class GateJson(TypedDict):
    gate: str
    outcome: str
    commit: str
    by: str
    text: str


class NoteJson(TypedDict):
    kind: str
    by: str
    text: str
    path: str
    line: int | None


class TaskDetailJson(TaskJson):
    phase: str
    plan: str
    rounds: int
    activity: str
    needs_owner: bool
    subtasks: list[int]
    runs: list[int]
    gates: list[GateJson]
    notes: list[NoteJson]
    verdict: str | None
    receipt: str
    files: list[str]
    artifacts: str | None
    created_at: str | None
    finished_at: str | None


def tasks_json(team: Team, tasks: QuerySet[Task]) -> list[TaskJson]:
    explainer = Explainer(team)
    names = dict(team.members.values_list("id", "name"))
    needs = defaultdict(list)
    for task_id, needed in (
        Dependency.objects.filter(task__in=tasks.values("id")).order_by("needs_id").values_list("task_id", "needs_id")
    ):
        needs[task_id].append(needed)
    return [_task(team, task, explainer, names.get(task.member_id or 0), needs.get(task.id, [])) for task in tasks]


def task_json(task: Task) -> TaskJson:
    needs = list(Dependency.objects.filter(task=task).order_by("needs_id").values_list("needs_id", flat=True))
    return _task(task.team, task, Explainer(task.team), task.member.name if task.member else None, needs)


def task_detail_json(task: Task) -> TaskDetailJson:
    team = task.team
    changed = bool(task.base and task.commit) and task.has_change
    files = [each.path for each in repository_of(team).changes(task.base, task.commit)] if changed else []
    turns = list(task.turns.values_list("setup_id", "run_id", "open", "run__activity"))
    return {
        **task_json(task),
        "phase": task.phase,
        "plan": task.plan,
        "rounds": task.rounds,
        "activity": next((activity or "" for *_, is_open, activity in turns if is_open), ""),
        "needs_owner": task.needs_owner,
        "subtasks": list(task.subtasks.order_by("id").values_list("id", flat=True)),
        "runs": [run for turn in turns for run in turn[:2] if run],
        "gates": list(task.gates.values("gate", "outcome", "commit", "by", "text")),
        "notes": list(task.notes.values("kind", "by", "text", "path", "line")),
        "verdict": verdict_label(task) or None,
        "receipt": receipt_markdown(task),
        "files": files,
        "artifacts": str(artifacts_folder(task)) if team.is_scratch and files else None,
        "created_at": timestamp(task.created_at),
        "finished_at": timestamp(task.finished_at),
    }


def _task(team: Team, task: Task, explainer: Explainer, agent: str | None, needs: list[int]) -> TaskJson:
    reason, detail = explainer.why(task)
    return {
        "id": task.id,
        "team": team.name,
        "kind": task.kind,
        "title": task.title,
        "description": task.description,
        "dod": task.dod,
        "priority": task.priority,
        "status": task.status,
        "stage": task.stage or None,
        "reason": reason or None,
        "detail": detail or None,
        "agent": agent,
        "depends_on": needs,
        "parent": task.parent_id,
        "result": task.result,
        "branch": team.task_branch(task.id) if task.commit and not task.branch_pruned else None,
        "commit": task.commit or None,
    }
