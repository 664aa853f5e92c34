"""Tasks that are ready and yet cannot move, for a cause that no row records: their cards work it out when shown."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet

from employees.roster.availability import announced_runtimes
from jaw_web import prepared
from jaw_web.wording import translated
from tasks_app.models import Backend, Member, Reason, Status, Task, Team, TeamState
from tasks_app.state.readiness import NOBODY, Waiting
from tasks_app.state.wait_reasons import WaitReasons, unreachable_why

WAITING = (Status.PENDING, Status.REVIEW)
FOR_THE_OWNER = (Reason.NO_MEMBER, Reason.RUNTIME_MISSING, Reason.RETRY)


@dataclass
class StuckTasks:
    team: Team
    kind: str  # roster, workers or remote
    sentence: str
    first_task: int = 0
    tasks: int = 0


def stuck_tasks() -> list[StuckTasks]:
    """One for each team and cause. A team in good order costs no query of its own."""
    announced = sorted(announced_runtimes()) if settings.JAW_CLUSTER else None
    return [stuck for team in prepared.rows(_suspect_teams, announced) for stuck in _stuck_tasks_of(team)]


def _suspect_teams(announced: list[str] | None) -> QuerySet[Team]:
    """`announced` are the runtimes of a cluster's workers."""
    unable = Q(follows_employee=True, employee=None)
    if announced is not None:
        unable |= Q(follows_employee=True) & ~Q(employee__runtime__in=announced)
        unable |= Q(follows_employee=False) & ~Q(runtime__in=announced) | Q(host_pinned=True)
    members = Member.objects.filter(unable, team=OuterRef("pk"), removed=False).exclude(backend=Backend.EXTERNAL)
    tasks = Task.objects.filter(team=OuterRef("pk"), status__in=(*WAITING, Status.IN_PROGRESS))
    return Team.objects.filter(Exists(members) | ~Q(remote_trouble=""), Exists(tasks), state=TeamState.ACTIVE)


def _stuck_tasks_of(team: Team) -> list[StuckTasks]:
    if team.remote_trouble:
        return [StuckTasks(team, "remote", translated(unreachable_why(team.remote_trouble).detail))]
    reasons = WaitReasons(team)
    alike = team.tasks.filter(status__in=WAITING).order_by().values_list("stage", "member", "parent")
    found: dict[str, StuckTasks] = {}
    for stage, member, parent, first, count in alike.annotate(first=Min("pk"), count=Count("pk")).order_by("first"):
        task = Waiting(first, stage, member, parent)
        reason, sentence = reasons.why_waiting(*task)
        # A team without a worker is a need of its own.
        if reason in FOR_THE_OWNER and reasons.readiness.next_step(task) != NOBODY:
            kind = "roster" if reason == Reason.NO_MEMBER else "workers"
            found.setdefault(sentence, StuckTasks(team, kind, sentence, first)).tasks += count
    return list(found.values())
