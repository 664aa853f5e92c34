"""Reading what a check or a verifier said. Anything but a clear answer is no answer."""

from employees.models import Run, RunStatus
from employees.runs.environment import denial_hint
from employees.runs.markers import read_verdict
from employees.runtimes.base import Trouble
from jaw_web.phrase import Phrase
from tasks_app.models import CheckedTree, Gate, GateResult, Outcome, Purpose, Stage, Status, Task, Team, Turn
from tasks_app.state import escalation, gates
from tasks_app.state.gate_passes import GATE_OF_STAGE
from tasks_app.state.second_ask import turn_without_verdict
from tasks_app.state.transitions import move

OUTPUT_CHARACTERS = 8000
CANNOT_RUN = (126, 127)  # the shell's words for "not executable" and "not found"
BASE_FAILS_TOO = "The checks also fail without this change, on the commit that it started from."


def is_an_answer(run: Run) -> bool:
    return run.status == RunStatus.FINISHED or (run.trouble == Trouble.OTHER and run.exit_code not in CANNOT_RUN)


def output_of(run: Run) -> str:
    cut = "…" * (len(run.answer) > OUTPUT_CHARACTERS)
    return f"{cut}{run.answer[-OUTPUT_CHARACTERS:]}".strip()


def record_checked_tree(team: Team, tree: str, run: Run) -> str:
    """Returns the check's output, with what explains a failure."""
    passed, output = run.status == RunStatus.FINISHED, output_of(run)
    if not passed:
        output = f"`{team.check_command}` exited with {run.exit_code}.\n\n{output}\n\n{denial_hint(output)}".strip()
    CheckedTree.objects.update_or_create(
        team=team, tree=tree, defaults={"passed": passed, "output": "" if passed else output}
    )
    return output


def handle_check_result(turn: Turn, task: Task, run: Run, tree: str) -> None:
    passed, output = run.status == RunStatus.FINISHED, record_checked_tree(task.team, tree, run)
    if turn.purpose == Purpose.BASE_CHECK:
        return_for_failed_checks(task, base_fails=not passed)
    elif turn.purpose == Purpose.MERGE_CHECK and passed:
        move(task, Status.REVIEW, stage=Stage.MERGE, retries=0)
    elif turn.purpose == Purpose.MERGE_CHECK:
        text = (
            f"It passes alone, but not with the work that has landed since, which is now in its worktree.\n\n{output}"
        )
        gates.send_back(task, gates.record(task, Gate.MERGE, Outcome.FAIL, run.agent, text, turn))
    else:
        gates.record(task, Gate.CHECKS, Outcome.PASS if passed else Outcome.FAIL, run.agent, output, turn)
        if passed:
            gates.advance(task, retries=0)
        elif task.has_change:
            move(task, Status.REVIEW, stage=Stage.BASE_CHECK, retries=0)
        else:
            return_for_failed_checks(task, base_fails=True)


def return_for_failed_checks(task: Task, *, base_fails: bool) -> None:
    failure = task.gates.filter(gate=Gate.CHECKS, outcome=Outcome.FAIL).latest("id")
    if base_fails:
        failure.text = f"{BASE_FAILS_TOO}\n\n{failure.text}"
        GateResult.objects.filter(pk=failure.pk).update(text=failure.text)
    gates.send_back(task, failure)


def handle_verdict(turn: Turn, task: Task, run: Run) -> None:
    verdict, unclear = read_verdict(run.answer), turn_without_verdict(task.pk, turn.purpose, before=turn)
    first_answer = output_of(unclear.run) if unclear and unclear.run else ""
    if verdict is None and unclear is None:
        move(task, Status.REVIEW, retries=0)  # to be asked once more
        return
    if verdict is None:
        problem = Phrase("%(name)s gave no verdict. Retry asks it again.", name=run.agent)
        gates.could_not_verify(task, run.agent, problem, turn, output_of(run) or first_answer)
        return
    outcome = Outcome.PASS if verdict.passed else Outcome.FAIL
    findings = verdict.findings or first_answer
    result = gates.record(task, GATE_OF_STAGE[turn.purpose], outcome, run.agent, findings, turn)
    if not verdict.passed:
        gates.send_back(task, result)
    elif turn.purpose == Purpose.AUDIT:
        escalation.ask_for_plan_approval(task, retries=0)
    else:
        gates.advance(task, retries=0)
