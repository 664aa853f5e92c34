"""Who could take what, and where it would run."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.conf import settings

from employees.models import Employee, Host, Profile
from employees.runs.actions import account_of
from employees.runs.queries import parked_accounts
from jaw_web import prepared
from jaw_web.phrase import Phrase, dumps
from tasks_app.models import UNFINISHED, Member, Reason, Role, Stage, Task, Team, Why
from tasks_app.state.team_queries import of_team

# What a fallback brings to a seat. The seat keeps its own access, instructions and limits.
STAND_IN_FIELDS = ("runtime", "model", "effort", "command", "env")


@dataclass(frozen=True)
class Placement:
    host: Host
    profile: Profile
    stand_in: dict[str, Any] | None = None

    @property
    def account(self) -> str:
        return account_of(self.profile)


def profile_with(member: Member, stand_in: dict[str, Any] | None = None, **changes: Any) -> Profile:
    replaced = {name: value for name, value in (stand_in or {}).items() if name in STAND_IN_FIELDS}
    return Employee(**(member.profile.profile_values() | replaced | changes))


def quota_why(runtime: str, until: datetime) -> Why:
    text = Phrase(
        "%(runtime)s has reached its usage limit. Work goes on by itself at %(time)s.",
        runtime=runtime,
        time=f"{until.astimezone():%Y-%m-%d %H:%M %Z}",
    )
    return Why(Reason.QUOTA, text)


class Staffing:
    """A view of one team at one moment. Each fact costs one query, the first time that it is needed."""

    def __init__(self, team: Team) -> None:
        self.team = team

    @cached_property
    def members(self) -> dict[int, Member]:
        seated = prepared.rows(
            lambda team: Member.objects.filter(team=team, removed=False).select_related(
                "employee__fallback", "fallback"
            ),
            self.team,
        )
        return {member.pk: member for member in of_team(self.team, seated)}

    @cached_property
    def hosts(self) -> dict[str, Host]:
        """Those that can reach the team's repository. One that is silent counts until it is given up on, but last."""
        able = [host for host in prepared.rows(lambda: Host.objects.order_by("name")) if self._can_serve(host)]
        return {host.name: host for host in sorted(able, key=lambda host: not host.is_alive)}

    @cached_property
    def parked(self) -> dict[tuple[str, str], datetime]:
        return {(account.name, account.host): account.parked_until for account in parked_accounts()}

    @cached_property
    def _parents_members(self) -> dict[int, int | None]:
        subtasks = Task.objects.filter(parent__team=self.team, parent__status__in=UNFINISHED, parent__gt=0)
        return dict(subtasks.values_list("parent", "parent__member").distinct())

    def takers(self, member_id: int | None, parent_id: int | None) -> list[Member]:
        """A task goes to the member it names; a leader's open subtask to its reports; any other to a worker."""
        if member_id:
            return [self.members[member_id]] if member_id in self.members else []
        leader = self.members.get(self._parents_members.get(parent_id) or 0) if parent_id else None
        if leader and leader.role == Role.LEADER:
            return [each for each in self.members.values() if each.reports_to_id == leader.pk and each.takes_subtasks]
        return [each for each in self.members.values() if each.takes_open_tasks]

    def judges(self, stage: str, authors: Collection[int | None]) -> list[Member]:
        reviewers = [each for each in self.members.values() if each.role == Role.REVIEWER and not each.is_external]
        eligible = [each for each in reviewers if each.pk not in authors]
        if stage == Stage.AUDIT:
            return [each for each in eligible if each.gate == Stage.V1] or eligible
        return [each for each in eligible if each.gate == (Stage.V2 if stage == Stage.PICK else stage)]

    def place(self, member: Member) -> Placement | Why:
        """Where and as whom the member would run now, or why it cannot."""
        if member.follows_employee and member.employee is None:
            return Why(Reason.NO_MEMBER, Phrase("%(name)s has left the roster. Reassign the task.", name=member))
        own, stand_in = member.profile, self._stand_in(member)
        hosts = self.hosts_for(member)
        if not hosts:
            return self.no_host(member)
        if host := self._ready_host(hosts, own):
            return Placement(host, own)
        having = [host for host in hosts if own.runtime in host.runtimes]
        if stand_in and (host := self._ready_host(hosts, profile := profile_with(member, stand_in))):
            runtimes = {"stand_in": profile.runtime, "runtime": own.runtime}
            if having:
                why = Phrase("%(stand_in)s stood in: %(runtime)s was out of quota.", **runtimes)
            else:
                why = Phrase("%(stand_in)s stood in: %(runtime)s was not installed.", **runtimes)
            return Placement(host, profile, stand_in | {"why": dumps(why)})
        if having:
            return quota_why(own.runtime, self.back_at(member))
        if settings.JAW_CLUSTER and member.host_pinned:
            text = Phrase(
                "%(name)s is pinned to the worker %(host)s, which lacks %(runtime)s. Install it there.",
                name=member,
                host=member.host,
                runtime=own.runtime,
            )
            return Why(Reason.RUNTIME_MISSING, text)
        if settings.JAW_CLUSTER:
            text = Phrase(
                "No worker host has %(runtime)s. Install it on one, or start one that has it.", runtime=own.runtime
            )
            return Why(Reason.RUNTIME_MISSING, text)
        return Placement(hosts[0], own)  # it may be there by now; if not, the launch says how to install it

    def no_host(self, member: Member | None = None) -> Why:
        if not self.team.is_shared and self.team.host not in self.hosts:
            text = Phrase(
                "The team's repository is on %(host)s, where no worker runs. Start `jaw worker --name %(host)s` there.",
                host=self.team.host,
            )
            return Why(Reason.RETRY, text)
        if member and member.host_pinned:
            text = Phrase(
                "%(name)s is pinned to the worker %(host)s, which is lost. Start it again.",
                name=member,
                host=member.host,
            )
            return Why(Reason.RETRY, text)
        return Why(Reason.RETRY, Phrase("No worker is running. Start `jaw worker`."))

    def back_at(self, member: Member) -> datetime:
        """When the first of a parked member's accounts comes back."""
        accounts = {account_of(member.profile), account_of(profile_with(member, self._stand_in(member)))}
        return min(until for (account, _host), until in self.parked.items() if account in accounts)

    def _ready_host(self, hosts: list[Host], profile: Profile) -> Host | None:
        having = (host for host in hosts if profile.runtime in host.runtimes)
        return next((host for host in having if (account_of(profile), host.name) not in self.parked), None)

    def hosts_for(self, member: Member) -> list[Host]:
        """A member stays where its worktree is. A new or stranded one goes where the fewest are."""
        home = self.hosts.get(member.host)
        if member.host_pinned or (home and member.profile.runtime in home.runtimes):
            return [home] if home else []
        homes = [each.host for each in self.members.values()]
        return sorted(self.hosts.values(), key=lambda host: (host != home, not host.is_alive, homes.count(host.name)))

    def _can_serve(self, host: Host) -> bool:
        if not settings.JAW_CLUSTER:  # the others are left from a time as a cluster
            return host.name == settings.JAW_HOST_NAME
        return host.lost_at is None and (self.team.is_shared or host.name == self.team.host)

    @staticmethod
    def _stand_in(member: Member) -> dict[str, Any] | None:
        if fallback := member.profile.fallback:
            return {name: getattr(fallback, name) for name in STAND_IN_FIELDS}
        return {"model": "default", "effort": "", **member.stand_in} if member.stand_in else None
