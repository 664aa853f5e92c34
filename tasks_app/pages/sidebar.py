"""What the sidebar shows, in the same few queries however many teams and employees there are."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from employees.models import Employee
from employees.roster.availability import announced_runtimes
from jaw_web import prepared
from tasks_app.models import Reason, Status, Task, Team, Turn
from tasks_app.pages.reports.needs_you import needs_you_count


@dataclass(frozen=True)
class Presence:
    employee: Employee
    state: str  # idle, working, waiting or absent
    text: str


class Sidebar:
    """Lazy, so that a fragment that shows no sidebar pays nothing."""

    @cached_property
    def needs(self) -> int:
        return needs_you_count()

    @cached_property
    def teams(self) -> list[tuple[Team, int]]:
        """Each team with the number of its runs. The built-in one comes last."""
        running = Counter(team for team, _employee, _task in self._open_turns)
        teams = sorted(
            prepared.rows(lambda: Team.objects.only("name", "key", "state")), key=lambda team: team.is_scratch
        )
        return [(team, running[team.pk]) for team in teams]

    @cached_property
    def employees(self) -> list[Presence]:
        working = {employee: task for _team, employee, task in self._open_turns}
        waiting = set(prepared.rows(_waiting_for_quota))
        installed = announced_runtimes()

        def presence(employee: Employee) -> Presence:
            if employee.pk in working:
                task = working[employee.pk]
                return Presence(employee, "working", _("Working on #%(id)s") % {"id": task} if task else _("Working"))
            if employee.pk in waiting:
                return Presence(employee, "waiting", _("Waiting for quota"))
            if employee.runtime not in installed:
                return Presence(employee, "absent", _("%(runtime)s not installed") % {"runtime": employee.runtime})
            return Presence(employee, "idle", " · ".join((_("Idle"), employee.runtime)))

        return [presence(employee) for employee in prepared.rows(lambda: Employee.objects.only("name", "runtime"))]

    @cached_property
    def _open_turns(self) -> list[tuple[int, int | None, int | None]]:
        return prepared.rows(
            lambda: Turn.objects.filter(open=True).order_by().values_list("team", "member__employee", "task")
        )


def _waiting_for_quota() -> QuerySet[Task, int]:
    parked = Task.objects.filter(status=Status.BLOCKED, reason=Reason.QUOTA)
    return parked.values_list("member__employee", flat=True).distinct()


def context(request: HttpRequest) -> dict[str, Sidebar]:
    return {"sidebar": Sidebar()}
