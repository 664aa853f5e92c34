from django.db.models import QuerySet
from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.errors import Forbidden
from jaw_web.names import name_key, no_such
from jaw_web.rows import one_or_none
from tasks_app.models import Member, Role, Team, Turn


def turn_of(caller: Caller) -> Turn | None:
    """The turn that an agent is calling from. None for the owner."""
    if caller.is_owner:
        return None
    turns = Turn.objects.filter(run=caller.run_id, open=True, halted=False).select_related("member", "team", "task")
    if not (found := turns[:1]):
        raise Forbidden(_("This run has ended, and its token with it."))
    return found[0]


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
    try:
        return Team.objects.get(key=name_key(name))
    except Team.DoesNotExist:
        raise no_such(_("team"), name, Team.objects.values_list("name", flat=True)) from None


def members_of(team: Team) -> list[Member]:
    return list(team.members.filter(removed=False).select_related("employee", "reports_to"))


def find_member(team: Team, name: str) -> Member | None:
    return one_or_none(team.members.filter(key=name_key(name), removed=False))


def get_member(team: Team, name: str) -> Member:
    if member := find_member(team, name):
        return member
    raise no_such(_("member"), name, team.members.filter(removed=False).values_list("name", flat=True))


def top_leader(team: Team) -> Member | None:
    return team.members.filter(role=Role.LEADER, reports_to=None, removed=False).first()


def depth_of(member: Member) -> int:
    return 1 + depth_of(member.reports_to) if member.reports_to else 0
