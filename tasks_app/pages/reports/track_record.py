"""How an employee has done, over its latest finished tasks."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum

from employees.models import Employee, Run
from tasks_app.models import AUTHORING, GateResult, Member, Outcome, Status, Task, Turn

LATEST = 100


@dataclass(frozen=True)
class TrackRecord:
    tasks: list[Task]  # the latest first
    done: int
    first_time: int  # done with no gate sending it back, and not by an override
    rounds: float | None  # this and the next two are for each done task; None where nothing is known
    time: timedelta | None
    tokens: int | None
    reviews: int
    sent_back: int
    contests: int  # that were settled
    wins: int

    @property
    def first_time_percent(self) -> int:
        return round(100 * self.first_time / len(self.tasks))


def track_record(employee: Employee) -> TrackRecord:
    finished = _written_by(employee).filter(status__in=(Status.DONE, Status.FAILED))
    latest = finished.order_by("-updated_at").values("pk")[:LATEST]
    tasks = list(Task.objects.filter(pk__in=latest).select_related("team").order_by("-updated_at"))
    done = [task for task in tasks if task.status == Status.DONE]
    work = Run.objects.filter(turn__task__in=done, turn__purpose__in=AUTHORING).aggregate(
        tasks=Count("turn__task", distinct=True),
        time=Sum(F("ended_at") - F("started_at")),
        tokens=Sum(F("input_tokens") + F("output_tokens")),
    )
    verdicts = GateResult.objects.filter(turn__run__employee=employee).aggregate(
        reviews=Count("pk"), sent_back=Count("pk", filter=Q(outcome=Outcome.FAIL))
    )
    settled = _attempts_by(employee).filter(contest__attempts__picked=True)
    return TrackRecord(
        tasks=tasks,
        done=len(done),
        first_time=sum(not task.rounds and not task.forced for task in done),
        rounds=fmean(task.rounds + 1 for task in done) if done else None,
        time=work["time"] / work["tasks"] if work["time"] else None,
        tokens=work["tokens"] // work["tasks"] if work["tokens"] else None,
        **verdicts,
        **settled.aggregate(contests=Count("pk"), wins=Count("pk", filter=Q(picked=True))),
    )


def _written_by(employee: Employee) -> QuerySet[Task]:
    return _last_worked_on_by(employee, "author", Q(task=OuterRef("pk")))


def _attempts_by(employee: Employee) -> QuerySet[Task]:
    """A winner's turns have gone over to its contest, where later ones may have followed."""
    as_the_winner = Q(task=OuterRef("contest"), started_at__lte=OuterRef("finished_at"))
    return _last_worked_on_by(employee, "member", Q(task=OuterRef("pk")) | as_the_winner)


def _last_worked_on_by(employee: Employee, seat: str, its_turns: Q) -> QuerySet[Task]:
    """A seat may have had other employees, so a task's last run says whose it is. An external member has no runs."""
    seats = Member.objects.filter(Q(employee=employee) | Q(pk__in=employee.runs.values("turn__member")))
    turns = Turn.objects.filter(its_turns, member=OuterRef(seat), purpose__in=AUTHORING).exclude(run=None)
    tasks = Task.objects.filter(**{f"{seat}__in": seats}).alias(
        last=Subquery(turns.order_by("-pk").values("run__employee")[:1])
    )
    return tasks.filter(Q(last=employee.pk) | Q(~Exists(turns), **{f"{seat}__employee": employee}))
