"""Who gets which attachments."""

from jaw_web.access.caller import OWNER
from tasks_app.actions.attachments import upload
from tasks_app.actions.task_reply import reply
from tasks_app.models import Purpose, Turn
from tasks_app.state.task_files import attachments_for


def test_the_file_of_a_reply_to_a_subtask_reaches_the_goals_verifier_and_no_sibling(desk):
    goal = desk.add()
    part, sibling = desk.add(parent=goal.pk), desk.add(parent=goal.pk)
    reply(OWNER, part, "Like this", attachments=[upload(OWNER, "sketch.txt", b"...").pk])

    def given(task):
        return [each.name for each in attachments_for(Turn(task=task, purpose=Purpose.V1))]

    assert [*map(given, (part, goal, sibling))] == [["sketch.txt"], ["sketch.txt"], []]
