"""What no change of a task may break, whoever asks for it. Each rule returns why it refuses, or nothing."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from jaw_web.errors import Refused
from jaw_web.wording import code_word
from tasks_app.models import Gate, Reason, Stage, Status, Task
from tasks_app.state.gate_passes import PLAN_STAGES, next_stage
from tasks_app.state.landings import has_left, is_unmerged
from tasks_app.state.task_queries import has_open_subtasks


def require_allowed(before: Task, after: Task) -> None:
    """`after` is a copy of the task with the change applied."""
    for rule in RULES:
        if refusal := rule(before, after):
            statuses = {"status": code_word(before.status), "to": code_word(after.status)}
            links = {"parent": before.parent_id, "contest": before.contest_id, "other": before.member}
            raise Refused(refusal % {"id": before.pk, **links, **statuses})


def may_change_hands(task: Task) -> bool:
    """Whether the rules let it be given to another member."""
    return not (task.is_contest or task.contest_id or _is_handed_in(task) or task.stage)


def only_a_pending_task_starts(before: Task, after: Task) -> str | None:
    is_only_picked = after.picked != before.picked and after.status == before.status
    if after.status != Status.IN_PROGRESS or after.is_contest or is_only_picked:
        return None
    if before.status != Status.PENDING:
        return _("Task #%(id)s is %(status)s, so it cannot become %(to)s.")
    if after.member is None or after.member.removed:
        return _("Task #%(id)s needs a member of the team to hold it.")
    if before.addressed and before.member_id not in (None, after.member_id):
        return _("Task #%(id)s is addressed to %(other)s. Take another, or have it reassigned.")
    return None


def a_taken_over_task_waits(before: Task, after: Task) -> str | None:
    if after.taken_over and after.status != Status.BLOCKED and not after.is_finished:
        return _("You have taken it over. Hand it back first.")
    return None


def review_is_at_a_gate(before: Task, after: Task) -> str | None:
    if after.status == Status.REVIEW and not after.stage:
        return _("Task #%(id)s is %(status)s, so it cannot become %(to)s.")
    return None


def nothing_reopens_under_an_ended_parent(before: Task, after: Task) -> str | None:
    reopens = before.is_finished and after.status not in (before.status, Status.FAILED, Status.CANCELLED)
    if reopens and before.parent_id and not Task.objects.get(pk=before.parent_id).takes_subtasks:
        return _("Its parent #%(parent)s is no longer at work. Retry that, or reply to this task.")
    return None


def subtasks_end_before_their_parent_is_judged(before: Task, after: Task) -> str | None:
    if _is_handed_in(after) and not _is_handed_in(before) and has_open_subtasks(before):
        return _("Task #%(id)s has open subtasks. Finish or cancel them first.")
    return None


def nothing_lands_without_its_gates(before: Task, after: Task) -> str | None:
    """The gates are asked as the landing begins, since a gate that is added after the branch has moved is too late."""
    if before.landing or _is_restored(before, after):
        return None
    becomes_done = after.status == Status.DONE != before.status
    if not (after.landing or becomes_done):
        return None
    if after.forced:
        if not before.gates.filter(gate=Gate.OVERRIDE).exists():
            return _("Only the owner's recorded override takes #%(id)s past its gates.")
    elif after.submitted_at is None or next_stage(after) != Stage.MERGE:
        return _("Task #%(id)s has not passed its gates.")
    if becomes_done and after.has_change:
        return _("The change of #%(id)s has to land before the task is done.")
    return None


def a_landing_is_seen_through(before: Task, after: Task) -> str | None:
    """Its change may be on the branch already, so it stays with the merge queue until git has been asked."""
    if before.landing and after.status != Status.DONE and after.stage != Stage.MERGE:
        return _("Task #%(id)s is being merged this moment. Revert it once it is done.")
    return None


def a_landed_task_stays_done(before: Task, after: Task) -> str | None:
    """Unless it is reverted, or goes on from what has landed. A discarded task's landings are deleted first."""
    leaves = before.status == Status.DONE != after.status
    if not leaves or after.reason == Reason.REVERTED or not before.landings.exists():
        return None
    goes_on = after.status in (Status.PENDING, Status.BLOCKED) and after.base == before.commit != ""
    if goes_on and after.reason != Reason.OVERRIDE and not has_left(before):
        return None
    return _("The change of #%(id)s has landed, so it cannot become %(to)s. Revert it, or reply to ask for more.")


