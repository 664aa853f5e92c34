"""SQLite keeps no statistics here, so a new index can change the one that it picks for an old query."""

import pytest
from django.db import connection

from jaw_web.access.caller import OWNER
from tasks_app.actions.task_create import create_tasks, dispatch
from tasks_app.models import Status
from tasks_app.serializers.tasks import task_json
from tasks_app.state.task_draft import TaskDraft
from tasks_app.state.transitions import reload_task
from tests.tasks_app.state.desk import Desk

OTHERS = 500


def steps_of_one_task(desk, request_id):
    """The instructions that SQLite runs for it, from its dispatch until it has landed."""
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        task = dispatch(OWNER, desk.team, agent="ann", text="Work", request_id=request_id)
        for _gate in ("work", "checks", "v1"):
            task_json(reload_task(task))
            desk.step(task)
        desk.land(task)
    finally:
        connection.connection.set_progress_handler(None, 1)
    assert reload_task(task).status == Status.DONE
    return len(steps)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite counts its instructions")
def test_a_task_costs_the_database_no_more_on_a_full_board(db):
    desk = Desk(check_command="true")
    desk.hire("ann")
    desk.hire("vera", gate="v1")
    on_an_empty_board = steps_of_one_task(desk, "first")
    others = [TaskDraft("Done", status=Status.DONE, agent="ann"), TaskDraft("Later", backlog=True, agent="ann")]
    create_tasks(OWNER, desk.team, others * OTHERS)

    assert steps_of_one_task(desk, "second") < on_an_empty_board + 2 * OTHERS
