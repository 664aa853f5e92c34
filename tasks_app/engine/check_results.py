"""What the end of a check's run means. Anything but a clear answer is no answer."""

from employees.models import Run, RunStatus
from employees.runs.environment import denial_hint
from employees.runtimes.base import Trouble
from tasks_app.engine.check_place import place_hint
from tasks_app.engine.gate_results import output_of
from tasks_app.models import CheckedTree, Purpose, Turn
from tasks_app.state import batches
from tasks_app.state.check_plan import NO_ANSWER

CANNOT_RUN = (126, 127)  # the shell's words for "not executable" and "not found"


def is_an_answer(run: Run) -> bool:
    return run.status == RunStatus.FINISHED or (run.trouble == Trouble.OTHER and run.exit_code not in CANNOT_RUN)


def record_checked_tree(turn: Turn, tree: str, run: Run) -> CheckedTree:
    checked = CheckedTree.objects.filter(team=turn.team, tree=tree).first() or CheckedTree(team=turn.team, tree=tree)
    checked.turn, checked.passed = turn, run.status == RunStatus.FINISHED
    if checked.passed:
        checked.flaky, checked.failures, checked.output = checked.failures > 0, 0, ""
    else:
        output = output_of(run)
        checked.failures += 1
        ending = f"`{turn.team.check_command}` exited with {run.exit_code}."
        checked.output = f"{ending}\n\n{output}\n\n{place_hint(output, turn.team) or denial_hint(output)}".strip()
    checked.save()
    return checked


def handle_answer(turn: Turn, run: Run, tree: str) -> None:
    """The merge queue's job reads the records, and decides what comes of a failure."""
    if (checked := record_checked_tree(turn, tree, run)).passed:
        batches.batch_passed(turn, checked, output_of(run))
    else:
        batches.batch_failed(turn, checked.output)


def handle_no_answer(turn: Turn) -> None:
    """For a check that belongs to no single task. The tasks go on until one meets the trouble alone, and reports it."""
    if turn.purpose == Purpose.BASE_CHECK:
        batches.stop_waiting_for_green(batches.tasks_waiting_on(turn))
    else:
        batches.batch_failed(turn, NO_ANSWER)
