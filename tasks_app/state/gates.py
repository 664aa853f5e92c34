"""The order of the gates. Where a task goes next follows from its receipt, so no path can skip one."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from jaw_web.access.caller import PANEL, Caller
from jaw_web.errors import Forbidden, Refused
from jaw_web.phrase import Phrase, joined
from tasks_app.models import (
    FINISHED,
    JUDGING,
    Gate,
    GateResult,
    NoteKind,
    Outcome,
    Reason,
    Role,
    Stage,
    Status,
    Task,
    TaskKind,
    Team,
    Turn,
    Why,
)
from tasks_app.state import attempts, escalation
from tasks_app.state.adoption import adopt
from tasks_app.state.batch_rows import forget_checks
from tasks_app.state.gate_passes import GATE_OF_STAGE, PLAN_STAGES, needs_plan, next_stage
from tasks_app.state.landings import is_unmerged, record_landing
from tasks_app.state.pull_requests import send_fixes
from tasks_app.state.shipments import merge_automatically, open_merge, open_shipments, wake_shipment
from tasks_app.state.transitions import (
    add_note,
    cancel_for_parent,
    change_state,
    follow_attempts,
    move,
    reload_task,
    with_values,
)

FRESH_START: dict[str, Any] = {"retries": 0, "asked_for_marker": False, "followed_up": False}
OVERRIDDEN = Phrase("Unverified: forced by the owner, past the gates.")


def submit(task: Task, by: Caller = PANEL, **changes: Any) -> Task:
    """The work is in: start at the first gate."""
    return advance(task, by, submitted_at=timezone.now(), **FRESH_START, **changes)


def submit_if_the_owner_agrees(task: Task, why: Why, **changes: Any) -> Task:
    """It waits in front of the gates, where `resume` takes it up."""
    return move(
        task, Status.BLOCKED, why=why, stage=Stage.CHECKS, submitted_at=timezone.now(), **FRESH_START, **changes
    )


def advance(task: Task, by: Caller = PANEL, **changes: Any) -> Task:
    """Go on to the first gate that has yet to pass the task."""
    if task.taken_over:
        return move(task, Status.BLOCKED, by, **changes)
    changed = with_values(task, changes)
    stage = Stage.MERGE if task.landing else next_stage(changed)
    if stage == Stage.PICK:
        return _reach_the_pick(task, by, **changes)
    if stage == Stage.APPROVAL:
        why = Why(Reason.APPROVAL, Phrase("Waits for your approval. Look at its changes, then approve or reject."))
        return move(task, Status.BLOCKED, by, why, stage=stage, **changes)
    if stage == Stage.MERGE and not changed.has_change and not _is_still_writing(changed):
        return finish(task, by, **changes)
    return move(task, Status.REVIEW, by, stage=stage, **changes)


def _reach_the_pick(task: Task, by: Caller, **changes: Any) -> Task:
    if task.is_contest:
        return follow_attempts(task, by, **changes)
    if not task.picked:
        return move(task, Status.BLOCKED, by, attempts.WAITS_FOR_THE_PICK, stage=Stage.PICK, **changes)
    contest, work = adopt(task, by, **changes)
    return advance(contest, by, **work)


def begin_landing(*tasks: Task) -> bool:
    """From here on they cannot be called back. False if a gate was added meanwhile, to which they then go."""
    unproved = [task for task in tasks if next_stage(task) != Stage.MERGE]
    for task in unproved:
        advance(task, candidate="", candidate_onto="")
    for task in () if unproved else tasks:
        change_state(task, landing=True)
    return not unproved


def call_off_landing(task: Task) -> None:
    """Git has shown that the branch did not move."""
    change_state(task, landing=False)
    if task.parent and not task.parent.takes_subtasks:
        cancel_for_parent(task)


def finish(task: Task, by: Caller = PANEL, proof: dict[str, Any] | None = None, **changes: Any) -> Task:
    """`done`: the change has landed, or there was none."""
    landed = task.landing and bool(task.candidate)
    if landed:
        text = Phrase("Landed on %(branch)s as %(commit)s.", branch=task.bound_for, commit=task.candidate[:10])
        record(task, Gate.MERGE, Outcome.PASS, PANEL.name, text, **proof or {})
        record_landing(task)
    move(task, Status.DONE, by, shipped=not is_unmerged(task), **changes)
    if landed and task.kind == TaskKind.REVERT and task.follows:
        _mark_reverted(reload_task(task.follows), task)
    send_fixes(task)
    if task.hand_commit:  # a merge or a delivery may wait for those edits
        for shipment in open_shipments(task.team):
            wake_shipment(shipment)
    if task.team.auto_merge and (not task.shipped or task.kind == TaskKind.SYNC):
        merge_automatically(task.team)
    elif task.kind == TaskKind.SYNC and (merge := open_merge(task.team)):
        wake_shipment(merge)
    return task


def force_done(task: Task, by: Caller) -> Task:
    """Skip every gate but the merge itself. A run in progress is stopped, and its files are merged too."""
    if not by.is_owner or by == PANEL:
        raise Forbidden(_("Only the owner may force a task past its gates."))
    if task.landing:
        return task
    for subtask in list(task.subtasks.exclude(status__in=FINISHED)):
        move(reload_task(subtask), Status.CANCELLED, by)
    work = adopt(_idle_winner(task), by)[1] if task.is_contest else {}
    record(with_values(task, work), Gate.OVERRIDE, Outcome.PASS, by.name, OVERRIDDEN)
    work |= {"forced": True, "submitted_at": timezone.now(), "candidate": "", "candidate_onto": ""}
    return advance(reload_task(task), by, **work)


def _idle_winner(contest: Task) -> Task:
    winner = attempts.winner_of(contest)
    if winner is None or winner.turns.filter(open=True).exists():
        raise Refused(_("Pick an attempt at #%(id)s first, and let its run end or stop it.") % {"id": contest.pk})
    return winner


def submit_plan(task: Task, plan: str) -> Task:
    changes: dict[str, Any] = {"plan": plan, **FRESH_START}
    if task.team.members.filter(role=Role.REVIEWER, removed=False).exclude(pk=task.member_id or 0).exists():
        return move(task, Status.REVIEW, stage=Stage.AUDIT, **changes)
    return escalation.ask_for_plan_approval(task, **changes)


def resume(task: Task, by: Caller = PANEL, **changes: Any) -> Task:
    """Take a task up again where it was held: at its gate, else with its author."""
    if task.is_contest:
        return follow_attempts(task, by, **changes)
    if not task.stage:
        return move(task, Status.PENDING, by, **changes)
    if task.stage in PLAN_STAGES and not needs_plan(task):
        return move(task, Status.PENDING, by, **changes)
    if task.stage == Stage.PLAN:
        return escalation.ask_for_plan_approval(task, by=by, **changes)
    if task.stage == Stage.AUDIT:
        return move(task, Status.REVIEW, by, **changes)
    return advance(task, by, **changes)


def record(
    task: Task, gate: Gate, outcome: Outcome, by: str, text: str = "", turn: Turn | None = None, **proof: Any
) -> GateResult:
    commit = turn.commit if turn and turn.commit and turn.purpose in JUDGING else task.commit
    verdict = {"gate": gate, "outcome": outcome, "commit": commit, "by": by, "text": text}
    return GateResult.objects.create(task=task, turn=turn, **verdict, **proof)


def send_back(task: Task, verdict: GateResult, by: Caller = PANEL, *, uses_round: bool = True) -> Task:
    """Return a task to its author with the findings, or fail it if its rounds are used up."""
    gate, rounds = verdict.get_gate_display(), task.rounds + uses_round
    add_note(task.pk, NoteKind.FINDINGS, verdict.by, f"The {verdict.gate} gate sent this back.\n\n{verdict.text}")
    attempts = rounds - task.round_limit_from
    if attempts >= task.team.max_rounds and uses_round:
        text = Phrase(
            "Attempt %(count)s did not pass either (%(gate)s). Read the findings, then reply or retry.",
            count=attempts,
            gate=gate,
        )
        why = Why(Reason.TOO_MANY_ROUNDS, text)
        return move(task, Status.FAILED, by, why, rounds=rounds)
    return move(task, Status.PENDING, by, rounds=rounds)


def could_not_verify(task: Task, by: str, problem: str, turn: Turn, output: str) -> Task:
    """Gates fail closed, and this uses no round."""
    record(task, GATE_OF_STAGE[task.stage], Outcome.ERROR, by, joined("\n\n", problem, output), turn)
    text = Phrase("Could not verify, so nothing was merged. %(problem)s", problem=problem)
    why = Why(Reason.COULD_NOT_VERIFY, text)
    return move(task, Status.BLOCKED, why=why)


def gates_changed(team: Team, by: Caller, *, checks_differ: bool) -> None:
    """Bring the tasks that stand at a gate in line with the team's new settings or reviewers."""
    if checks_differ:
        forget_checks(team)
    at_gates = team.tasks.filter(status__in=(Status.REVIEW, Status.BLOCKED), landing=False).exclude(stage="")
    for task in map(reload_task, at_gates.exclude(reason=Reason.LEFT_OUT)):
        if not task.stage:  # it has followed one of its attempts meanwhile
            continue
        if task.is_contest:
            if task.reason == Reason.NO_MEMBER or team.v2 == (task.reason == Reason.PICK):  # another is to pick
                follow_attempts(task, by)
        elif task.stage in PLAN_STAGES:
            if not needs_plan(task) or task.reason == Reason.NO_MEMBER:
                resume(task, by)
        elif checks_differ and team.check_command and not task.forced:
            submit(task, by, candidate="", candidate_onto="")
        elif task.reason == Reason.NO_MEMBER or GATE_OF_STAGE[next_stage(task)] != GATE_OF_STAGE[task.stage]:
            advance(task, by, candidate="", candidate_onto="")
        elif task.stage == Stage.MERGE_CHECK and not team.check_command:
            advance(task, by)


def _mark_reverted(task: Task, revert: Task) -> None:
    """A task is done only while its change is there. Reverting a revert brings the first task's back."""
    if task.status != Status.DONE:
        return
    move(task, Status.CANCELLED, why=Why(Reason.REVERTED, Phrase("Reverted by #%(id)s.", id=revert.pk)))
    restore_what_it_reverted(task)


def restore_what_it_reverted(task: Task) -> None:
    """For a task whose own change has been taken back."""
    earlier = task.follows if task.kind == TaskKind.REVERT else None
    if earlier and earlier.reason == Reason.REVERTED:
        move(earlier, Status.DONE)
        if earlier.kind == TaskKind.REVERT and earlier.follows:
            _mark_reverted(earlier.follows, earlier)


def _is_still_writing(task: Task) -> bool:
    return task.forced and Turn.objects.filter(task=task, open=True).exists()
