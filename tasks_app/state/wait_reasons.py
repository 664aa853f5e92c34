"""Saying why a task waits."""

from functools import cached_property

from django.conf import settings
from django.utils.translation import gettext_noop

from tasks_app.models import CHECKING, JUDGING, NO_REASON, Member, Reason, Stage, Status, Task, Team, TeamState, Why
from tasks_app.state.budgets import SPENT
from tasks_app.state.placement import Staffing
from tasks_app.state.task_queries import open_sync_task

PAUSED = Why(Reason.PAUSED, gettext_noop("The team is not running. Resume it to carry on."))
NOBODY = Why(Reason.NO_MEMBER, gettext_noop("No member can take it. Spawn a worker, or address it to a member."))


class WaitReasons:
    """A blocked or failed task stores its reason. That of a pending one is worked out from its team when asked,
    so that seating or pausing never rewrites ten thousand rows. The queries do not grow with the tasks.
    """

    def __init__(self, team: Team) -> None:
        self.team = team
        self._staffing = Staffing(team)
        self._known: dict[tuple[object, ...], tuple[str, str]] = {}

    def why(self, task: Task) -> tuple[str, str]:
        """The reason's code and its sentence."""
        if task.status not in (Status.PENDING, Status.REVIEW):
            return task.reason, task.detail
        return self.why_waiting(task.pk, task.stage, task.member_id, task.parent_id)

    def why_waiting(self, task_id: int, stage: str, member_id: int | None, parent_id: int | None) -> tuple[str, str]:
        """For a pending task, which has no stage, or one in review."""
        under_way = bool(stage) and task_id in self._under_way
        held_by_sync = not parent_id and stage in ("", Stage.MERGE) and self._sync_id not in (None, task_id)
        key = (stage, member_id, parent_id, under_way, held_by_sync)
        if key not in self._known:
            why = NO_REASON if under_way else self._work_out(stage, member_id, parent_id, held_by_sync)
            if self.team.remote_trouble and (under_way or stage == Stage.MERGE):
                why = unreachable_why(self.team.remote_trouble)
            self._known[key] = why.reason, why.sentence
        return self._known[key]

    @cached_property
    def _under_way(self) -> set[int]:
        return set(self.team.turns.filter(open=True).values_list("task", flat=True))

    @cached_property
    def _sync_id(self) -> int | None:
        sync = open_sync_task(self.team)
        return sync.pk if sync else None

    def _work_out(self, stage: str, member_id: int | None, parent_id: int | None, held_by_sync: bool) -> Why:
        if held_by_sync:
            text = gettext_noop("Waits for #%(id)s, which brings the team's work in line with %(target)s.")
            return Why(Reason.TARGET_CONFLICT, text, id=self._sync_id, target=self.team.target)
        if stage in (Stage.MERGE, *CHECKING) and settings.JAW_CLUSTER and not self._staffing.hosts:
            return self._staffing.no_host()
        if stage == Stage.MERGE:
            return Why(Reason.QUEUED, gettext_noop("In the merge queue."))
        if self.team.state != TeamState.ACTIVE:
            return PAUSED
        if stage in CHECKING:
            return Why(Reason.QUEUED, gettext_noop("Waits for its turn at the checks."))
        if stage in JUDGING:
            return self._wait_for(self._staffing.judges(stage, {member_id}), named=True)
        return self._wait_for(self._staffing.takers(member_id, parent_id), named=bool(member_id))

    def _wait_for(self, members: list[Member], *, named: bool) -> Why:
        if not members:
            return NOBODY
        obstacles = [self._obstacle(member, named) for member in members]
        if all(obstacles):
            return next((each for each in obstacles if each and each.reason == Reason.QUOTA), obstacles[0] or NOBODY)
        if all(member.is_external for member in members):
            return Why(Reason.QUEUED, gettext_noop("Waits for an external member to claim it."))
        if len(members) == 1:
            return Why(Reason.QUEUED, gettext_noop("Waits until %(name)s is free."), name=members[0])
        return Why(Reason.QUEUED, gettext_noop("Waits for a free member."))

    def _obstacle(self, member: Member, named: bool) -> Why | None:
        if member.is_external:
            return None
        if self.team.over_budget:
            return SPENT
        if member.trouble and not named:
            return Why.quoting(member.trouble_reason, member.trouble)
        placed = self._staffing.place(member)
        return placed if isinstance(placed, Why) else None


def unreachable_why(error: str) -> Why:
    text = gettext_noop("The team's remote cannot be reached. Nothing is lost, and it is tried again. %(error)s")
    return Why(Reason.RETRY, text, error=error)
