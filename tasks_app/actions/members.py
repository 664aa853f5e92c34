"""Seating, replacing and removing members."""

from typing import Any

from django.utils.translation import gettext as _

from employees.models import Employee, Host
from employees.roster.availability import default_runtime
from employees.roster.fields import changed_profile
from employees.roster.queries import get_employee
from employees.runtimes.registry import get_runtime
from jaw_web import limits
from jaw_web.access.caller import RESERVED_NAMES, Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Invalid, Refused, TooLarge
from jaw_web.names import clean_name, clean_text, name_key, no_such, one_of
from tasks_app.models import UNFINISHED, Backend, Member, Role, Status, Team, TeamState
from tasks_app.state import escalation, gates, permissions, replacement
from tasks_app.state.events import team_changed
from tasks_app.state.team_queries import depth_of, find_member, get_member, top_leader
from tasks_app.state.transitions import move, reassign, reload_task
from tasks_app.state.turn_control import halt_turns


@writing()
def spawn(
    caller: Caller,
    team: Team,
    name: str,
    *,
    brief: str = "",
    employee: str | None = None,
    role: str | None = None,
    gate: str | None = None,
    reports_to: str | None = None,
    backend: str = Backend.SUBPROCESS,
    host: str | None = None,
    stand_in: dict[str, str] | None = None,
    on_call: bool = False,
    run_brief: bool = True,
    restart_team: bool = False,
    **profile: Any,
) -> Member:
    """`profile` overrides the employee's runtime, model, effort, access and so on, for good."""
    turn = permissions.creating_turn(caller, team)
    team, name = Team.objects.get(pk=team.pk), clean_name(name)
    member = Member(
        team=team,
        name=name,
        key=name_key(name),
        role=_role(name, role, gate),
        brief=clean_text(brief, what=_("brief")),
        backend=one_of(backend, Backend.values, what=_("backend")),
        stand_in=stand_in,
        on_call=on_call,
    )
    _base_on(member, get_employee(employee) if employee else Employee.objects.filter(key=member.key).first())
    _override(member, profile)
    _place(member, host)
    member.reports_to = get_member(team, reports_to) if reports_to else turn.member if turn else top_leader(team)
    if member.role == Role.REVIEWER:
        member.gate = one_of(gate or "v1", ("v1", "v2"), what=_("gate"))
    else:
        member.brief_due = run_brief and bool(member.brief) and not member.is_external
    if turn and turn.member:
        _require_within_rights(turn.member, member)
    _require_place_in_chart(member)
    _add_to_team(member, caller)
    if restart_team and team.state == TeamState.SHUT_DOWN:
        team.state = TeamState.ACTIVE
    if member.role == Role.LEADER and member.reports_to is None:
        team.members.filter(reports_to=None, follows_employee=False).exclude(pk=member.pk).update(reports_to=member)
    if member.gate:
        setattr(team, member.gate, True)
    team.save()
    if member.gate:
        gates.gates_changed(team, caller, checks_differ=False)
    return member


@writing()
def copy_reviewers(caller: Caller, source: Team, team: Team) -> None:
    for member in source.members.filter(role=Role.REVIEWER, removed=False):
        member.pk, member._state.adding = None, True
        member.team, member.reports_to, member.trouble, member.trouble_reason = team, None, "", ""
        _add_to_team(member, caller)


def member_for_dispatch(caller: Caller, team: Team, name: str) -> Member:
    """The member of that name or, failing that, the employee of that name in a seat that takes only its own tasks."""
    if member := find_member(team, name):
        if not (member.follows_employee and (member.employee is None or member.employee.key != member.key)):
            return member
        if member.employee:  # the employee was renamed
            _rename(member, member.employee)
        else:
            member.employee = Employee.objects.filter(key=member.key).first() or get_employee(name)
            member.save(update_fields=["employee"])
            return member
    employee = Employee.objects.filter(key=name_key(name)).first()
    if employee is None:
        seats = team.members.filter(removed=False, follows_employee=False).values_list("name", flat=True)
        raise no_such(_("employee"), name, [*Employee.objects.values_list("name", flat=True), *seats])
    if member := team.members.filter(employee=employee, follows_employee=True, removed=False).first():
        return _rename(member, employee)
    if not caller.is_owner:
        return spawn(caller, team, employee.name, role=Role.WORKER, on_call=True)
    member = Member(team=team, name=employee.name, key=employee.key, employee=employee, **employee.profile_values())
    member.on_call = member.follows_employee = True
    _add_to_team(member, caller)
    return member


@writing()
def replace_member(caller: Caller, member: Member, *, employee: str | None = None, **profile: Any) -> Member:
    """Put another employee, runtime or model in a seat. It keeps its name, its place, its worktree and its tasks."""
    caller.require_owner(_("replace a member"))
    member = get_member(member.team, member.name)
    if member.is_external:
        raise Refused(_("%(name)s is external, so the panel does not choose what it runs on.") % {"name": member.name})
    before = member.employee_id, member.follows_employee, member.profile.profile_values()
    if employee or member.follows_employee:
        _base_on(member, get_employee(employee) if employee else member.employee)
    _override(member, profile)
    member.follows_employee = _is_a_dispatch_seat(member)
    if before == (member.employee_id, member.follows_employee, member.profile_values()):
        raise Refused(
            _("That would change nothing about %(name)s. Choose another employee, runtime or model.")
            % {"name": member.name}
        )
    if member.stand_in and member.stand_in["runtime"] == member.runtime:
        member.stand_in = None
    member.trouble = member.trouble_reason = ""
    member.save()
    team_changed(member.team, caller, "member replaced", f"{member.name}: {member.runtime} {member.model}")
    replacement.hand_over(member, caller)
    return member


