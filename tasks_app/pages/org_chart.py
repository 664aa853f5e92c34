"""Who reports to whom, and what each seat would run on now."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from employees.models import Profile
from employees.roster.form import differences
from tasks_app.models import Member, Role, Team, Turn
from tasks_app.state.placement import Placement, Staffing, profile_with


@dataclass
class ChartEntry:
    member: Member
    turn: Turn | None
    stand_in: Profile | None = None
    lack: str = ""  # why its own runtime cannot run
    reports: list["ChartEntry"] = field(default_factory=list)

    @property
    def differences(self) -> list[str]:
        """From its employee, whose later edits it does not follow."""
        return differences(self.member.profile, self.member.employee) if self.member.employee else []


def org_chart(team: Team) -> list[ChartEntry]:
    """The seats that answer to the owner, each with its own reports."""
    staffing = Staffing(team)
    turns = {turn.member_id: turn for turn in team.turns.filter(open=True)}
    members = sorted(staffing.members.values(), key=lambda member: Role.values.index(member.role))
    seats: dict[int | None, ChartEntry] = {each.pk: _entry(each, turns.get(each.pk), staffing) for each in members}
    top: list[ChartEntry] = []
    for seat in seats.values():
        superior = seats.get(seat.member.reports_to_id)
        (superior.reports if superior else top).append(seat)
    return top


def _entry(member: Member, turn: Turn | None, staffing: Staffing) -> ChartEntry:
    if member.is_external or not (hosts := staffing.hosts_for(member)):
        return ChartEntry(member, turn)
    placed = turn or staffing.place(member)
    stand_in = placed.stand_in if isinstance(placed, Turn | Placement) else None
    values = {"runtime": member.profile.runtime}
    if not any(member.profile.runtime in host.runtimes for host in hosts):
        lack = _("%(runtime)s is not installed.") % values
    else:
        lack = _("%(runtime)s has reached its usage limit.") % values if stand_in else ""
    return ChartEntry(member, turn, profile_with(member, stand_in) if stand_in else None, lack)
