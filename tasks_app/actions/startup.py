"""What the server calls as it starts and stops."""

import threading

from django.conf import settings

from employees.models import Run, RunStatus
from employees.roster.defaults import ensure_default_employees
from employees.runs.actions import announce_host
from tasks_app.actions.team_for_folder import ensure_scratch
from tasks_app.engine.previews import registry as previews
from tasks_app.engine.reconciler import reconcile_for_ever


def prepare() -> None:
    ensure_default_employees()
    ensure_scratch()


def start_reconciler() -> None:
    announce_host()  # before the first request, which may need somewhere to run
    previews.remove_leftovers()
    threading.Thread(target=reconcile_for_ever, name="reconciler", daemon=True).start()


def farewell() -> str:
    runs = list(Run.objects.filter(status=RunStatus.RUNNING, host=settings.JAW_HOST_NAME).select_related("turn__task"))
    if not runs:
        return "Nothing is running."
    lines = [f"  run {run.pk}: {run.agent}{_on_task(run)} (process {run.keeper_pid})" for run in runs]
    return "\n".join(
        [
            f"Still running ({len(runs)}), and picked up when the panel starts again:",
            *lines,
            "To stop one, start the panel and use `jaw run stop ID`. To interrupt them all until then, with their "
            f"files kept: kill {' '.join(str(run.keeper_pid) for run in runs)}",
        ]
    )


def _on_task(run: Run) -> str:
    turn = getattr(run, "turn", None)
    return f" on #{turn.task_id}" if turn and turn.task_id else ""
