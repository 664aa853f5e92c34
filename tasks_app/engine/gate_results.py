"""Reading what a verifier said. Anything but a clear answer is no answer."""

from employees.models import Run
from employees.runs.markers import read_verdict
from jaw_web.phrase import Phrase
from tasks_app.models import Outcome, Purpose, Status, Task, Turn
from tasks_app.state import escalation, gates
from tasks_app.state.gate_passes import GATE_OF_STAGE
from tasks_app.state.second_ask import turn_without_verdict
from tasks_app.state.transitions import move

OUTPUT_CHARACTERS = 8000


def output_of(run: Run) -> str:
    cut = "…" * (len(run.answer) > OUTPUT_CHARACTERS)
    return f"{cut}{run.answer[-OUTPUT_CHARACTERS:]}".strip()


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