def a_cancelled_task_leaves_nothing_behind(before: Task, after: Task) -> str | None:
    cancels = after.status == Status.CANCELLED != before.status and after.reason != Reason.REVERTED
    if cancels and before.submitted_at and is_unmerged(before):
        return _("An earlier round of #%(id)s has landed. Discard the task to take that back too.")
    return None


def credit_stays_with_the_author(before: Task, after: Task) -> str | None:
    if after.member_id in (before.member_id, after.author_id) or not (_is_handed_in(after) or after.stage):
        return None
    if before.status == Status.DONE:
        return _("Task #%(id)s is done, so it stays with the member who did it.")
    return _("Task #%(id)s is at a gate. Send it back with a reply before you reassign it.")


def a_contest_only_follows_its_attempts(before: Task, after: Task) -> str | None:
    """It has no author and no work of its own, until it takes over those of the attempt that was picked."""
    if not before.is_contest:
        return None
    if after.is_contest:
        set_aside = after.status == Status.BLOCKED and after.reason == Reason.OVERRIDE
        is_fine = after.status not in (Status.PENDING, Status.BACKLOG, Status.DONE) and not set_aside
        is_fine = is_fine and not (after.member_id or after.landing or after.forced)
    else:
        is_fine = before.attempts.filter(picked=True, commit=after.commit, member=after.member_id).exists()
    return None if is_fine else _("Task #%(id)s has competing attempts. Pick one first, or act on a single attempt.")


def an_attempt_never_lands_or_changes_hands(before: Task, after: Task) -> str | None:
    if before.contest_id and (after.landing or after.forced or after.status == Status.DONE):
        return _("#%(id)s is an attempt at #%(contest)s, and lands only as that task. Pick it first.")
    if before.contest_id and after.member_id != before.member_id:
        return _("#%(id)s is the attempt by %(other)s, so nobody else can take it.")
    return None


def a_pick_is_final(before: Task, after: Task) -> str | None:
    picks, reopens = after.picked != before.picked, before.is_finished and not after.is_finished
    if not before.contest_id or not (picks or reopens or before.reason == Reason.WON):
        return None
    contest = Task.objects.get(pk=before.contest_id)
    unpicks = before.picked and not after.picked
    if unpicks or not contest.is_contest or contest.attempts.filter(picked=True).exclude(pk=before.pk).exists():
        return _("An attempt at #%(contest)s has been picked already. Go on with that task.")
    if picks and Status.CANCELLED in (contest.status, before.status):
        return _("The attempt #%(id)s is cancelled. Retry it before you pick it.")
    return None


RULES: tuple[Callable[[Task, Task], str | None], ...] = (
    a_contest_only_follows_its_attempts,
    an_attempt_never_lands_or_changes_hands,
    a_pick_is_final,
    a_landing_is_seen_through,
    a_landed_task_stays_done,
    a_cancelled_task_leaves_nothing_behind,
    only_a_pending_task_starts,
    a_taken_over_task_waits,
    review_is_at_a_gate,
    nothing_reopens_under_an_ended_parent,
    subtasks_end_before_their_parent_is_judged,
    nothing_lands_without_its_gates,
    credit_stays_with_the_author,
)


def _is_handed_in(task: Task) -> bool:
    return task.status == Status.DONE or task.stage not in ("", *PLAN_STAGES)


def _is_restored(before: Task, after: Task) -> bool:
    """Its revert was itself taken back, so the change that once passed its gates is there again."""
    return before.reason == Reason.REVERTED and after.status == Status.DONE and after.candidate == before.candidate
