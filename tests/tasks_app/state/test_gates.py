"""Which gates a task meets, and what counts as having passed them."""

import pytest

from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from tasks_app.actions import approvals, task_reply
from tasks_app.actions import tasks as task_actions
from tasks_app.pages.board.cards import cards_of
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.receipt import receipt_markdown
from tasks_app.state.transitions import reload_task

ALL = ["checks", "v1", "v2", "approval"]


def turn_on(desk, *gates):
    desk.edit(check_command="true" * ("checks" in gates), approval="approval" in gates)
    for gate in {"v1", "v2"} & set(gates):
        desk.hire(gate, gate=gate)


def stages_met(desk, task):
    met, task = [], reload_task(task)
    while task.stage != "merge":
        assert task.stage
        met.append(task.stage)
        task = approvals.approve(OWNER, task) if task.stage == "approval" else desk.step(task)
    return met


@pytest.mark.parametrize("gates", [[], ["checks"], ["v1"], ["v2"], ["approval"], ["checks", "v2"], ALL])
def test_a_task_meets_the_teams_gates_in_order(desk, gates):
    turn_on(desk, *gates)
    assert stages_met(desk, desk.step(desk.add())) == gates


def test_a_subtask_leaves_v2_and_the_approval_to_its_goal(desk):
    turn_on(desk, *ALL)
    assert stages_met(desk, desk.step(desk.add(parent=desk.add().pk))) == ["checks", "v1"]


@pytest.mark.parametrize(
    ("history", "gates"), [("clean", ["checks"]), ("conflicts", ALL), ("replied_to", ALL), ("retried", ALL)]
)
def test_only_the_very_commit_that_git_wrote_skips_the_judges(desk, history, gates):
    task = desk.landed()
    turn_on(desk, *ALL)
    revert = desk.revert(task, conflicts=history == "conflicts")
    if history == "replied_to":
        task_reply.reply(OWNER, revert, "Keep the docs")
    elif history == "retried":
        task_actions.retry(OWNER, task_actions.cancel(OWNER, revert))
    if history != "clean":
        desk.step(revert)
    assert stages_met(desk, revert) == gates


def test_a_gate_that_is_added_in_the_merge_queue_still_judges(desk):
    task = desk.step(desk.add())
    turn_on(desk, "v1")
    assert stages_met(desk, task) == ["v1"]


@pytest.mark.parametrize(
    ("gates", "label"), [([], "unverified"), (["checks"], "checked"), (["v1"], "verified"), (["v2"], "verified")]
)
def test_the_label_of_a_done_task(desk, gates, label):
    turn_on(desk, *gates)
    assert verdict_label(desk.landed()) == label


def test_a_task_is_not_verified_when_v1s_last_word_was_fail(desk):
    turn_on(desk, "checks", "v1", "approval")
    task = desk.add()
    for _ in ("work", "checks", "v1"):
        desk.step(task)
    approvals.reject(OWNER, task, "Look again")
    desk.step(task, changes=False)
    desk.step(task)
    desk.step(task, good=False)
    desk.edit(v1=False, approval=False)
    desk.step(task, changes=False)
    desk.step(task)

    task = desk.land(task)

    assert (task.status, verdict_label(task)) == ("done", "unverified")
    assert dict(cards_of(desk.team, [task])[0].marks) == {"Checks": "pass", "V1": "fail", "Approval": "fail"}


def test_a_pass_lapses_when_the_same_commit_is_handed_in_again(desk):
    turn_on(desk, "v1", "approval")
    task = desk.step(desk.step(desk.add()))
    task_reply.reply(OWNER, task, "Are you sure?")
    assert stages_met(desk, desk.step(task, changes=False)) == ["v1", "approval"]


def test_a_task_that_fails_on_the_owners_last_reject_still_needs_the_owner(desk):
    desk.edit(approval=True, max_rounds=1)
    task = approvals.reject(OWNER, desk.step(desk.add()), "No")
    assert (task.status, task.needs_owner) == ("failed", True)


def test_the_receipt_quotes_the_end_of_a_checks_output(desk):
    desk.edit(check_command="pytest")
    task = desk.step(desk.step(desk.add()))
    with writing():
        task.gates.update(text=f"{'.' * 72} [ 50%]\n" * 9 + "747 passed in 6.80s\n")
    assert "747 passed in 6.80s |" in receipt_markdown(task)
