"""Saying why a task waits."""

from functools import cached_property

from jaw_web.phrase import Phrase
from jaw_web.wording import translated
from tasks_app.models import CHECKING, JUDGING, NO_REASON, Reason, Stage, Status, Task, Team, Why
from tasks_app.state.readiness import Readiness, Waiting

ABOUT_TO_START = Why(Reason.QUEUED, Phrase("Starts in a moment."))


def unreachable_why(error: str) -> Why:
    text = Phrase("The team's remote cannot be reached. Nothing is lost, and it is tried again. %(error)s", error=error)
    return Why(Reason.RETRY, text)


class WaitReasons:
    """A blocked or failed task stores its reason. That of a pending one is worked out from its team when asked,
    so that adding a member or pausing never rewrites ten thousand rows. The queries do not grow with the tasks.
    """

    def __init__(self, team: Team) -> None:
        self.team = team
        self.readiness = Readiness(team)
        self._known: dict[tuple[object, ...], tuple[str, str]] = {}

    def why(self, task: Task) -> tuple[str, str]:
        """The reason's code and its sentence."""
        if task.status not in (Status.PENDING, Status.REVIEW):
            return task.reason, translated(task.detail)
        return self.why_waiting(*Waiting.of(task))

    def why_waiting(self, task_id: int, stage: str, member_id: int | None, parent_id: int | None) -> tuple[str, str]:
        """For a pending task, which has no stage, or one in review."""
        task = Waiting(task_id, stage, member_id, parent_id)
        under_way = bool(stage) and task_id in self._under_way
        under_way = under_way or (stage in CHECKING and task_id in self.readiness.in_batches)
        authors = self.readiness.authors_of(task) if stage in JUDGING and not under_way else None
        key = (stage, member_id, parent_id, under_way, authors, self.readiness.waits_for_sync(task))
        if key not in self._known:
            why = self._work_out(task, under_way)
            self._known[key] = why.reason, translated(why.detail)
        return self._known[key]

    @cached_property
    def _under_way(self) -> set[int | None]:
        return {turn.task_id for turn in self.readiness.capacity.turns}

    def _work_out(self, task: Waiting, under_way: bool) -> Why:
        if self.team.remote_trouble and (under_way or task.stage == Stage.MERGE):
            return unreachable_why(self.team.remote_trouble)
        if under_way:
            return NO_REASON
        step = self.readiness.next_step(task)
        return step if isinstance(step, Why) else ABOUT_TO_START
