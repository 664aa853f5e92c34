"""The rules hold for whoever calls the state layer, with no action in front of it."""

import pytest
from django.apps import apps

from jaw_web.access.caller import OWNER, PANEL, Caller
from jaw_web.db import writing
from jaw_web.errors import Forbidden, Refused
from jaw_web.guarded_model import GuardedModel, GuardedQuerySet
from tasks_app.actions import task_override, task_reply
from tasks_app.actions import tasks as task_actions
from tasks_app.models import Alert, Message, Reason, Status, Task, Team, Why
from tasks_app.state import gates, takeovers
from tasks_app.state.transitions import change_state, move, move_together, reassign, reload_task

BY_HAND = Why(Reason.OVERRIDE, "By hand.")
ENDS_AND_RESTS = {"backlog", "pending", "blocked", "failed", "cancelled"}


def task_that_is(desk, state):
    if state == "landed":
        return desk.landed()
    if state == "done_without_a_change":
        return desk.step(desk.add(), changes=False)
    task = desk.add(backlog=state == "backlog")
    if state == "in_progress":
        desk.schedule()
    elif state == "blocked":
        desk.step(task, good=False)
    elif state in ("failed", "cancelled"):
        task_override.update(OWNER, task, status=state)
    elif state == "unchecked":
        desk.edit(check_command="true")
        desk.step(task)
    elif state in ("queued", "landing"):
        desk.step(task)
        assert state == "queued" or desk.begin_landing(task)
    return reload_task(task)


@pytest.mark.parametrize(
    ("state", "allowed"),
    [
        ("backlog", ENDS_AND_RESTS),
        ("pending", ENDS_AND_RESTS | {"in_progress"}),
        ("blocked", ENDS_AND_RESTS),
        ("in_progress", ENDS_AND_RESTS),
        ("unchecked", ENDS_AND_RESTS | {"review"}),
        ("queued", ENDS_AND_RESTS | {"review"}),
        ("landing", {"review", "blocked", "done"}),
        ("landed", {"done"}),
        ("done_without_a_change", ENDS_AND_RESTS | {"done"}),
        ("failed", ENDS_AND_RESTS),
        ("cancelled", ENDS_AND_RESTS),
    ],
)
def test_where_a_task_may_be_moved(desk, state, allowed):
    task, ann = task_that_is(desk, state), desk.team.members.get()

    class Moved(Exception):
        pass

    def may_become(status):
        with pytest.raises((Moved, Refused)) as outcome, writing():
            move(reload_task(task), status, OWNER, BY_HAND, **({"member": ann} if status == "in_progress" else {}))
            raise Moved
        return outcome.type is Moved

    assert set(filter(may_become, Status.values)) == allowed


@pytest.mark.parametrize(
    "write",
    [
        lambda desk, task: move(task, Status.CANCELLED),
        lambda desk, task: Team.objects.update(v1=True),
        lambda desk, task: desk.team.save(),
        lambda desk, task: task.delete(),
        lambda desk, task: task.notes.create(text="x"),
        lambda desk, task: task.audit.all().delete(),
        lambda desk, task: Message.objects.bulk_create([Message(team=desk.team)]),
        lambda desk, task: Task.objects.bulk_update([task], ["title"]),
    ],
)
def test_a_write_outside_writing_raises(desk, write):
    task = desk.add()
    with pytest.raises(RuntimeError, match="only inside `writing"):
        write(desk, task)


def test_every_table_of_teams_tasks_and_runs_is_guarded():
    models = [model for app in ("employees", "tasks_app") for model in apps.get_app_config(app).get_models()]
    guarded = [each for each in models if issubclass(each, GuardedModel)]
    assert [each for each in guarded if isinstance(each.objects.all(), GuardedQuerySet)] == models


@pytest.mark.parametrize("values", [{"status": "done"}, {"stage": "merge"}, {"forced": True}, {"member": None}])
def test_a_tasks_state_cannot_be_written_past_the_rules(desk, values):
    task = desk.add()
    with pytest.raises(RuntimeError, match=r"only through `state\.transitions`"), writing():
        desk.team.tasks.update(**values)
    with pytest.raises(RuntimeError, match="whole task"), writing():
        task.save()


def test_a_move_from_a_stale_copy_is_refused(desk):
    stale = task_that_is(desk, "queued")
    desk.begin_landing(stale)
    with pytest.raises(Refused, match="has just changed"), writing():
        move(stale, Status.CANCELLED)


