"""Whatever the owner and the agents do, in whatever order, nothing lands without its gates or a recorded override."""

import random
from collections import Counter, defaultdict
from contextlib import suppress

import pytest
from django.db.models import Q

from jaw_web.access.caller import OWNER
from jaw_web.db import writing
from jaw_web.errors import Refused
from tasks_app.actions import approvals, contests, task_override, task_reply
from tasks_app.actions import tasks as task_actions
from tasks_app.engine import turn_advance
from tasks_app.models import Status, Why
from tasks_app.state import gates
from tasks_app.state.attempts import lettered, standing
from tasks_app.state.gate_passes import verdict_label
from tasks_app.state.landings import is_unmerged
from tasks_app.state.readiness import NOBODY, Readiness, Waiting, teams_without_a_worker
from tests.tasks_app.state.desk import Desk

NOTHING_TO_DISCARD = {"landings": None}  # discarding needs git


class Day:
    """It keeps its own record of what each gate said and of what is on the branch, and holds the rows to that."""

    def __init__(self, seed):
        self.random, self.seen = random.Random(seed), Counter()
        self.desk = Desk(max_runs=3)
        for name, gate in (("ann", None), ("bo", None), ("vera", "v1"), ("val", "v2")):
            self.desk.hire(name, gate=gate)
        self.said = defaultdict(dict)  # by task and commit: whether each gate's last word was a pass
        self.written_by_git, self.forced, self.on_branch, self.was_done = set(), set(), set(), set()
        self.workers, self.winners = {}, {}
        self.set_gates()
        for _ in range(2):
            self.desk.add()
        self.compete()

    def mostly(self):
        return self.random.random() < 0.8

    def pick(self, **conditions):
        """One of the newest tasks that meet the conditions, if any does."""
        tasks = list(self.desk.team.tasks.filter(**conditions).order_by("-id")[:6])
        return self.random.sample(tasks, min(1, len(tasks)))

    def set_gates(self):
        on = {gate: self.mostly() for gate in ("checks", "v1", "v2", "approval")}
        self.desk.edit(check_command="true" * on["checks"], v1=on["v1"], v2=on["v2"], approval=on["approval"])

    def create(self):
        [task], link = self.pick(), self.random.choice(["", "", "parent", "depends_on"])
        with suppress(Refused):
            self.desk.add(**{"": {}, "parent": {"parent": task.pk}, "depends_on": {"depends_on": [task.pk]}}[link])

    def compete(self):
        """Pick at any moment, and also where there has been a pick. Then start a contest, if none is open."""
        for attempt in self.pick(contest__isnull=False):
            with suppress(Refused):
                contests.pick(OWNER, attempt.contest, attempt.member.name)
        if not self.desk.team.tasks.filter(kind="contest", finished_at=None).exists():
            task_override.update(OWNER, self.desk.contest("ann", "bo")[0], priority=1)

    def let_things_run(self):
        self.note_what_is_done()
        self.desk.schedule()
        self.nothing_that_could_start_is_left_waiting()
        for turn_id in self.desk.team.turns.filter(open=True).values_list("pk", flat=True):
            turn, good = turn_advance.load(turn_id), self.mostly()
            if turn.purpose == "work":
                self.workers[turn.task_id] = turn.member_id
            if not self.mostly():
                continue  # so that the next steps meet it at work
            if not turn.halted:
                self.said[turn.task_id, turn.task.commit][turn.purpose] = good
            answer = f"PICK: {self.random.choice('ABC')}" if turn.purpose == "pick" else None
            self.desk.end(turn, good=good, changes=self.mostly(), answer=answer)
        self.note_what_is_done()

    def decide(self):
        approve = self.mostly()
        for task in self.pick(reason__in=("approval", "pick")):
            if task.is_contest:
                contests.pick(OWNER, task, self.random.choice([*lettered(task).values()]).member.name)
                continue
            self.said[task.pk, task.commit]["approval"] = approve
            approvals.approve(OWNER, task) if approve else approvals.reject(OWNER, task, "No")

    def merge(self):
        for task in self.pick(status="review", stage="merge"):
            if not task.landing:
                if task.turns.filter(open=True).exists() or not self.desk.begin_landing(task):
                    return
                self.require_proof(task)
            task.refresh_from_db()
            self.note_what_is_done()
            if not self.mostly():
                with writing():
                    gates.call_off_landing(task)
            elif self.mostly():
                self.was_done.add(task.pk)
                if self.desk.land(task).has_change:
                    self.apply(task)

    def apply(self, task, present=True):
        (self.on_branch.add if present else self.on_branch.discard)(task.pk)
        if task.kind == "revert" and present:
            self.apply(task.follows, present=False)
        elif task.kind == "revert" and self.was_reverted(task.follows):
            self.apply(task.follows)

    def was_reverted(self, task):
        task.refresh_from_db()
        return task.status == Status.DONE and task.landings.exists()

    def revert(self):
        conflicts = self.random.random() < 0.5
        for task in self.pick(status="done"):
            self.desk.ship(task.root or task)
            with suppress(Refused):
                revert = self.desk.revert(task, conflicts=conflicts)
                self.written_by_git |= set() if conflicts else {revert.commit}
                self.seen["revert"] += 1

    def correct(self):
        for task in self.pick(status="done"):
            with suppress(Refused):
                self.seen["reopened"] += task_reply.reply(OWNER, task, "One more thing") == task

    def override(self):
        status = self.random.choice([*Status.values, *["done"] * 4])
        for task in self.pick(**{"member__isnull": False, "contest": None} if self.mostly() else {}):
            with suppress(Refused):
                task_override.update(OWNER, task, status=status)
                self.forced |= {task.pk} if status == Status.DONE else set()

    def drag(self):
        status = self.random.choice(Status.values)
        for task in self.pick(**NOTHING_TO_DISCARD if status == Status.CANCELLED else {}):
            with suppress(Refused):
                task_actions.drag(OWNER, task, status)
                if status == Status.DONE and task.stage == "approval":
                    self.said[task.pk, task.commit]["approval"] = True

    def steer(self):
        deed = self.random.choice(["reply", "reply", "retry", "retry", "cancel", "ann", "bo", ""])
        for task in self.pick(**NOTHING_TO_DISCARD if deed == "cancel" else {}):
            with suppress(Refused):
                if deed == "reply":
                    task_reply.reply(OWNER, task, "More, please")
                elif deed in ("retry", "cancel"):
                    getattr(task_actions, deed)(OWNER, task)
                else:
                    task_override.update(OWNER, task, agent=deed)

    def said_of(self, task):
        """What the gates said of its commit: to the task, or before that to the attempt that it took over."""
        winner = self.winners.get(task.pk)
        return (self.said[winner, task.commit] if winner else {}) | self.said[task.pk, task.commit]

    def require_proof(self, task):
        assert not task.competes
        if picked := [each for each in task.attempts.all() if each.picked or not each.is_finished]:
            [winner] = picked
            self.winners[task.pk] = winner.pk
            self.seen["contest"] += 1
        if task.pk in self.forced and task.forced:
            assert task.gates.filter(gate="override", by=OWNER.name).exists()
            self.seen["override"] += 1
            return
        team, judged = self.desk.team, task.commit not in self.written_by_git
        wanted = {"checks": team.check_command, "v1": team.v1 and judged}
        if judged and not task.parent_id:
            wanted |= {"v2": team.v2, "approval": team.approval}
        assert all(self.said_of(task).get(gate) for gate in wanted if wanted[gate])
        self.seen["proved"] += any(wanted.values())

    def note_what_is_done(self):
        """Those that had no change to land."""
        done = list(self.desk.team.tasks.filter(status="done"))
        for task in done:
            if task.has_change:
                assert task.pk in self.on_branch
            elif task.pk not in self.was_done and not task.follow_ups.filter(kind="revert").exists():
                self.require_proof(task)
        self.was_done = {task.pk for task in done}
        return done

    def nothing_that_could_start_is_left_waiting(self):
        team = self.desk.team
        readiness = Readiness(team)
        idle = team.tasks.filter(status__in=("pending", "review")).exclude(turns__open=True)
        steps = [readiness.next_step(Waiting.of(task)) for task in idle]
        assert all(isinstance(step, Why) for step in steps)
        assert teams_without_a_worker().exists() == (NOBODY in steps)

    def check_that_the_rows_tell_the_truth(self):
        done = self.note_what_is_done()
        open_again = self.desk.team.tasks.filter(pk__in=self.on_branch).exclude(status="done")
        with_a_change = {task.pk for task in done if task.has_change or task.landings.exists()}
        assert with_a_change == self.on_branch - {task.pk for task in open_again}
        for task in open_again.filter(parent=None):
            assert is_unmerged(task) and task.status != "cancelled", (task.status, task.reason, task.kind)
        for task in done:
            said = self.said_of(task)
            if verdict_label(task) == "verified":
                assert (said.get("v1") or said.get("v2")) and False not in (said.get("v1"), said.get("v2"))
            assert task.member_id == self.workers.get(task.pk, task.member_id)
        open_tasks = self.desk.team.tasks.exclude(status__in=("done", "failed", "cancelled")).filter(landing=False)
        assert not open_tasks.filter(parent__status__in=("done", "failed", "cancelled")).exists()
        for task in open_tasks.filter(Q(kind="contest") | Q(contest__isnull=False)).select_related("contest"):
            contest = task.contest or task
            assert contest.is_contest and not contest.is_finished
            if task.is_contest and task.reason != "could_not_verify":
                assert task.status == standing(task).status


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(4))
def test_nothing_lands_without_its_gates_passes_or_a_recorded_override(seed, monkeypatch):
    monkeypatch.setattr(task_reply, "notice_a_merge_by_hand", lambda root: None)  # the desk's commits are made up
    day = Day(seed)
    whims = [day.create, day.override, day.steer, day.drag, day.revert, day.correct, day.correct, day.set_gates]
    whims.append(day.compete)
    for hour in range(200):
        for step in (day.random.choice(whims), day.let_things_run, day.decide, day.merge):
            step()
        day.check_that_the_rows_tell_the_truth()
        if hour >= 44 and all(day.seen[kind] for kind in ("proved", "override", "revert", "reopened", "contest")):
            return
    pytest.fail(f"Some kind of event never happened: {day.seen}")
