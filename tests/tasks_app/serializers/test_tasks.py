import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from jaw_web.access.caller import OWNER
from tasks_app.actions.task_create import create_tasks
from tasks_app.actions.teams import create_team
from tasks_app.serializers.tasks import task_json, tasks_json
from tasks_app.state.task_draft import TaskDraft
from tasks_app.state.wait_reasons import WaitReasons

pytestmark = pytest.mark.django_db


def chain(name, length):
    team = create_team(OWNER, name, repo=None)
    create_tasks(OWNER, team, [TaskDraft("x", key=str(n), depends_on=[str(n - 1)] * (n > 0)) for n in range(length)])
    return team


def test_a_list_says_of_each_task_what_the_task_and_the_board_say():
    team = chain("short", 3)
    tasks = team.tasks.order_by("id")
    listed = tasks_json(team, tasks)
    assert listed == [task_json(task) for task in tasks]
    assert [(each["reason"], each["detail"]) for each in listed] == [WaitReasons(team).why(task) for task in tasks]
    assert [each["reason"] for each in listed] == ["no_member", "dependency", "dependency"]


def test_the_queries_for_a_list_do_not_grow_with_it():
    counts = []
    for team in (chain("short", 2), chain("long", 200)):
        with CaptureQueriesContext(connection) as queries:
            tasks_json(team, team.tasks.all())
        counts.append(len(queries))
    assert counts[0] == counts[1]
