"""Who reports to whom."""

from dataclasses import dataclass, field

from tasks_app.models import Member, Role, Team, Turn
from tasks_app.state.team_queries import members_of


@dataclass
class ChartEntry:
    member: Member
    turn: Turn | None
    reports: list["ChartEntry"] = field(default_factory=list)


def org_chart(team: Team) -> list[ChartEntry]:
    """The seats that answer to the owner, each with its own reports."""
    turns = {turn.member_id: turn for turn in team.turns.filter(open=True)}
    members = sorted(members_of(team), key=lambda member: Role.values.index(member.role))
    seats: dict[int | None, ChartEntry] = {member.pk: ChartEntry(member, turns.get(member.pk)) for member in members}
    top: list[ChartEntry] = []
    for seat in seats.values():
        superior = seats.get(seat.member.reports_to_id)
        (superior.reports if superior else top).append(seat)
    return top
