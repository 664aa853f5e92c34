"""Who runs next. Each pass reads the rows afresh, so it may run at any time and any number of times."""

from collections import Counter
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from jaw_web import prepared
from jaw_web.access.caller import OWNER, PANEL
from jaw_web.celery import nudge
from jaw_web.db import writing
from tasks_app.engine.queues import LOOKED_AT, QUEUED
from tasks_app.models import (
    JUDGING,
    Member,
    NoteKind,
    Purpose,
    Reason,
    Role,
    Shipment,
    ShipmentState,
    Stage,
    Status,
    Task,
    TaskKind,
    Team,
    TeamState,
    Turn,
    Why,
)
from tasks_app.state.about_to_land import members_to_save
from tasks_app.state.contests import pick_if_unopposed
from tasks_app.state.events import TASKS, let_scheduler_rest, wake_scheduler
from tasks_app.state.gate_passes import needs_plan
from tasks_app.state.messages import count_waking_mail
from tasks_app.state.placement import Staffing
from tasks_app.state.readiness import NO_ROOM, CheckStart, MemberStart, Readiness, Waiting
from tasks_app.state.task_draft import title_and_description
from tasks_app.state.task_insert import add_task
from tasks_app.state.team_queries import of_team, reload_team
from tasks_app.state.transitions import add_note, move

IDLE = ~Exists(Turn.objects.filter(task=OuterRef("pk"), open=True))
BY_PRIORITY = ("-priority", "id")

# Teams that found no room on a host. Only a hint to look again sooner than the reconciler would.
_teams_without_room: set[int] = set()


def schedule(team_id: int) -> None:
    with writing():
        if team := reload_team(team_id):
            (one_pass := SchedulerPass(team)).run()
            if not one_pass.left_work:
                let_scheduler_rest(team_id)


def wake_merge_queue(staffing: Staffing) -> None:
    nudge(f"{TASKS}.merge", staffing.team.pk, host=next(iter(staffing.hosts), None))


def wake_teams_without_room() -> None:
    while _teams_without_room:
        wake_scheduler(_teams_without_room.pop())


def _in_review(team: Team) -> QuerySet[Task]:
    return Task.objects.filter(IDLE, team=team, status=Status.REVIEW)


def _ready(team: Team, sync_id: int | None) -> QuerySet[Task]:
    ready = Task.objects.filter(IDLE, team=team, status=Status.PENDING).order_by(*BY_PRIORITY)
    return ready.filter(Q(pk=sync_id) | Q(root__isnull=False)) if sync_id else ready


def _best_of_each(team: Team, sync_id: int | None, member_ids: list[int]) -> QuerySet[Member, int | None]:
    """Of the ready tasks that name it."""
    best = Subquery(_ready(team, sync_id).filter(member=OuterRef("pk")).values("pk")[:1])
    return Member.objects.filter(pk__in=member_ids).annotate(best=best).values_list("best", flat=True)


def _open_to_reports(team: Team, sync_id: int | None, superior: int | None) -> QuerySet[Task, int]:
    return _ready(team, sync_id).filter(_below(superior), member=None).values_list("pk", flat=True)


def _open_to_workers(team: Team, sync_id: int | None, superior: int | None) -> QuerySet[Task, int]:
    no_leaders = ~Q(parent__member__role=Role.LEADER, parent__member__removed=False)
    return _ready(team, sync_id).filter(_below(superior) | no_leaders, member=None).values_list("pk", flat=True)


def _below(superior: int | None) -> Q:
    return Q(parent__member=superior) if superior else Q(pk=None)


