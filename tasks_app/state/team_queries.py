from typing import TypeVar

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from jaw_web import prepared
from jaw_web.access.caller import Caller
from jaw_web.errors import Forbidden
from jaw_web.names import name_key, no_such
from tasks_app.models import Member, Role, Task, Team, Turn

InTeam = TypeVar("InTeam", Member, Task)


def turn_of(caller: Caller) -> Turn | None:
    """The turn that an agent is calling from. None for the owner."""
    if caller.is_owner:
        return None
    turn = prepared.first(
        lambda run: Turn.objects.filter(run=run, open=True, halted=False).select_related("member", "team", "task"),
        caller.run_id,
    )
    if turn is None:
        raise Forbidden(_("This run has ended, and its token with it."))
    return turn


def calling_member(caller: Caller, team: Team) -> Member | None:
    turn = turn_of(caller)
    if turn and turn.team_id != team.pk:
        raise Forbidden(_("Your token is for the team %(team)s only.") % {"team": turn.team.name})
    return turn.member if turn else None


def visible_teams(caller: Caller) -> QuerySet[Team]:
    turn = turn_of(caller)
    return Team.objects.filter(pk=turn.team_id) if turn else Team.objects.all()


def get_team(caller: Caller, name: str) -> Team:
    if turn := turn_of(caller):
        if name_key(name) != turn.team.key:
            raise Forbidden(_("Your token is for the team %(team)s only.") % {"team": turn.team.name})
        return turn.team
    if team := find_team(name):
        return team
    raise no_such(_("team"), name, Team.objects.values_list("name", flat=True))


def find_team(name: str) -> Team | None:
    return prepared.first(lambda key: Team.objects.filter(key=key), name_key(name))


def reload_team(team_id: int) -> Team | None:
    return prepared.first(lambda pk: Team.objects.filter(pk=pk), team_id)


def of_team(team: Team, rows: list[InTeam]) -> list[InTeam]:
    """As `team.tasks` would, it gives the rows this very team, so that none of them reads it again."""
    for row in rows:
        row.team = team
    return rows


def members_of(team: Team) -> list[Member]:
    return of_team(
        team,
        prepared.rows(
            lambda team: Member.objects.filter(team=team, removed=False).select_related("employee", "reports_to"), team
        ),
    )


def find_member(team: Team, name: str) -> Member | None:
    found = prepared.rows(
        lambda team, key: Member.objects.filter(team=team, key=key, removed=False).select_related("employee"),
        team,
        name_key(name),
    )
    return next(iter(of_team(team, found)), None)


def get_member(team: Team, name: str) -> Member:
    if member := find_member(team, name):
        return member
    raise no_such(_("member"), name, team.members.filter(removed=False).values_list("name", flat=True))


def top_leader(team: Team) -> Member | None:
    return team.members.filter(role=Role.LEADER, reports_to=None, removed=False).first()


def depth_of(member: Member) -> int:
    return 1 + depth_of(member.reports_to) if member.reports_to else 0
