from dataclasses import replace
from functools import partial

from jaw_web.access.caller import OWNER
from tasks_app.actions.team_lifecycle import pause
from tasks_app.engine import reconciler
from tests.tasks_app.state.desk import Desk


def test_a_team_whose_tasks_cannot_start_is_looked_at_only_after_a_change(db, monkeypatch, django_assert_num_queries):
    desk, woken = Desk(), []
    desk.add()
    monkeypatch.setattr(reconciler, "wake_scheduler", woken.append)
    monkeypatch.setattr(reconciler, "close_old_connections", lambda: None)  # it would end the test's transaction
    [job] = [replace(each) for each in reconciler.JOBS if each.run is reconciler.schedule_teams]
    look = partial(job.run_if_due, tick=0)
    look()
    desk.schedule()

    with django_assert_num_queries(0):
        look()
    assert woken == [desk.team_id]

    desk.hire("ann")
    look()
    assert woken == [desk.team_id] * 2

    pause(OWNER, desk.team)
    look()
    assert woken == [desk.team_id] * 2
