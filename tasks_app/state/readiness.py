"""Can this start? The one answer: the scheduler acts on it, and cards and waiters explain themselves by it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from employees.models import Host
from employees.runs.actions import account_of
from jaw_web import disk, prepared
from jaw_web.phrase import Phrase
from tasks_app.models import (
    AUTHORING,
    CHECKING,
    JUDGING,
    Batch,
    Member,
    Message,
    Reason,
    Role,
    Stage,
    Status,
    Task,
    Team,
    TeamState,
    Turn,
    Why,
)
from tasks_app.state.budgets import SPENT
from tasks_app.state.capacity import Capacity
from tasks_app.state.messages import is_waking_mail
from tasks_app.state.placement import Placement, Staffing
from tasks_app.state.second_ask import turn_without_verdict
from tasks_app.state.task_queries import open_sync_task

PARALLEL_CHECKS = 4
PAUSED = Why(Reason.PAUSED, Phrase("The team is not running. Resume it to carry on."))
NOBODY = Why(Reason.NO_MEMBER, Phrase("No member can take it. Spawn a worker, or address it to a member."))
NO_ROOM = Why(Reason.QUEUED, Phrase("Waits for room: as many agents are running as the machine allows."))
DISK_FULL = Why(Reason.DISK_FULL, Phrase("The disk is full. Free some space, and it goes on by itself."))
ALL_BUSY = Why(Reason.QUEUED, Phrase("Waits for a free member."))
FOR_A_CLAIM = Why(Reason.QUEUED, Phrase("Waits for an external member to claim it."))
FOR_A_CHECK_SLOT = Why(Reason.QUEUED, Phrase("Waits for its turn at the checks."))
IN_MERGE_QUEUE = Why(Reason.QUEUED, Phrase("In the merge queue."))


class Waiting(NamedTuple):
    """What decides the next step of a pending task, which has no stage, or of one in review."""

    id: int
    stage: str
    member_id: int | None
    parent_id: int | None

    @classmethod
    def of(cls, task: Task) -> Self:
        return cls(task.pk, task.stage, task.member_id, task.parent_id)


@dataclass(frozen=True)
class MemberStart:
    member: Member
    placement: Placement


@dataclass(frozen=True)
class CheckStart:
    host: Host
    slot: int


class Readiness:
    """A view of one team at one moment. Each fact costs one query, the first time that it is needed."""

    def __init__(self, team: Team) -> None:
        self.team = team
        self.staffing = Staffing(team)
        self._placements: dict[int, Placement | Why] = {}

    @cached_property
    def capacity(self) -> Capacity:
        return Capacity()

    def next_step(self, task: Waiting) -> MemberStart | CheckStart | Why:
        """Who or what can take the task now, or why nothing can."""
        if self.waits_for_sync(task):
            text = Phrase(
                "Waits for #%(id)s, which brings the team's work in line with %(target)s.",
                id=self.sync_id,
                target=self.team.target,
            )
            return Why(Reason.TARGET_CONFLICT, text)
        if task.stage in (Stage.MERGE, *CHECKING) and settings.JAW_CLUSTER and not self.staffing.hosts:
            return self.staffing.no_host()
        if task.stage == Stage.MERGE:
            return IN_MERGE_QUEUE
        if task.stage in CHECKING:
            return self.task_check_start()
        if self.team.state != TeamState.ACTIVE:
            return PAUSED
        if task.stage in JUDGING:
            return self._judge_start(task)
        takers = self.staffing.takers(task.member_id, task.parent_id)
        return self._first_start(takers, named=bool(task.member_id)) if takers else NOBODY

    def start_for(self, member: Member, *, named: bool) -> MemberStart | Why:
        """A member in trouble is still tried on what names it, so that the task itself gets the error."""
        if self.team.state != TeamState.ACTIVE:
            return PAUSED
        if member.is_external:
            return FOR_A_CLAIM
        if self.team.over_budget:
            return SPENT
        if self._disk_is_full:
            return DISK_FULL
        if member.trouble and not named:
            return Why(member.trouble_reason, member.trouble)
        if isinstance(placement := self._placement(member), Why):
            return placement
        if self.is_busy(member):
            return Why(Reason.QUEUED, Phrase("Waits until %(name)s is free.", name=member))
        return MemberStart(member, placement) if self.capacity.has_room(placement) else NO_ROOM

    def is_busy(self, member: Member) -> bool:
        return any(turn.member_id == member.pk for turn in self.capacity.turns) or member.pk in self._holders

    def set_aside(self, member_ids: set[int]) -> None:
        """Count these members as busy."""
        self._holders.update(member_ids)

    def waits_for_sync(self, task: Waiting) -> bool:
        """While a conflict with the target is open, nothing else starts from the integration branch or lands on it."""
        uses_the_branch = not task.parent_id and task.stage in ("", Stage.MERGE, Stage.MERGE_CHECK)
        return uses_the_branch and self.sync_id not in (None, task.id)

    def has_cause_to_wake(self, member: Member) -> bool:
        """A brief or a direct message starts a run without a task. Agents' messages stop doing so at the cap."""
        return member.brief_due or is_waking_mail(self.team, self.mail.get(member.pk, ()))

    def authors_of(self, task: Waiting) -> frozenset[int | None]:
        """Everyone who wrote part of a task that is with its verifiers."""
        return frozenset({task.member_id, *self._authors[task.id]})

    @cached_property
    def mail(self) -> dict[int, set[bool]]:
        """For each member with unread direct messages: whether they came from agents, the owner, or both."""
        senders = defaultdict(set)
        for member_id, from_agent in prepared.rows(_senders_of_unread_mail, self.team):
            senders[member_id].add(from_agent)
        return dict(senders)

    @cached_property
    def in_batches(self) -> set[int]:
        """The tasks that are being checked. Only one that is alone in its batch has a turn of its own."""
        running = prepared.rows(lambda team: Batch.objects.filter(team=team, turn__open=True), self.team)
        return {each for batch in running for each in batch.suspects}

    @cached_property
    def sync_id(self) -> int | None:
        sync = open_sync_task(self.team)
        return sync.pk if sync else None

    @cached_property
    def _disk_is_full(self) -> bool:
        """A cluster's runs are on other disks than this process's, and find out by trying."""
        return not settings.JAW_CLUSTER and disk.is_full()

    @cached_property
    def _holders(self) -> set[int]:
        """A member that claimed a task by hand holds it without a turn."""
        return set(prepared.rows(_holders_of_tasks, self.team))

    @cached_property
    def _authors(self) -> dict[int, set[int]]:
        judged = self.team.tasks.filter(status=Status.REVIEW, stage__in=JUDGING).values("pk")
        parts = Task.objects.filter(Q(pk__in=judged) | Q(root__in=judged)).values("pk")
        authors = defaultdict(set)
        turns = Turn.objects.filter(task__in=parts, purpose__in=AUTHORING).order_by()
        for task_id, root_id, member_id in turns.values_list("task", "task__root", "member").distinct():
            authors[task_id].add(member_id)
            authors[root_id].add(member_id)
        return authors

    def _placement(self, member: Member) -> Placement | Why:
        if member.pk not in self._placements:
            self._placements[member.pk] = self.staffing.place(member)
        return self._placements[member.pk]

    def task_check_start(self) -> CheckStart | Why:
        return self.check_start() if self.team.state == TeamState.ACTIVE else PAUSED

    def check_start(self) -> CheckStart | Why:
        if self._disk_is_full:
            return DISK_FULL
        in_use = {turn.check_slot for turn in self.capacity.turns if turn.team_id == self.team.pk}
        free = [slot for slot in range(PARALLEL_CHECKS if self.team.parallel_checks else 1) if slot not in in_use]
        hosts = list(self.staffing.hosts.values())
        return CheckStart(hosts[free[0] % len(hosts)], free[0]) if free and hosts else FOR_A_CHECK_SLOT

    def _judge_start(self, task: Waiting) -> MemberStart | Why:
        judges = self.staffing.judges(task.stage, self.authors_of(task))
        if not judges:
            text = Phrase(
                "No reviewer can judge it at %(gate)s. Spawn one that did not write it.", gate=task.stage.upper()
            )
            return Why(Reason.NO_MEMBER, text)
        if judges[1:] and (unclear := turn_without_verdict(task.id, task.stage)):
            judges = [each for each in judges if each.pk == unclear.member_id] or judges
        if task.stage == Stage.V2 and task.member_id and judges[1:]:
            author = self.staffing.members.get(task.member_id) or Member.objects.get(pk=task.member_id)
            judges = [each for each in judges if self._is_of_another_vendor(each, author)] or judges
        return self._first_start(judges, named=True)

    def _is_of_another_vendor(self, judge: Member, author: Member) -> bool:
        placement = self._placement(judge)
        return isinstance(placement, Placement) and placement.account != account_of(author.profile)

    def _first_start(self, members: list[Member], *, named: bool) -> MemberStart | Why:
        """If none can start, the reason is the one that will pass soonest."""
        obstacles = []
        for member in members:
            if isinstance(start := self.start_for(member, named=named), MemberStart):
                return start
            obstacles.append(start)
        if NO_ROOM in obstacles:
            return NO_ROOM
        if queued := {each for each in obstacles if each.reason == Reason.QUEUED}:
            return queued.pop() if len(queued) == 1 else ALL_BUSY
        return next((each for each in obstacles if each.reason == Reason.QUOTA), obstacles[0])


def _senders_of_unread_mail(team: Team) -> QuerySet[Message, tuple[Any, bool]]:
    unread = Message.objects.filter(team=team, member__isnull=False, delivered_at=None, broadcast=False)
    return unread.order_by().values_list("member", "from_agent").distinct()


def _holders_of_tasks(team: Team) -> QuerySet[Task, Any]:
    return Task.objects.filter(team=team, status=Status.IN_PROGRESS).values_list("member", flat=True)


def teams_without_a_worker() -> QuerySet[Team]:
    """The teams in which an unaddressed task gets `NOBODY`. It is one query for all teams, since every page asks."""
    on_duty = Member.objects.filter(team=OuterRef("pk"), on_call=False, removed=False)
    workers = Exists(on_duty.filter(role=Role.WORKER))
    squad_leaders = Exists(on_duty.filter(role=Role.LEADER, reports_to__isnull=False))  # they take only subtasks
    ready = Task.objects.filter(team=OuterRef("pk"), status=Status.PENDING, member=None)
    stranded = Exists(ready.filter(parent=None)) | (~squad_leaders & Exists(ready))
    return Team.objects.filter(~workers, stranded, state=TeamState.ACTIVE)
