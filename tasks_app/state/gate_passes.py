"""Has this passed? The one answer, for the gates, the transitions, the cards and the receipt."""

from collections.abc import Iterable

from tasks_app.models import Gate, GateResult, Outcome, Stage, Status, Task, TaskKind

GATE_OF_STAGE: dict[str, Gate] = {
    Stage.AUDIT: Gate.PLAN,
    Stage.PLAN: Gate.PLAN,
    Stage.CHECKS: Gate.CHECKS,
    Stage.V1: Gate.V1,
    Stage.PICK: Gate.PICK,
    Stage.V2: Gate.V2,
    Stage.APPROVAL: Gate.APPROVAL,
    Stage.MERGE: Gate.MERGE,
    Stage.MERGE_CHECK: Gate.MERGE,
}
PLAN_STAGES = (Stage.AUDIT, Stage.PLAN)
VERIFIERS = (Gate.V1, Gate.V2)


def needs_plan(task: Task) -> bool:
    plannable = not task.only_reads and task.kind in (TaskKind.TASK, TaskKind.DISPATCH, TaskKind.GOAL)
    return task.team.plan_gate and plannable and not task.plan_approved


def judging_stages(task: Task) -> list[Stage]:
    """The gates at which a reviewer or the owner judges what anyone writes for this task."""
    team, is_whole = task.team, task.parent_id is None and task.contest_id is None
    wanted = {Stage.V1: team.v1, Stage.V2: team.v2 and is_whole, Stage.APPROVAL: team.approval and is_whole}
    return [stage for stage, is_wanted in wanted.items() if is_wanted]


def required_stages(task: Task) -> list[Stage]:
    """The gates between a task's work and the merge queue. Only the very commit that git wrote needs no judge."""
    if task.forced:
        return []
    needs_check = bool(task.team.check_command) and (task.has_change or not task.only_reads)
    needs_judge = not task.commit or task.commit != task.generated_commit
    return [Stage.CHECKS] * needs_check + judging_stages(task) * needs_judge


def last_words(task: Task, results: Iterable[GateResult] | None = None) -> dict[str, GateResult]:
    """Each gate's latest result for the task's present commit. Give `results`, oldest first, to spare the query.

    A pass lapses when the task is handed in again. A failure stands until the gate says otherwise.
    """
    results = task.gates.all() if results is None else results
    latest = {result.gate: result for result in results if result.commit == task.commit}
    return {gate: result for gate, result in latest.items() if not _has_lapsed(result, task)}


def next_stage(task: Task) -> Stage:
    """The first gate that has yet to pass the task's commit, else the merge queue. No attempt gets past the pick."""
    required = [] if task.is_contest else required_stages(task)
    passed = _gates_with(Outcome.PASS, last_words(task, GateResult.objects.filter(task=task))) if required else set()
    last = Stage.PICK if task.competes else Stage.MERGE
    return next((stage for stage in required if GATE_OF_STAGE[stage] not in passed), last)


def verdict_label(task: Task) -> str:
    """For a done task: verified, checked or unverified. Prefetch `gates` to label many."""
    if task.status != Status.DONE:
        return ""
    words = last_words(task)
    passed, failed = _gates_with(Outcome.PASS, words), _gates_with(Outcome.FAIL, words)
    if task.forced or failed & {Gate.CHECKS, *VERIFIERS}:
        return "unverified"
    if passed.intersection(VERIFIERS):
        return "verified"
    return "checked" if Gate.CHECKS in passed else "unverified"


def _has_lapsed(result: GateResult, task: Task) -> bool:
    return result.outcome == Outcome.PASS and task.submitted_at is not None and result.created_at < task.submitted_at


def _gates_with(outcome: Outcome, words: dict[str, GateResult]) -> set[str]:
    return {gate for gate, result in words.items() if result.outcome == outcome}
