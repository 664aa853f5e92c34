"""Taking a team's tasks through the checks and the merge queue, in batches. One job does both, so that each check
starts from the branch as the last landing left it.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from jaw_web import prepared
from jaw_web.access.caller import PANEL
from jaw_web.db import is_outage, writing
from tasks_app.engine import landing
from tasks_app.engine.failures import could_not_queue
from tasks_app.engine.gate_results import output_of
from tasks_app.engine.landing import Withdrawn, unchanged
from tasks_app.engine.queues import Queue, queues_of
from tasks_app.git import GitError, Moved, Unreachable
from tasks_app.models import CheckedTree, Gate, Outcome, Purpose, Reason, Stage, Status, Task, Team
from tasks_app.state import batches, gates
from tasks_app.state.check_plan import (
    Check,
    CheckBase,
    SendBack,
    WaitForGreen,
    failed_batches,
    is_green,
    is_red,
    plan_check,
    waiting_for_green,
)
from tasks_app.state.readiness import CheckStart, Readiness
from tasks_app.state.team_queries import of_team, reload_team
from tasks_app.state.transitions import move, reload_task
from tasks_app.workspaces.contest_branches import take_winners_branch
from tasks_app.workspaces.diffs import export_artifacts
from tasks_app.workspaces.footing import bring_fixes_to_goal, footing_of, tip_for
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.rebuilding import rebuild_if_lost
from tasks_app.workspaces.stacks import DoesNotFit, Layer, stack
from tasks_app.workspaces.target_sync import TargetConflict
from tasks_app.workspaces.task_commits import fork_point
from tasks_app.workspaces.team_branches import TeamBranches, branches_of

logger = logging.getLogger(__name__)


def run_queue(team_id: int) -> None:
    with suppress(Unreachable):  # until the reconciler's next nudge. `landing` stays, since a push may have arrived
        while (team := reload_team(team_id)) and _take_a_step(team):
            pass


def _take_a_step(team: Team) -> bool:
    """False if nothing could be done."""
    readiness = Readiness(team)
    has_slot = isinstance(readiness.task_check_start(), CheckStart)
    queues = queues_of(team, readiness)
    suspects = {each for batch in failed_batches(team) for each in batch.suspects} if queues else set()
    # The search for a task that fails goes before any other check, so that its author hears soon.
    searching = [queue for queue in queues if any(task.pk in suspects for task in queue.tasks)]
    for queue in queues:
        may_check = has_slot and (queue in searching or not searching)
        if (may_check or queue.gate == Gate.MERGE) and _try(team, queue.first, partial(_serve, queue, may_check)):
            return True
    return _look_for_green(team, may_check=has_slot)


def _try(team: Team, task: Task, step: Callable[[TeamBranches], bool]) -> bool:
    try:
        with git_lock(team):
            rebuild_if_lost(branches := branches_of(team))
            return step(branches)
    except (Withdrawn, Moved, TargetConflict):
        pass
    except Unreachable:
        raise
    except Exception as error:
        if is_outage(error):
            raise
        if not isinstance(error, GitError):
            logger.exception("Could not merge task %s", task.pk)
        _block(task, error)
    return True


def _serve(queue: Queue, may_check: bool, branches: TeamBranches) -> bool:
    team = branches.team
    if queue.gate == Gate.MERGE and _settled_without_a_stack(branches, queue):
        return True
    onto, tip_tree = footing_of(branches, queue.first)
    needs_check = bool(team.check_command) and not queue.first.forced
    plan = plan_check(team, queue.tasks, tip_tree) if needs_check else Check(queue.tasks)
    if not isinstance(plan, Check):
        return _act_on_failure(plan, may_check)
    # Some longer row of tasks may have passed already, at the checks.
    others = [task for task in queue.tasks if task not in plan.tasks] if queue.gate == Gate.MERGE else []
    try:
        layers = _layers(branches, queue.gate, [*plan.tasks, *others], onto)
    except DoesNotFit as problem:
        _send_back(plan.tasks[0], problem)
        return True
    passed, checked = _longest_passed(branches, layers) if needs_check else (layers, None)
    if not passed:
        return _check(branches, queue, [each for each in layers if each.task in plan.tasks], tip_tree, may_check)
    if queue.gate == Gate.MERGE:
        landing.land(branches, passed, checked)
    else:
        _pass_without_a_run([layer.task for layer in passed], checked)
    return True


def _settled_without_a_stack(branches: TeamBranches, queue: Queue) -> bool:
    task = queue.first
    if task.landing:
        landing.see_landing_through(branches, queue.tasks)
        return True
    for each in queue.tasks:
        if not branches.tip(each.branch):
            take_winners_branch(branches, each)
        if (tip := branches.tip(each.branch)) and each.commit not in (tip, ""):
            _resubmit(branches, each, tip)
            return True
    if task.has_change and not task.yields_artifacts:
        return False
    if task.has_change:
        export_artifacts(branches.repository, task)
    landing.finish_without_landing(task)
    return True


def _layers(branches: TeamBranches, gate: Gate, tasks: Sequence[Task], onto: str) -> list[Layer]:
    task = tasks[0]
    if gate == Gate.CHECKS and not tasks[1:] and task.base == onto:
        return [Layer(task, onto, task.commit)]
    return stack(branches.repository, tasks, onto)


def _longest_passed(branches: TeamBranches, layers: list[Layer]) -> tuple[list[Layer], CheckedTree | None]:
    trees = [branches.repository.tree_of(layer.commit) for layer in layers]
    passed = {each.tree: each for each in branches.team.checked_trees.filter(tree__in=trees, passed=True)}
    count = max((number for number, tree in enumerate(trees, 1) if tree in passed), default=0)
    return layers[:count], passed[trees[count - 1]] if count else None


def _check(branches: TeamBranches, queue: Queue, layers: list[Layer], tip_tree: str, may_check: bool) -> bool:
    top, last = layers[-1].commit, layers[-1].task
    if top not in (layers[0].onto, last.commit, last.candidate):
        branches.pin_commit(top)
    with writing():
        if queue.gate == Gate.MERGE:
            landing.store_candidates(layers)
            for task in queue.tasks:
                if task.stage == Stage.MERGE:
                    task.stage = move(unchanged(task), Status.REVIEW, stage=Stage.MERGE_CHECK).stage
        tasks = [unchanged(layer.task) for layer in layers]
        return may_check and batches.start_batch(branches.team, tasks, top, layers[0].onto, tip_tree)


@writing()
def _act_on_failure(plan: CheckBase | SendBack | WaitForGreen, may_check: bool) -> bool:
    task = unchanged(plan.task)
    if isinstance(plan, CheckBase):
        return may_check and bool(batches.start_check(task.team, Purpose.BASE_CHECK, plan.failed.onto, task))
    if isinstance(plan, SendBack):
        batches.send_back_for_failing(task, plan.failed)
    else:
        batches.wait_for_green(task, plan.failed)
    return True


@writing()
def _pass_without_a_run(tasks: Sequence[Task], checked: CheckedTree | None) -> None:
    if checked is None:  # the team has no check any more
        gates.advance(unchanged(tasks[0]))
        return
    output = output_of(checked.turn.run) if checked.turn and checked.turn.run else ""
    batches.pass_checks([*map(unchanged, tasks)], checked, output, together=[task.pk for task in tasks])


def _look_for_green(team: Team, *, may_check: bool) -> bool:
    """For the tasks that wait because the check fails without them."""
    waiting = of_team(team, prepared.rows(lambda team: waiting_for_green(team).order_by("id"), team))
    by_branch = defaultdict(list)
    for task in waiting:
        by_branch[task.bound_for].append(task)
    may_check = may_check and bool(waiting) and not team.turns.filter(open=True, purpose=Purpose.BASE_CHECK).exists()
    return any(_try(team, tasks[0], partial(_follow_the_tip, tasks, may_check)) for tasks in by_branch.values())


def _follow_the_tip(waiting: Sequence[Task], may_check: bool, branches: TeamBranches) -> bool:
    team, tip = branches.team, tip_for(branches, waiting[0])
    tree = branches.repository.tree_of(tip)
    if is_green(team, tree):
        with writing():
            batches.stop_waiting_for_green(waiting)
        return True
    if is_red(team, tree):
        return bool(waiting[0].root_id) and bring_fixes_to_goal(branches, waiting[0])
    if may_check:
        with writing():
            return bool(batches.start_check(team, Purpose.BASE_CHECK, tip, None))
    return False


def _resubmit(branches: TeamBranches, task: Task, tip: str) -> None:
    """A verdict belongs to one commit, and the branch has another now."""
    base = fork_point(branches, task, tip)
    with writing():
        gates.submit(unchanged(task), base=base, commit=tip, candidate="", candidate_onto="")


@writing()
def _send_back(task: Task, problem: DoesNotFit) -> None:
    """A conflict uses no round: someone else landed, so that cannot go on for ever."""
    task = unchanged(task)
    verdict = gates.record(task, Gate.MERGE, Outcome.FAIL, PANEL.name, str(problem))
    gates.send_back(task, verdict, uses_round=problem.is_own_fault)


@writing()
def _block(task: Task, error: Exception) -> None:
    if (task := reload_task(task)).status == Status.REVIEW or task.reason == Reason.CHECK_RED:
        could_not_queue(task, error)
