"""A task's proof, as Markdown for a pull request: every gate, who judged, and which commit."""

import re
from collections import defaultdict

from django.db.models import Q

from employees.models import Run
from tasks_app.models import Delivery, Evidence, Gate, GateResult, Outcome, Reason, Status, Task
from tasks_app.state.attempts import attempts_at
from tasks_app.state.gate_passes import last_words, verdict_label
from tasks_app.state.task_files import evidence_of

OUTCOME_WORDS = {Outcome.PASS: "passed", Outcome.FAIL: "failed", Outcome.ERROR: "could not verify"}
VERDICT_SENTENCES = {
    "verified": "Verified independently.",
    "checked": "Passed the checks; no verifier judged it.",
    "unverified": "Unverified: no check or verifier passed this commit, or one of them failed it.",
}
LONGEST_CELL = 200
LONGEST_GATE_CELL = 2000  # what was checked is never cut, and may name a hundred tasks
LONGEST_ENDING = 100  # of a check's output, which shares its cell with what was checked


def receipt_markdown(task: Task, title: str = "") -> str:
    """For a pull request, `title` replaces the task's own, which may be what the user typed to an agent."""
    gates = list(task.gates.select_related("turn__run"))
    standing = VERDICT_SENTENCES.get(verdict_label(task), f"Status: {task.status}.")
    if task.forced and task.status == Status.DONE:
        standing = "Unverified: the owner forced it past the gates."
    parts = [
        f"## #{task.pk} {_cell(title or task.title, 500)}",
        f"**{standing}** {_whereabouts(task)}".strip(),
        _quoted(task.result),
    ]
    if task.dod:
        parts += ["### Definition of done", _quoted(task.dod)]
    if gates:
        rows = [_gate_row(result, is_public=bool(title)) for result in gates]
        parts += ["### Gates", _table(["Gate", "Outcome", "Author's commit", "By", "Notes"], rows, LONGEST_GATE_CELL)]
    if evidence := [_evidence_row(each) for each in evidence_of(task).exclude(blob=None)]:
        parts += ["### Evidence", _table(["File", "Task", "Commit", "Bytes"], evidence)]
    if subtasks := list(task.descendants.select_related("member").prefetch_related("gates").order_by("id")):
        parts += [
            "### Subtasks",
            _table(["Task", "Member", "Status", "Verdicts", "Rounds"], [*map(_task_row, subtasks)]),
        ]
    if attempts := [] if task.is_contest else list(attempts_at(task).prefetch_related("gates")):
        rows = [_attempt_row(task if each.reason == Reason.WON else each, each) for each in attempts]
        parts += ["### Attempts", _table(["Member", "Outcome", "Verdicts", "Branch"], rows)]
        parts += [_quoted(each.text) for each in gates if each.gate == Gate.PICK and each.outcome == Outcome.PASS]
    if spend := _spend_rows(task):
        parts += ["### Members and spend", _table(["Member", "Model", "Runs", "Tokens", "Cost"], spend)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _whereabouts(task: Task) -> str:
    """The commit as which the change has left. Until then, the one that the gates judge."""
    places = []
    if task.merged_commit and task.shipped:
        places.append(f"Commit `{task.merged_commit[:10]}` on `{task.team.target}`.")
    if delivery := Delivery.objects.filter(task=task).first():
        places.append(f"Commit `{delivery.commit[:10]}` on `{delivery.branch}`.")
        if delivery.checked:
            places.append("The check passed on that commit's files.")
        if delivery.carried:
            places.append(
                f"The branch also carries the tasks {', '.join(map(str, delivery.carried))}, which this needs."
            )
    return " ".join(places) or (f"Commit `{task.commit[:10]}`." if task.commit else "")


def _gate_row(result: GateResult, *, is_public: bool) -> list[str]:
    turn = result.turn
    judge = f"{result.by} ({_model(turn.run)})" if turn and turn.run and turn.run.is_agent else result.by
    stand_in = f"{turn.stand_in_reason} " if turn and turn.stand_in else ""
    outcome = OUTCOME_WORDS[Outcome(result.outcome)]
    is_chat = result.outcome == Outcome.FAIL and turn is None and result.gate in (Gate.APPROVAL, Gate.PLAN)
    text = _ending_of(result.text) if result.gate == Gate.CHECKS else result.text
    notes = f"{result.what_was_checked} {_one_line(stand_in + ('' if is_public and is_chat else text))}"
    return [str(result.get_gate_display()), outcome, result.commit[:10], judge, notes]


def _ending_of(output: str) -> str:
    """A test suite sums up at its end, and the start of a long output is only its progress."""
    if len(output) <= LONGEST_ENDING:
        return output
    tail = output.rstrip()[-LONGEST_ENDING:]
    _cut_line, _, whole_lines = tail.partition("\n")
    return f"… {whole_lines or tail}"


def _evidence_row(file: Evidence) -> list[str]:
    return [file.name, str(file.task_id), file.commit[:10], f"{file.size:,}"]


def _task_row(task: Task) -> list[str]:
    verdicts = ", ".join(f"{each.gate} {each.outcome}" for each in task.gates.all() if each.gate != Gate.MERGE)
    status = "done, forced" if task.forced and task.status == Status.DONE else task.status
    attempts = task.rounds + (task.status == Status.DONE)
    return [str(task), task.member.name if task.member else "", status, verdicts, str(attempts)]


def _attempt_row(work: Task, attempt: Task) -> list[str]:
    """`work` is the row that holds the attempt's history: for the winner, the task itself."""
    words = last_words(work)
    verdicts = ", ".join(f"{gate} {words[gate].outcome}" for gate in (Gate.CHECKS, Gate.V1) if gate in words)
    outcome = "picked" if attempt.picked else "failed" if attempt.status == Status.FAILED else "not picked"
    return [str(attempt.member), outcome, verdicts, work.branch if work.has_change and not work.branch_pruned else ""]


def _spend_rows(task: Task) -> list[list[str]]:
    parts = Q(turn__task=task) | Q(turn__task__root=task)
    if not task.is_contest:  # until then its receipt is open to agents that must not learn of their rivals' runs
        parts |= Q(turn__task__contest=task)
    runs = Run.objects.filter(parts, is_agent=True)
    by_seat: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in runs.select_related("turn").defer("answer", "progress").order_by("id"):
        stand_in = f". {run.turn.stand_in_reason}" if run.turn.stand_in else ""
        by_seat[run.agent, _model(run) + stand_in].append(run)
    rows = [[name, model, *_totals(its_runs)] for (name, model), its_runs in by_seat.items()]
    return [*rows, ["Total", "", *_totals([run for each in by_seat.values() for run in each])]] if rows[1:] else rows


def _totals(runs: list[Run]) -> list[str]:
    costs = [run.cost_usd for run in runs if run.cost_usd is not None]
    cost = "unknown" if not costs else f"{'at least ' * (len(costs) < len(runs))}${sum(costs):.2f}"
    return [str(len(runs)), f"{sum(run.input_tokens + run.output_tokens for run in runs):,}", cost]


def _model(run: Run) -> str:
    return run.runtime if run.model in ("", "default") else f"{run.runtime}, {run.model}"


def _table(heads: list[str], rows: list[list[str]], longest: int = LONGEST_CELL) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(_cell(text, longest) for text in line)} |" for line in lines)


def _cell(text: str, longest: int) -> str:
    return re.sub(r"[\\|<>`*\[\]]", r"\\\g<0>", _one_line(text, longest))


def _one_line(text: str, longest: int = LONGEST_CELL) -> str:
    flat = " ".join(text[: 4 * longest].split())
    return flat if len(flat) <= longest else f"{flat[:longest]}…"


def _quoted(text: str) -> str:
    """An author's words are set off, so that they cannot pose as a line of the receipt."""
    return "\n".join(f"> {line}".rstrip() for line in text.replace("<", "&lt;").splitlines())