def test_forcing_needs_the_owner_and_a_record(desk):
    task = task_that_is(desk, "unchecked")
    with pytest.raises(Refused, match="has not passed its gates"), writing():
        change_state(task, landing=True)
    with pytest.raises(Refused, match="recorded override"), writing():
        change_state(task, landing=True, forced=True)
    for caller in (PANEL, Caller("ann", run_id=1)):
        with pytest.raises(Forbidden), writing():
            gates.force_done(task, caller)

    task_override.update(Caller("kim"), task, status="done")

    assert desk.land(task).status == "done"
    assert list(task.gates.values_list("gate", "by")) == [("override", "kim"), ("merge", "panel")]


def test_an_override_does_not_outlast_the_work_that_it_was_given_for(desk):
    task = task_override.update(OWNER, task_that_is(desk, "unchecked"), status="done")
    task_reply.reply(OWNER, task, "One more thing")
    assert desk.step(task).stage == "checks"


@pytest.mark.parametrize("status", ["backlog", "pending", "blocked", "done"])
@pytest.mark.parametrize("parents_end", ["done", "failed", "cancelled"])
def test_nothing_reopens_under_an_ended_parent(desk, parents_end, status):
    parent = desk.add()
    subtask = desk.add(parent=parent.pk)
    task_override.update(OWNER, parent, status=parents_end)
    with pytest.raises(Refused, match="is no longer at work"):
        task_override.update(OWNER, subtask, status=status)


def test_a_subtask_whose_landing_fails_after_its_parent_ended_ends_too(desk):
    parent = desk.add()
    subtask = desk.step(desk.add(parent=parent.pk))
    desk.begin_landing(subtask)
    task_actions.cancel(OWNER, parent)
    with writing():
        gates.call_off_landing(reload_task(subtask))
    assert reload_task(subtask).reason == "parent_ended"


@pytest.mark.parametrize("state", ["unchecked", "landed", "done_without_a_change"])
def test_work_that_is_handed_in_stays_with_its_author(desk, state):
    task = task_that_is(desk, state)
    for member in (desk.hire("bo"), None):
        with pytest.raises(Refused, match=r"stays with the member|before you reassign"), writing():
            reassign(task, member, OWNER)


def test_reassigning_a_failed_task_moves_no_blame_until_the_new_member_works_on_it(desk):
    task = desk.step(desk.add(), good=False)
    desk.hire("bo")
    task = task_override.update(OWNER, task, status="failed", agent="bo")
    assert (task.member.name, task.author.name) == ("bo", "ann")

    task_actions.retry(OWNER, task)
    assert desk.step(task).author.name == "bo"


def test_a_task_that_is_forced_done_after_a_reassignment_is_credited_to_its_author(desk):
    task = desk.step(desk.add(), good=False, changes=False)
    desk.hire("bo")
    assert task_override.update(OWNER, task, agent="bo", status="done").member.name == "ann"


@pytest.mark.parametrize("status", [Status.PENDING, Status.BACKLOG])
def test_a_task_that_is_taken_over_is_not_released_with_others(desk, status):
    with writing():
        task = takeovers.take_over(desk.add(), OWNER)
    with pytest.raises(Refused, match="Hand it back first"), writing():
        move_together([task], status, OWNER)


def test_a_task_is_done_exactly_while_its_change_is_there(desk):
    chain = [desk.landed()]
    waiting = desk.add(depends_on=[chain[0].pk], backlog=True)
    for statuses in (["cancelled"], ["done", "cancelled"], ["cancelled", "done", "cancelled"]):
        chain.append(desk.land(desk.revert(chain[-1])))
        assert [reload_task(task).status for task in chain] == [*statuses, "done"]
    assert task_actions.retry(OWNER, waiting).reason == "dependency_failed"


def test_a_dependency_that_is_added_to_a_running_task_blocks_it(desk):
    task, needed = task_that_is(desk, "in_progress"), desk.add(backlog=True)
    assert task_override.update(OWNER, task, depends_on=[needed.pk]).reason == "dependency"


def test_the_link_of_a_notification_survives_the_teams_name(desk, settings):
    settings.JAW_NOTIFY_URLS = ["json://unused.invalid"]  # nothing is sent without a worker
    with writing():
        Team.objects.update(name="R&D #2 팀")

    desk.step(desk.add(), good=False)

    assert Alert.objects.get().body.endswith("/teams/R%26D%20%232%20%ED%8C%80/")
