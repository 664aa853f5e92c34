"""Who reports to whom."""

from dataclasses import dataclass, field

from tasks_app.models import Member, Role, Team, Turn
from tasks_app.state.team_queries import members_of


@dataclass
class Seat:
    member: Member
    turn: Turn | None
    reports: list["Seat"] = field(default_factory=list)


def org_chart(team: Team) -> list[Seat]:
    """The seats that answer to the owner, each with its own reports."""
    turns = {turn.member_id: turn for turn in team.turns.filter(open=True)}
    members = sorted(members_of(team), key=lambda member: Role.values.index(member.role))
    seats: dict[int | None, Seat] = {member.pk: Seat(member, turns.get(member.pk)) for member in members}
    top: list[Seat] = []
    for seat in seats.values():
        superior = seats.get(seat.member.reports_to_id)
        (superior.reports if superior else top).append(seat)
    return top