class SchedulerPass:
    """It finds the tasks that are worth asking about, and starts those for which `Readiness` has a next step."""

    def __init__(self, team: Team) -> None:
        self.team = team
        self.readiness = Readiness(team)
        self.left_work = False  # whether a second pass could do what this one did not

    def run(self) -> None:
        stages = set(prepared.rows(lambda team: _in_review(team).values_list("stage", flat=True).distinct(), self.team))
        self._start_final_checks()
        can_check = Stage.CHECKS in stages and isinstance(self.readiness.task_check_start(), CheckStart)
        if can_check or stages.intersection(QUEUED):
            wake_merge_queue(self.readiness.staffing)
        if self.team.state != TeamState.ACTIVE:
            return
        for stage in JUDGING:
            if stage in stages or (stage == Purpose.V2 and Stage.PICK in stages):  # an unopposed winner has gone on
                self._start_verifiers(stage)
        if self._has_work_to_give() and (free := self._free_members()):
            self._resume_leaders_with_mail(free)
            ready = self._ready_tasks(free)
            if ready and stages:
                self.readiness.set_aside(members_to_save(self.team, above_priority=ready[0].priority))
            for task in ready:
                self._start(task)
            self._wake_the_idle(free)

    def _has_work_to_give(self) -> bool:
        """Most passes have none, and finding who is free takes several queries."""
        return (
            prepared.exists(lambda team: Task.objects.filter(team=team, status=Status.PENDING), self.team)
            or bool(self.readiness.mail)
            or prepared.exists(lambda team: Member.objects.filter(team=team, brief_due=True, removed=False), self.team)
        )

    def _free_members(self) -> list[Member]:
        """Those that lack only something to do, or room on their host."""
        starts = (
            (each, self.readiness.start_for(each, named=True)) for each in self.readiness.staffing.members.values()
        )
        return [member for member, start in starts if isinstance(start, MemberStart) or start == NO_ROOM]

    def _start_final_checks(self) -> None:
        """First, and in a paused team too, since the owner is waiting for them."""
        for shipment in prepared.rows(
            lambda team: Shipment.objects.filter(team=team, state=ShipmentState.CHECKING), self.team
        ):
            idle = all(turn.shipment_id != shipment.pk for turn in self.readiness.capacity.turns)
            if idle and isinstance(step := self.readiness.check_start(), CheckStart):
                about = {"purpose": Purpose.FINAL_CHECK, "shipment": shipment, "commit": shipment.commit_to_check}
                self.readiness.capacity.open_turn(self.team, step.host, check_slot=step.slot, **about)

    def _start_verifiers(self, stage: str) -> None:
        judges = self.readiness.staffing.judges(stage, ())
        if judges and all(map(self.readiness.is_busy, judges)):
            return
        waiting = _in_review(self.team).filter(stage=stage).order_by("-priority", "submitted_at")
        for task in of_team(self.team, list(waiting[:LOOKED_AT])):
            if stage == Stage.PICK and pick_if_unopposed(task):
                self.left_work = True
            elif (why := self._start(task)) and why.reason == Reason.NO_MEMBER and not self._has_judge(task):
                move(task, Status.BLOCKED, why=why)
                self.left_work = True

    def _has_judge(self, task: Task) -> bool:
        return bool(self.readiness.staffing.judges(task.stage, self.readiness.authors_of(Waiting.of(task))))

    def _resume_leaders_with_mail(self, free: list[Member]) -> None:
        """A leader that waits for its subtasks reads its messages in that task's session."""
        with_mail = [each for each in free if not each.trouble and each.pk in self.readiness.mail]
        if not with_mail:
            return
        for task in self.team.tasks.filter(status=Status.BLOCKED, reason=Reason.SUBTASKS, member__in=with_mail):
            if task.member_id and self._count_waking_mail(task.member_id):
                del self.readiness.mail[task.member_id]
                add_note(task.pk, NoteKind.NOTICE, PANEL.name, "You have new messages.")

    def _ready_tasks(self, free: list[Member]) -> list[Task]:
        """Enough of the best ready tasks to keep every free member busy, however many there are on the board."""
        team, sync_id = self.team, self.readiness.sync_id
        ids = set(filter(None, prepared.rows(_best_of_each, team, sync_id, [member.pk for member in free])))
        pools = Counter(
            (each.takes_open_tasks, each.reports_to_id) for each in free if each.takes_subtasks and not each.trouble
        )
        for (takes_any, superior), size in pools.items():
            pool = _open_to_workers if takes_any else _open_to_reports
            ids.update(prepared.rows(pool, team, sync_id, superior, limit=len(free) + size))
        return of_team(team, prepared.rows(lambda ids: Task.objects.filter(pk__in=ids).order_by(*BY_PRIORITY), ids))

    def _wake_the_idle(self, free: list[Member]) -> None:
        """Those for whom no task was ready, but who have a brief or a message."""
        for member in filter(self.readiness.has_cause_to_wake, free):
            start = self.readiness.start_for(member, named=False)
            if isinstance(start, Why):
                self._note_if_no_room(start)
            elif member.brief_due and (member.role == Role.LEADER or self.team.plan_gate):
                kind = TaskKind.GOAL if member.role == Role.LEADER else TaskKind.DISPATCH
                self._assign(add_task(OWNER, self.team, member, kind, **title_and_description(member.brief)), start)
            elif member.brief_due or self._count_waking_mail(member.pk):
                self._open(start, purpose=Purpose.MESSAGE)

    def _count_waking_mail(self, member_id: int) -> bool:
        return count_waking_mail(self.team, self.readiness.mail.get(member_id, ()))

    def _start(self, task: Task) -> Why | None:
        """Returns why the task could not start, if it could not."""
        step = self.readiness.next_step(Waiting.of(task))
        if isinstance(step, Why):
            self._note_if_no_room(step)
            return step
        assert isinstance(step, MemberStart)  # the merge queue's job starts the checks
        if task.stage:
            self._open(step, purpose=task.stage, task=task)
        else:
            self._assign(task, step)
        return None

    def _note_if_no_room(self, why: Why) -> None:
        if why == NO_ROOM:
            _teams_without_room.add(self.team.pk)
            self.left_work = True  # in a cluster, the hint must be in a worker's process

    def _assign(self, task: Task, start: MemberStart) -> None:
        self._open(start, purpose=Purpose.PLAN if needs_plan(task) else Purpose.WORK, task=task)
        move(task, Status.IN_PROGRESS, member=start.member, started_at=task.started_at or timezone.now())

    def _open(self, start: MemberStart, **fields: Any) -> None:
        member, placement = start.member, start.placement
        if member.host != placement.host.name or member.brief_due:
            member.host, member.brief_due = placement.host.name, False
            member.save(update_fields=["host", "brief_due"])
        self.readiness.capacity.open_turn(
            self.team, placement.host, member=member, account=placement.account, stand_in=placement.stand_in, **fields
        )
