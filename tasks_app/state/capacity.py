"""The limits on runs at once, and the turns that count against them."""

import itertools
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from employees.models import Host
from employees.runtimes.registry import get_runtime
from jaw_web import prepared
from jaw_web.live.publish import publish
from tasks_app.models import UNFINISHED, Member, Task, Team, Turn
from tasks_app.state.placement import Placement
from tasks_app.state.turn_control import wake_turn


class Capacity:
    """The open turns of every team."""

    def __init__(self) -> None:
        self.turns = prepared.rows(_open_turns)
        self._waiting = {turn.pk for turn in self.turns if turn.waiting}

    def has_room(self, placement: Placement) -> bool:
        host = placement.host
        running = [turn for turn in self._on(host) if turn.member_id and turn.pk not in self._waiting]
        on_account = sum(turn.account == placement.account for turn in running)
        metered = bool(get_runtime(placement.profile.runtime).account)
        return len(running) < host.max_runs and not (metered and on_account >= host.max_runs_per_account)

    def open_turn(self, team: Team, host: Host, **fields: Any) -> Turn:
        taken = {turn.slot for turn in self._on(host)}
        own, others = _slots_used(team, host, fields.get("member"), fields.get("check_slot"))
        unused = (number for number in itertools.count() if number not in others)
        slot = next(number for number in itertools.chain(sorted(own), unused) if number not in taken)
        turn = Turn.objects.create(team=team, host=host.name, slot=slot, **fields)
        self.turns.append(turn)
        wake_turn(turn)
        turns_changed(team)
        return turn

    def _on(self, host: Host) -> list[Turn]:
        return [turn for turn in self.turns if turn.host == host.name]


def _open_turns() -> QuerySet[Turn, Any]:
    # A leader whose subtasks are open is only waiting, and counting it could leave no room for them.
    waiting = Exists(Task.objects.filter(parent=OuterRef("task"), status__in=UNFINISHED))
    return Turn.objects.filter(open=True).annotate(waiting=waiting).order_by()


def open_next_turn(closed: Turn) -> None:
    """One that goes on in the place of a turn that this transaction has closed, so it needs no room of its own."""
    same = ("team", "task", "member", "purpose", "host", "slot", "account", "stand_in")
    wake_turn(Turn.objects.create(**{name: getattr(closed, name) for name in same}))


def _slots_used(team: Team, host: Host, member: Member | None, check_slot: int | None) -> tuple[set[int], set[int]]:
    """By one worktree, and by the team's others. Each keeps its slot, for which a set-up may have made a database."""
    own: set[int] = set()
    others: set[int] = set()
    if team.setup:
        turns = team.turns.filter(host=host.name).exclude(member__removed=True).order_by()
        for *worktree, slot in turns.values_list("member", "check_slot", "slot").distinct():
            (own if worktree == [member.pk if member else None, check_slot] else others).add(slot)
    return own, others


def turns_changed(team: Team) -> None:
    publish(team.topic, {"kind": "team"})
    publish("panel", {"kind": "presence"})
