"""Whatever is done to a board, in whatever order, its rules hold."""

from contextlib import suppress

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, multiple, rule, run_state_machine_as_test

from jaw_web.access.caller import OWNER
from jaw_web.errors import Refused
from tasks_app.actions import members, task_claim, task_override, task_reply
from tasks_app.actions import tasks as task_actions
from tasks_app.actions.task_create import create_tasks
from tasks_app.actions.teams import create_team
from tasks_app.models import Dependency, Status
from tasks_app.state.dependencies import refuse_cycles
from tasks_app.state.task_draft import TaskDraft

names = st.sampled_from(["ann", "bo", "cy"])


class Board(RuleBasedStateMachine):
    tasks = Bundle("tasks")

    def __init__(self):
        super().__init__()
        self.start = transaction.savepoint()
        self.team = create_team(OWNER, "board", repo=None)

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    def attempt(self, action, task, *args, **options):
        with suppress(Refused):
            task.refresh_from_db()
            action(OWNER, task, *args, **options)

    @rule(target=tasks, needs=st.lists(tasks, max_size=2), parent=st.none() | tasks, backlog=st.booleans())
    def create(self, needs, parent, backlog):
        draft = TaskDraft("Task", depends_on=[each.pk for each in needs], parent=parent and parent.pk, backlog=backlog)
        with suppress(Refused):
            return create_tasks(OWNER, self.team, [draft])[0]
        return multiple()

    @rule(target=tasks)
    def create_plain(self):
        return create_tasks(OWNER, self.team, [TaskDraft("Task")])[0]

    @rule(task=tasks, name=names, finish=st.booleans())
    def work(self, task, name, finish):
        self.attempt(task_claim.claim, task, name)
        if finish:
            self.attempt(task_claim.complete, task, agent=name, result="Done")

    @rule(task=tasks, action=st.sampled_from([task_actions.retry, task_actions.cancel, task_override.release]))
    def act(self, task, action):
        self.attempt(action, task)

    @rule(task=tasks, status=st.sampled_from(Status.values), by_override=st.booleans())
    def move(self, task, status, by_override):
        self.attempt(task_override.update if by_override else task_actions.drag, task, status=status)

    @rule(task=tasks, needs=st.lists(tasks, max_size=2))
    def rewire(self, task, needs):
        self.attempt(task_override.update, task, depends_on=[each.pk for each in needs])

    @rule(task=tasks, name=names | st.just(""))
    def reassign(self, task, name):
        self.attempt(task_override.update, task, agent=name)

    @rule(task=tasks)
    def reply(self, task):
        self.attempt(task_reply.reply, task, "More, please")

    @rule(name=names)
    def remove(self, name):
        for member in self.team.members.filter(name=name, removed=False):
            members.remove_member(OWNER, member)

    @invariant()
    def rules_hold(self):
        board = {task.pk: task for task in self.team.tasks.order_by().annotate(removed=F("member__removed"))}
        needs = list(Dependency.objects.values_list("task", "needs"))
        holders = [task for task in board.values() if task.status == Status.IN_PROGRESS]
        assert len({task.member_id for task in holders}) == len(holders)
        assert all(task.member_id and not task.removed for task in holders)
        refuse_cycles([*needs, *((task.parent_id, task.pk) for task in board.values() if task.parent_id)])
        for task in board.values():
            unmet = [board[each] for waiter, each in needs if waiter == task.pk and board[each].status != Status.DONE]
            causes = {
                "dependency": unmet and not any(each.is_finished for each in unmet),
                "dependency_failed": any(each.is_finished for each in unmet),
                "subtasks": any(each.parent_id == task.pk and not each.is_finished for each in board.values()),
                "override": task.needs_owner,
            }
            assert task.status != Status.PENDING or not unmet
            assert task.status != Status.BLOCKED or (causes[task.reason] and task.detail)
            assert task.is_finished or not (task.parent_id and board[task.parent_id].is_finished)


@pytest.mark.django_db
def test_no_double_holder_no_pending_task_with_an_unmet_dependency_and_no_block_without_a_cause():
    quick = settings(
        derandomize=True,
        max_examples=40,
        stateful_step_count=35,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Board, settings=quick)
