"""A verifier whose verdict cannot be read is asked once more. The turns and the receipt show whether it has been."""

from employees.models import RunStatus
from tasks_app.models import GateResult, Turn


def turn_without_verdict(task_id: int, stage: str, *, before: Turn | None = None) -> Turn | None:
    """The task's last finished turn, if it judged the present commit at this stage and nothing has come of it."""
    turns = Turn.objects.filter(task=task_id, open=False, run__status=RunStatus.FINISHED)
    last = turns.exclude(pk=before.pk if before else 0).select_related("run", "task").last()
    if not (last and last.task) or last.halted or (last.purpose, last.commit) != (stage, last.task.commit):
        return None
    if last.task.submitted_at and last.task.submitted_at > last.started_at:  # as when a contest's attempts change
        return None
    return None if GateResult.objects.filter(task=task_id, created_at__gte=last.started_at).exists() else last
