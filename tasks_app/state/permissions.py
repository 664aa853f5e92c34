"""What an agent may do follows from its seat and the org chart, whichever interface it calls."""

from django.utils.translation import gettext as _

from employees.models import Access, Profile
from jaw_web.access.caller import PANEL, Caller
from jaw_web.errors import Forbidden, Invalid
from jaw_web.names import name_key
from tasks_app.models import JUDGING, Member, Reason, Role, Status, Task, Team, Turn
from tasks_app.state.team_queries import calling_member, depth_of, get_member, turn_of


def acting_turn(caller: Caller, team: Team) -> Turn | None:
    """The caller's turn, if it is an agent of this team that may change things. None for the owner."""
    turn = turn_of(caller)
    if turn and turn.team_id != team.pk:
        calling_member(caller, team)
    if turn and turn.purpose in JUDGING:
        raise Forbidden(_("A verifier only judges. End your final message with your verdict."))
    return turn


def may_delegate(member: Member) -> bool:
    return member.role == Role.LEADER and depth_of(member) < member.team.max_depth


def delegating_turn(caller: Caller, team: Team) -> Turn | None:
    turn = acting_turn(caller, team)
    if turn and not (turn.member and may_delegate(turn.member)):
        raise Forbidden(_("An employee cannot delegate. Do the work yourself; your own sub-agents are allowed."))
    return turn


def creating_turn(caller: Caller, team: Team) -> Turn | None:
    """A leader approves its reports' plans, so behind a plan gate it starts no work before its own is approved."""
    turn = delegating_turn(caller, team)
    if turn and awaits_a_plan(turn):
        raise Forbidden(_("You may start work only under an approved plan. Give yours as your final message."))
    return turn


def awaits_a_plan(turn: Turn) -> bool:
    return turn.team.plan_gate and not (turn.task and turn.task.plan_approved)


def require_report(leader: Member, member: Member) -> None:
    if member.reports_to_id != leader.pk:
        raise Forbidden(
            _("%(name)s does not report to you. Choose one of your own reports, or spawn one.") % {"name": member.name}
        )


def require_charge(caller: Caller, task: Task) -> None:
    """The owner is in charge of every task; a leader, of its own subtasks and of what its reports hold."""
    turn = delegating_turn(caller, task.team)
    if turn is None:
        return
    of_own_task = task.parent is not None and task.parent.member_id == turn.member_id
    if not of_own_task and not (task.member and task.member.reports_to_id == turn.member_id):
        raise Forbidden(_("Task #%(id)s is not with one of your reports.") % {"id": task.pk})


def require_not_set_aside(caller: Caller, task: Task) -> None:
    """What the owner has stopped, cancelled or set aside, no agent starts again."""
    aside = task.status in (Status.BACKLOG, Status.CANCELLED) or task.reason in (Reason.STOPPED, Reason.OVERRIDE)
    if caller.is_owner or not aside:
        return
    last_move = task.audit.filter(action__in=(task.status, "created")).last()
    if last_move and last_move.actor not in (caller.name, PANEL.name):
        raise Forbidden(
            _("%(name)s set #%(id)s aside. Leave it be, or ask.") % {"name": last_move.actor, "id": task.pk}
        )


def require_no_more_access(granted: Profile, own: Profile) -> None:
    higher = Access.values.index(granted.access) > Access.values.index(own.access)
    wider = own.access != Access.FULL and not (
        set(granted.writable) <= set(own.writable) and set(granted.env) <= set(own.env)
    )
    if higher or wider or granted.own_tools > own.own_tools:
        raise Forbidden(_("You cannot grant more access than you have. Ask the owner to spawn this member."))


def acting_member(caller: Caller, team: Team, name: str | None) -> Member:
    """The owner acts for any member; an agent only for itself."""
    turn = acting_turn(caller, team)
    if turn and turn.member:
        if name and name_key(name) != turn.member.key:
            raise Forbidden(_("You are %(own)s, and cannot act for %(name)s.") % {"own": turn.member, "name": name})
        return turn.member
    if not name:
        raise Invalid(_("Say which member, with --agent NAME."))
    return get_member(team, name)
