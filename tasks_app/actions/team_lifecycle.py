"""Pausing, shutting down and destroying teams."""

from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.utils.translation import gettext as _

from employees.models import Run
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.live.publish import publish
from jaw_web.live.waiting import wait_until
from tasks_app.models import AuditEntry, PastRun, Status, TaskKind, Team, TeamState
from tasks_app.state.events import needs_changed, team_changed
from tasks_app.state.transitions import put_back, reload_task
from tasks_app.state.turn_control import halt_turns
from tasks_app.workspaces import cleanup, open_folders

STOPPING_SECONDS = 30


@dataclass(frozen=True)
class Destroyed:
    kept_branches: list[str]
    trash: str
    open_folders: list[str]  # they stay, since an editor may still be open there


@writing()
def pause(caller: Caller, team: Team) -> Team:
    """Runs go on to their end; no new one starts."""
    caller.require_owner(_("pause a team"))
    return _set_state(caller, team, TeamState.PAUSED)


@writing()
def resume(caller: Caller, team: Team) -> Team:
    caller.require_owner(_("resume a team"))
    team.members.update(trouble="", trouble_reason="")
    Team.objects.filter(pk=team.pk).update(wakes=0)
    return _set_state(caller, team, TeamState.ACTIVE)


def shut_down(caller: Caller, team: Team) -> Team:
    caller.require_owner(_("shut a team down"))
    with writing():
        _set_state(caller, team, TeamState.SHUT_DOWN)
        for task in team.tasks.filter(status=Status.IN_PROGRESS).exclude(kind=TaskKind.CONTEST):
            put_back(reload_task(task), caller)
        halt_turns(team.turns.all())
    all_stopped = async_to_sync(wait_until)(
        team.topic, lambda: None if team.turns.filter(open=True).exists() else True, STOPPING_SECONDS
    )
    if not all_stopped:
        raise Refused(_("The runs of %(team)s were told to stop, but some have yet to. Try again.") % {"team": team})
    return team


def destroy(caller: Caller, team: Team) -> Destroyed:
    """The only copy of any work stays: on its branch, or in the trash folder."""
    caller.require_owner(_("destroy a team"))
    if team.is_scratch:
        raise Refused(_("The team scratch is built in. Shut it down to stop its runs."))
    shut_down(caller, team)
    kept_branches, trash = cleanup.clear_team(team)
    with writing():
        topic = team.topic
        _keep_spend(team)
        AuditEntry.objects.create(actor=caller.name, action="destroyed", detail=team.name)
        Run.objects.filter(turn__team=team).delete()
        Run.objects.filter(setup_turn__team=team).delete()
        Team.objects.filter(pk=team.pk).delete()
        publish(topic, {"kind": "team"})
        publish("panel", {"kind": "teams"})
        needs_changed()
        cleanup.request_cleanup()
    return Destroyed(kept_branches, trash, [str(path) for path in open_folders.paths_on_disk(team)])


def _keep_spend(team: Team) -> None:
    facts = ("employee_id", "agent", "runtime", "model", "input_tokens", "output_tokens", "cost_usd", "started_at")
    runs = Run.objects.filter(turn__team=team, is_agent=True).values(*facts)
    PastRun.objects.bulk_create(PastRun(team_name=team.name, **run) for run in runs)


def _set_state(caller: Caller, team: Team, state: TeamState) -> Team:
    Team.objects.filter(pk=team.pk).update(state=state)
    team.state = state
    team_changed(team, caller, state)
    return team
