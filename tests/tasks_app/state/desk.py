"""A team with no panel, git or process. The test plays the runs and the merge queue, under the real rules."""

import itertools

from django.utils import timezone

from employees.models import Host, Run
from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from tasks_app.actions.members import spawn
from tasks_app.actions.task_create import create_tasks, dispatch
from tasks_app.actions.teams import create_team, edit_team
from tasks_app.engine import turn_advance, turn_finish
from tasks_app.engine.scheduler import schedule
from tasks_app.engine.turn_snapshot import Snapshot
from tasks_app.models import AUTHORING, CHECKING, Task, Turn
from tasks_app.state import batches, gates, reverts
from tasks_app.state.check_plan import failed_alone
from tasks_app.state.landings import mark_merged
from tasks_app.state.messages import hand_over, unread, untold
from tasks_app.state.task_draft import TaskDraft
from tasks_app.state.team_queries import reload_team
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces.task_commits import Work

BASE = "0" * 40


class Desk:
    def __init__(self, *, max_runs=8, repo=None, **settings):
        with writing():
            room = {"max_runs": max_runs, "max_runs_per_account": max_runs}
            Host.objects.create(name="local", runtimes=["command"], seen_at=timezone.now(), **room)
        self.team_id = create_team(OWNER, "desk", repo=repo, **settings).pk
        self._numbers = itertools.count(1)

    @property
    def team(self):
        return reload_team(self.team_id)

    def hire(self, name, **options):
        return spawn(OWNER, self.team, name, runtime="command", command="true", **options)

    def edit(self, **settings):
        edit_team(OWNER, self.team, **settings)

    def add(self, title="Task", **fields):
        return create_tasks(OWNER, self.team, [TaskDraft(title, **fields)])[0]

    def contest(self, agent, *also):
        """A contest, and then its attempts."""
        contest = dispatch(OWNER, self.team, agent=agent, also=also, text="Contest")
        return [contest, *contest.attempts.order_by("id")]

    def new_commit(self):
        return f"{next(self._numbers):040x}"

    def schedule(self):
        schedule(self.team_id)
        self.run_queue()

    @writing()
    def run_queue(self):
        """Check each task alone, and send it back if it fails once."""
        for task in self.team.tasks.filter(status="review", stage="checks").exclude(turns__open=True).order_by("id"):
            if failed := failed_alone(task):
                batches.send_back_for_failing(task, failed)
            else:
                batches.start_batch(task.team, [task], task.commit, task.base, "")

    def turn_on(self, task):
        """The task's open turn, after the scheduler has had its say."""
        self.schedule()
        found = Turn.objects.filter(task=task, open=True).first()
        return found and turn_advance.load(found.pk)

    @writing()
    def start(self, turn):
        """Give a turn a run that has had its messages and notes, and can call tools."""
        run = Run.objects.create(agent=str(turn.member), runtime="command", keeper_pid=0, keeper_started=0)
        Turn.objects.filter(pk=turn.pk).update(run=run)
        hand_over(turn, list(unread(turn.team, turn.member)), list(untold(turn.task_id)))
        return run

    def end(self, turn, *, good=True, changes=True, answer=None):
        """End a turn's run. An author is done or asks a question; a check or a verifier passes or fails."""
        task, snapshot = turn.task, None
        turn.commit = turn.commit or task.commit
        if turn.purpose in AUTHORING:
            ending = {"answer": "TASK_DONE: done" if good else "TASK_BLOCKED: which one?"}
            snapshot = Snapshot(turn, task, self.work_on(task, changes)) if turn.purpose == "work" else None
        elif turn.purpose in CHECKING:
            ending = {} if good else {"status": "failed", "trouble": "other", "exit_code": 1}
        else:
            ending = {"answer": f"VERDICT: {'PASS' if good else 'FAIL'}"}
        if answer is not None:
            ending["answer"] = answer
        with writing():
            facts = {"agent": str(turn.member or "checks"), "runtime": "command", "keeper_pid": 0, "keeper_started": 0}
            turn.run = Run.objects.create(**facts, **{"status": "finished"} | ending)
            Turn.objects.filter(pk=turn.pk).update(run=turn.run, commit=turn.commit)
            if turn.purpose in AUTHORING:
                hand_over(turn, [], list(untold(turn.task_id)))
        turn_finish.close(turn, snapshot=snapshot, tree=self.tree_of(turn.commit))
        if turn.purpose in CHECKING:
            self.run_queue()

    def work_on(self, task, changes):
        return Work(task.base or BASE, self.new_commit() if changes else task.commit or BASE)

    def tree_of(self, commit):
        return commit

    def step(self, task, **how):
        self.end(self.turn_on(task), **how)
        return reload_task(task)

    @writing()
    def begin_landing(self, task):
        if (task := reload_task(task)).has_change:
            Task.objects.filter(pk=task.pk).update(candidate=self.new_commit(), candidate_onto=task.base)
        return gates.begin_landing(reload_task(task))

    @writing()
    def land(self, task):
        if reload_task(task).landing or self.begin_landing(task):
            gates.finish(reload_task(task))
        return reload_task(task)

    def landed(self, **fields):
        """A new task, taken through every gate."""
        task = self.step(self.add(**fields))
        while task.stage != "merge":
            task = self.step(task)
        return self.land(task)

    @writing()
    def ship(self, task):
        """Have a done task reach the user's branch."""
        if task.status == "done":
            mark_merged(task.team, task.landings.values("pk"))

    @writing()
    def revert(self, task, *, conflicts=False):
        return reverts.add_revert(OWNER, reload_task(task), BASE, self.new_commit(), conflicts=["file"] * conflicts)
