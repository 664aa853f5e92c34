"""What outlasts a destroyed team."""

from employees.models import Run
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from tasks_app.actions import team_lifecycle
from tasks_app.models import AuditEntry
from tasks_app.pages.reports.usage import usage_over
from tests.tasks_app.state.desk import Desk


def test_its_spend_stays_in_usage_and_the_audit_trail_says_who_destroyed_it(db):
    desk = Desk()
    desk.hire("ann")
    desk.landed()
    with writing():
        Run.objects.update(input_tokens=70, output_tokens=7, cost_usd=1.5)
    before = usage_over(7)

    team_lifecycle.destroy(Caller("ops"), desk.team)

    assert (usage_over(7), before.total.tokens, Run.objects.count()) == (before, 77, 0)
    assert list(AuditEntry.objects.values_list("actor", "action", "detail")) == [("ops", "destroyed", "desk")]
