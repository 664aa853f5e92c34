"""Reading what a verifier said. Anything but a clear answer is no answer."""

from employees.models import Run
from employees.runs.markers import Pick, read_pick, read_verdict
from jaw_web.access.caller import PANEL
from jaw_web.phrase import Phrase, joined
from tasks_app.models import Outcome, Purpose, Status, Task, Turn
from tasks_app.state import contests, escalation, gates
from tasks_app.state.attempts import lettered
from tasks_app.state.gate_passes import GATE_OF_STAGE
from tasks_app.state.second_ask import turn_without_verdict
from tasks_app.state.transitions import move

OUTPUT_CHARACTERS = 8000


def output_of(run: Run) -> str:
    cut = "…" * (len(run.answer) > OUTPUT_CHARACTERS)
    return f"{cut}{run.answer[-OUTPUT_CHARACTERS:]}".strip()


def handle_verdict(turn: Turn, task: Task, run: Run) -> None:
    unclear = turn_without_verdict(task.pk, turn.purpose, before=turn)
    verdict = _read_pick(task, run.answer) if turn.purpose == Purpose.PICK else read_verdict(run.answer)
    first_answer = output_of(unclear.run) if unclear and unclear.run else ""
    if verdict is None and unclear is None:
        move(task, Status.REVIEW, retries=0)  # to be asked once more
        return
    if verdict is None:
        problem = Phrase("%(name)s gave no verdict. Retry asks it again.", name=run.agent)
        gates.could_not_verify(task, run.agent, problem, turn, output_of(run) or first_answer)
        return
    findings = verdict.findings or first_answer
    if isinstance(verdict, Pick):
        _settle(turn, task, run, verdict.letter, findings)
        return
    outcome = Outcome.PASS if verdict.passed else Outcome.FAIL
    result = gates.record(task, GATE_OF_STAGE[turn.purpose], outcome, run.agent, findings, turn)
    if not verdict.passed:
        gates.send_back(task, result)
    elif turn.purpose == Purpose.AUDIT:
        escalation.ask_for_plan_approval(task, retries=0)
    else:
        gates.advance(task, retries=0)


def _read_pick(contest: Task, answer: str) -> Pick | None:
    pick = read_pick(answer)
    return pick if pick and pick.letter in lettered(contest) else None


def _settle(turn: Turn, contest: Task, run: Run, letter: str, reasons: str) -> None:
    """The reasons speak of letters, so the receipt says who each one was."""
    attempts = lettered(contest)
    key = ", ".join(f"{each}: {attempt.member}" for each, attempt in attempts.items())
    choice = Phrase("Picked %(letter)s, without knowing the authors (%(key)s).", letter=letter, key=key)
    contests.pick(attempts[letter], PANEL, judge=run.agent, reasons=joined("\n\n", choice, reasons), turn=turn)
