"""Who runs next. Each pass reads the rows afresh, so it may run at any time and any number of times."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext_noop

from employees.runs.actions import account_of
from jaw_web import limits
from jaw_web.access.caller import OWNER, PANEL
from jaw_web.celery import nudge
from jaw_web.db import writing
from tasks_app.models import (
    AUTHORING,
    CHECKING,
    JUDGING,
    Member,
    Message,
    NoteKind,
    Purpose,
    Reason,
    Role,
    Stage,
    Status,
    Task,
    TaskKind,
    Team,
    TeamState,
    Turn,
    Why,
)
from tasks_app.state import gates
from tasks_app.state.capacity import Capacity
from tasks_app.state.events import TASKS, wake_scheduler
from tasks_app.state.messages import count_wake
from tasks_app.state.placement import Placement, Staffing
from tasks_app.state.task_draft import title_and_description
from tasks_app.state.task_insert import add_task
from tasks_app.state.task_queries import open_sync_task
from tasks_app.state.transitions import add_note, move

PARALLEL_CHECKS = 4
LOOKED_AT = 100  # of the tasks at one kind of gate, in one pass
IDLE = ~Exists(Turn.objects.filter(task=OuterRef("pk"), open=True))
BY_PRIORITY = ("-priority", "id")

# Teams that found no room on a host. Only a hint to look again sooner than the reconciler would.
_teams_without_room: set[int] = set()


def schedule(team_id: int) -> None:
    with writing():
        if team := Team.objects.filter(pk=team_id).first():
            SchedulerPass(team).run()


def wake_teams_without_room() -> None:
    while _teams_without_room:
        wake_scheduler(_teams_without_room.pop())


class SchedulerPass:
    def __init__(self, team: Team) -> None:
        self.team = team
        self.staffing = Staffing(team)

    def run(self) -> None:
        stages = set(self._in_review().values_list("stage", flat=True).distinct())
        if Stage.MERGE in stages:
            nudge(f"{TASKS}.merge", self.team.pk, host=next(iter(self.staffing.hosts), None))
        if self.team.state != TeamState.ACTIVE:
            return
        if stages.intersection(CHECKING):
            self._start_checks()
        if self.team.over_budget:
            return
        if stages.intersection(JUDGING):
            self._start_verifiers()
        if self._free:
            self._resume_leaders_with_mail()
            self._start_work()
            self._start_the_idle()

    @cached_property
    def capacity(self) -> Capacity:
        return Capacity()

    @cached_property
    def _free(self) -> dict[int, Placement]:
        """The members that could start something now."""
        launched = [member for member in self.staffing.members.values() if not member.is_external]
        if not launched:
            return {}
        busy = {turn.member_id for turn in self.capacity.turns}
        if busy.issuperset(member.pk for member in launched):
            return {}
        busy.update(self.team.tasks.filter(status=Status.IN_PROGRESS).values_list("member", flat=True))
        placed = {member.pk: self.staffing.place(member) for member in launched if member.pk not in busy}
        return {pk: placement for pk, placement in placed.items() if isinstance(placement, Placement)}

    @cached_property
    def _mail(self) -> dict[int, bool]:
        """For each free member with direct messages: whether they all came from agents."""
        unread = Message.objects.filter(team=self.team, member__in=self._free, delivered_at=None, broadcast=False)
        senders = unread.order_by("-from_agent").values_list("member", "from_agent").distinct()
        return {pk: by_agents for pk, by_agents in senders if not self.staffing.members[pk].trouble}

    def _in_review(self) -> QuerySet[Task]:
        return self.team.tasks.filter(IDLE, status=Status.REVIEW)

    def _start_checks(self) -> None:
        in_use = {turn.bench for turn in self.capacity.turns if turn.team_id == self.team.pk}
        check_slots = [
            each for each in range(PARALLEL_CHECKS if self.team.parallel_checks else 1) if each not in in_use
        ]
        # The merge queue's check first, since every other merge waits for it.
        waiting = self._in_review().filter(stage__in=CHECKING).order_by("-stage", "-priority", "submitted_at")
        hosts = list(self.staffing.hosts.values())
        for bench, task in zip(check_slots if hosts else [], waiting[: len(check_slots)], strict=False):
            self.capacity.open_turn(self.team, hosts[bench % len(hosts)], purpose=task.stage, task=task, bench=bench)

    def _start_verifiers(self) -> None:
        for stage in JUDGING:
            if (judges := self.staffing.judges(stage, set())) and not any(each.pk in self._free for each in judges):
                continue
            for task in self._in_review().filter(stage=stage).order_by("-priority", "submitted_at")[:LOOKED_AT]:
                self._start_verifier(task)
                if judges and not any(each.pk in self._free for each in judges):
                    break

    def _start_verifier(self, task: Task) -> None:
        wrote = Turn.objects.filter(Q(task=task) | Q(task__in=task.descendants.all()), purpose__in=AUTHORING)
        judges = self.staffing.judges(task.stage, {task.member_id, *wrote.values_list("member", flat=True)})
        if not judges:
            text = gettext_noop("No reviewer can judge it at %(gate)s. Spawn one that did not write it.")
            move(task, Status.BLOCKED, why=Why(Reason.NO_MEMBER, text, gate=task.stage.upper()))
            return
        if task.stage == Stage.V2 and task.member:
            vendor = account_of(task.member.profile)
            placed = [(each, self.staffing.place(each)) for each in judges]
            judges = [each for each, at in placed if isinstance(at, Placement) and at.account != vendor] or judges
        if judge := next((each for each in judges if self._can_start(each)), None):
            self._open(judge, purpose=task.stage, task=task)

    def _resume_leaders_with_mail(self) -> None:
        """A leader that waits for its subtasks reads its messages in that task's session."""
        if not self._mail:
            return
        for task in self.team.tasks.filter(status=Status.BLOCKED, reason=Reason.SUBTASKS, member__in=self._mail):
            if self._may_wake(task.member_id or 0):
                del self._mail[task.member_id or 0]
                add_note(task.pk, NoteKind.NOTICE, PANEL.name, "You have new messages.")

    def _start_work(self) -> None:
        for task in self._ready_tasks():
            takers = self.staffing.takers(task.member_id, task.parent_id)
            fit = (each for each in takers if (task.member_id or not each.trouble) and self._can_start(each))
            if member := next(fit, None):
                self._assign(task, member)

    def _ready_tasks(self) -> list[Task]:
        """Enough of the best ready tasks to keep every free member busy, however many there are on the board."""
        ready = self.team.tasks.filter(IDLE, status=Status.PENDING).order_by(*BY_PRIORITY)
        if sync := open_sync_task(self.team):
            ready = ready.filter(Q(pk=sync.pk) | Q(root__isnull=False))
        own_best = Subquery(ready.filter(member=OuterRef("pk")).values("pk")[:1])
        ids = set(Member.objects.filter(pk__in=self._free).annotate(best=own_best).values_list("best", flat=True))
        pools: dict[tuple[bool, int | None], int] = defaultdict(int)
        for member in map(self.staffing.members.__getitem__, self._free):
            if member.takes_subtasks and not member.trouble:
                pools[member.takes_open_tasks, member.reports_to_id] += 1
        for (takes_any, superior), size in pools.items():
            open_to = Q(parent__member=superior) if superior else Q(pk=None)
            if takes_any:
                open_to |= ~Q(parent__member__role=Role.LEADER, parent__member__removed=False)
            ids.update(ready.filter(open_to, member=None).values_list("pk", flat=True)[: len(self._free) + size])
        ids.discard(None)
        return list(self.team.tasks.filter(pk__in=ids).order_by(*BY_PRIORITY)) if ids else []

    def _start_the_idle(self) -> None:
        """Those for whom no task was ready, but who have a brief or a message."""
        for member in [self.staffing.members[pk] for pk in self._free]:
            brief_due = member.brief_due and not member.trouble
            if not (brief_due or member.pk in self._mail) or not self._can_start(member):
                continue
            if brief_due and (member.role == Role.LEADER or self.team.plan_gate):
                kind = TaskKind.GOAL if member.role == Role.LEADER else TaskKind.TASK
                self._assign(add_task(OWNER, self.team, member, kind, **title_and_description(member.brief)), member)
            elif brief_due or self._may_wake(member.pk):
                self._open(member, purpose=Purpose.MESSAGE)

    def _may_wake(self, member_id: int) -> bool:
        by_agents = self._mail.get(member_id)
        return by_agents is False or (
            bool(by_agents) and self.team.wakes <= limits.WAKES_IN_A_ROW and count_wake(self.team)
        )

    def _can_start(self, member: Member) -> bool:
        placement = self._free.get(member.pk)
        if placement and not self.capacity.has_room(placement):
            _teams_without_room.add(self.team.pk)
            return False
        return placement is not None

    def _assign(self, task: Task, member: Member) -> None:
        self._open(member, purpose=Purpose.PLAN if gates.needs_plan(task) else Purpose.WORK, task=task)
        move(task, Status.IN_PROGRESS, member=member, started_at=task.started_at or timezone.now())

    def _open(self, member: Member, **fields: Any) -> None:
        placement = self._free.pop(member.pk)
        if member.host != placement.host.name or member.brief_due:
            member.host, member.brief_due = placement.host.name, False
            member.save(update_fields=["host", "brief_due"])
        self.capacity.open_turn(
            self.team, placement.host, member=member, account=placement.account, stand_in=placement.stand_in, **fields
        )
