"""How an employee has done, over its latest finished tasks."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from django.db.models import Count, F, Q, Sum

from employees.models import Employee, Run
from tasks_app.models import AUTHORING, GateResult, Outcome, Status, Task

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

    @property
    def first_time_percent(self) -> int:
        return round(100 * self.first_time / len(self.tasks))


def track_record(employee: Employee) -> TrackRecord:
    finished = Task.objects.filter(author__employee=employee, status__in=(Status.DONE, Status.FAILED))
    latest = finished.order_by("-updated_at").values("pk")[:LATEST]
    tasks = list(Task.objects.filter(pk__in=latest).select_related("team").order_by("-updated_at"))
    done = [task for task in tasks if task.status == Status.DONE]
    work = Run.objects.filter(turn__task__in=done, turn__purpose__in=AUTHORING).aggregate(
        tasks=Count("turn__task", distinct=True),
        time=Sum(F("ended_at") - F("started_at")),
        tokens=Sum(F("input_tokens") + F("output_tokens")),
    )
    verdicts = GateResult.objects.filter(turn__member__employee=employee).aggregate(
        reviews=Count("pk"), sent_back=Count("pk", filter=Q(outcome=Outcome.FAIL))
    )
    return TrackRecord(
        tasks=tasks,
        done=len(done),
        first_time=sum(not task.rounds and not task.forced for task in done),
        rounds=fmean(task.rounds + 1 for task in done) if done else None,
        time=work["time"] / work["tasks"] if work["time"] else None,
        tokens=work["tokens"] // work["tasks"] if work["tokens"] else None,
        **verdicts,
    )
