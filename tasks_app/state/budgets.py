"""A team's spend against its budget."""

from django.db.models import F
from django.db.models.functions import Coalesce

from employees.runtimes.last_line import ends_with_marker
from jaw_web.access.caller import PANEL
from jaw_web.live.publish import publish
from jaw_web.phrase import Phrase
from tasks_app.models import Reason, Status, Team, Turn, Why
from tasks_app.state import gates
from tasks_app.state.alerts import queue_alert
from tasks_app.state.events import team_changed
from tasks_app.state.transitions import move, reload_task
from tasks_app.state.turn_control import halt_turns

SPENT = Why(Reason.BUDGET, Phrase("The team's budget is spent. Raise it to carry on."))


def spend(team_id: int, tokens: int, cost_usd: float | None) -> None:
    team = Team.objects.get(pk=team_id)
    was_over = team.over_budget
    cost = {} if cost_usd is None else {"spent_usd": Coalesce("spent_usd", 0.0) + cost_usd}
    Team.objects.filter(pk=team_id).update(spent_tokens=F("spent_tokens") + tokens, **cost)
    publish(team.topic, {"kind": "team"})
    if team.budget_tokens or team.budget_usd:
        team.refresh_from_db()
        if team.over_budget:
            _stop_spending(team)
        if team.over_budget and not was_over:
            team_changed(team, PANEL, "budget spent")
            queue_alert(Phrase("%(team)s: the budget is spent", team=team), SPENT.detail)


def apply_budget(team: Team) -> None:
    """After the budget was changed."""
    if team.over_budget:
        _stop_spending(team)
        return
    for task in team.tasks.filter(status=Status.BLOCKED, reason=Reason.BUDGET):
        gates.resume(reload_task(task), PANEL)


def _stop_spending(team: Team) -> None:
    for turn in team.turns.filter(open=True, halted=False, member__isnull=False).select_related("run", "task"):
        run = turn.run
        # One that has given its answer has nothing more to spend, and stopping it would only lose the answer.
        if run and (not run.is_running or run.progress["finished"] or ends_with_marker(run.progress["answer"])):
            continue
        if turn.task:
            move(reload_task(turn.task), Status.BLOCKED, why=SPENT)
        halt_turns(Turn.objects.filter(pk=turn.pk))
