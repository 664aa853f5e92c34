"""The report that an author has to write anew when its task goes on."""

from employees.models import Run, RunStatus
from employees.runs.markers import read_ending
from tasks_app.engine.gate_results import output_of
from tasks_app.models import NoteKind, Purpose, Task

RUNS_SEARCHED = 20


def earlier_report(task: Task) -> str:
    """The result that was handed in. A question or a failed run's output may have taken its place since."""
    if not task.submitted_at:
        return ""
    runs = Run.objects.filter(turn__task=task, turn__purpose=Purpose.WORK).order_by("-id")[:RUNS_SEARCHED]
    is_a_failure = any(run.status != RunStatus.FINISHED and output_of(run) == task.result for run in runs)
    if not is_a_failure and not task.notes.filter(kind=NoteKind.QUESTION, text=task.result).exists():
        return task.result
    endings = (read_ending(run.answer) for run in runs)
    return next((ending.text for ending in endings if ending and ending.done), "")
