"""Past a limit, a request is refused by name and leaves nothing behind."""

import pytest

from jaw_web import limits
from jaw_web.access.caller import OWNER
from jaw_web.errors import TooLarge
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import create_tasks
from tasks_app.actions.teams import create_team
from tasks_app.state.task_draft import TaskDraft


@pytest.fixture
def team(db):
    return create_team(OWNER, "big", repo=None)


def test_subtasks_of_one_task(team):
    [parent] = create_tasks(OWNER, team, [TaskDraft("Parent")])
    create_tasks(OWNER, team, [TaskDraft("Part", parent=parent.pk)] * limits.SUBTASKS)
    with pytest.raises(TooLarge, match="500 subtasks"):
        create_tasks(OWNER, team, [TaskDraft("One too many", parent=parent.pk)])
    assert parent.subtasks.count() == limits.SUBTASKS


def test_nesting_of_subtasks(team):
    chain = [TaskDraft("Part", key=f"n{depth}", parent=f"n{depth - 1}" if depth else None) for depth in range(21)]
    with pytest.raises(TooLarge, match="20 deep"):
        create_tasks(OWNER, team, chain)
    assert not team.tasks.exists()


def test_members_of_one_team(team):
    for number in range(limits.MEMBERS):
        spawn(OWNER, team, f"member-{number}", backend="external")
    with pytest.raises(TooLarge, match="200 members"):
        spawn(OWNER, team, "one-too-many", backend="external")