@writing()
def remove_member(caller: Caller, member: Member) -> None:
    """Its files stay on their branches, and its unfinished tasks go back to the board."""
    caller.require_owner(_("remove a member"))
    Member.objects.filter(pk=member.pk).update(removed=True, brief_due=False)
    member.reports.update(reports_to=member.reports_to)
    halt_turns(member.turns.all())
    escalation.pass_to_owner(member)
    for task in map(reload_task, member.tasks.filter(status__in=UNFINISHED)):
        if task.stage:  # at its gates, a task stays with its author
            continue
        if task.contest_id:
            move(task, Status.CANCELLED, caller)
        else:
            reassign(task, None, caller)
    team_changed(member.team, caller, "member removed", member.name)


@writing()
def clear_trouble(caller: Caller, member: Member) -> None:
    caller.require_owner(_("put a member back on duty"))
    Member.objects.filter(pk=member.pk).update(trouble="", trouble_reason="")
    team_changed(member.team, caller, "member back on duty", member.name)


def _add_to_team(member: Member, caller: Caller) -> None:
    team = member.team
    if member.key in RESERVED_NAMES:
        raise Invalid(_("The name “%(name)s” is the panel's own. Choose another.") % {"name": member.name})
    if find_member(team, member.name):
        raise Refused(
            _("%(team)s has a member named “%(name)s” already. Remove it first, or choose another name.")
            % {"team": team, "name": member.name}
        )
    most = min(team.max_members or limits.MEMBERS, limits.MEMBERS)
    if team.members.filter(removed=False).count() >= most:
        raise TooLarge(_("%(team)s is at its limit of %(limit)s members. Remove one.") % {"team": team, "limit": most})
    member.save()
    team_changed(team, caller, "member seated", member.name)


def _rename(member: Member, employee: Employee) -> Member:
    if find_member(member.team, employee.name) is None:
        member.name, member.key = employee.name, employee.key
        member.save(update_fields=["name", "key"])
    return member


def _role(name: str, role: str | None, gate: str | None) -> str:
    if not role:
        return Role.REVIEWER if gate else Role.LEADER if name_key(name) == Role.LEADER else Role.WORKER
    role = one_of(role, Role.values, what=_("role"))
    if gate and role != Role.REVIEWER:
        raise Invalid(_("Only a reviewer has a gate. Leave out the gate, or make it a reviewer."))
    return role


def _base_on(member: Member, employee: Employee | None) -> None:
    member.employee = employee
    for field, value in (employee.profile_values() if employee else {}).items():
        setattr(member, field, value)


def _override(member: Member, given: dict[str, Any]) -> None:
    """Only another runtime resets the model and the effort."""
    runtime = given.get("runtime") or member.runtime or default_runtime()
    for field, value in changed_profile(member, **given | {"runtime": runtime}).items():
        setattr(member, field, value)
    if not get_runtime(member.runtime).binary and not member.command and not member.is_external:
        raise Invalid(
            _("The runtime %(runtime)s needs a command. Choose an employee that has one.") % {"runtime": member.runtime}
        )


def _is_a_dispatch_seat(member: Member) -> bool:
    """Whether it is just what a dispatch to its employee would have made."""
    employee = member.employee
    if not (employee and member.on_call and member.role == Role.WORKER and member.reports_to_id is None):
        return False
    return employee.key == member.key and employee.profile_values() == member.profile_values()


def _place(member: Member, host: str | None) -> None:
    if not host:
        return
    known = list(Host.objects.values_list("name", flat=True))
    if host not in known:
        raise no_such(_("worker host"), host, known)
    member.host, member.host_pinned = host, True


def _require_within_rights(leader: Member, member: Member) -> None:
    permissions.require_report(leader, member)
    permissions.require_no_more_access(member, leader.profile)
    if member.role == Role.REVIEWER:
        raise Forbidden(_("Only the owner may seat a reviewer, since it decides what passes a gate."))
    if member.command and member.command != (member.employee and member.employee.command):
        raise Forbidden(_("Only the owner may choose a member's command. Spawn an employee that has one."))


def _require_place_in_chart(member: Member) -> None:
    superior = member.reports_to
    if superior and superior.role != Role.LEADER:
        raise Invalid(_("%(name)s is not a leader, so nobody can report to it.") % {"name": superior.name})
    if depth_of(member) + (member.role == Role.LEADER) > member.team.max_depth:
        raise Refused(
            _("That would make the org chart deeper than %(depth)s. The owner can raise “Levels of delegation”.")
            % {"depth": member.team.max_depth}
        )
