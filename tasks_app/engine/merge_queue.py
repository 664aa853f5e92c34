"""The merge queue: one task at a time, onto the branch that it is bound for."""

import logging

from jaw_web.access.caller import PANEL
from jaw_web.db import is_outage, is_shortage, writing
from jaw_web.phrase import Phrase
from tasks_app.engine.failures import crash_why
from tasks_app.git import GitError, Moved, Unreachable
from tasks_app.models import Gate, Outcome, Reason, Stage, Status, Task, TaskKind, Team, Why
from tasks_app.state import gates
from tasks_app.state.readiness import Readiness, Waiting
from tasks_app.state.transitions import move, reload_task
from tasks_app.workspaces.commit_messages import written_message
from tasks_app.workspaces.diffs import export_artifacts
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.rebuilding import rebuild_if_lost
from tasks_app.workspaces.target_sync import TargetConflict, is_rewritten, sync_target
from tasks_app.workspaces.task_commits import fork_point
from tasks_app.workspaces.team_branches import TeamBranches, branches_of

QUEUED = (Stage.MERGE, Stage.MERGE_CHECK)
NAMED_FILES = 20

logger = logging.getLogger(__name__)


class _Withdrawn(Exception):
    """The task left the queue, or changed, while git was working."""


def run_queue(team_id: int) -> None:
    while task := _head_of_queue(team_id):
        try:
            with git_lock(task.team):
                _merge(branches_of(task.team), task)
        except (_Withdrawn, Moved, TargetConflict):
            continue
        except Unreachable:
            return  # until the reconciler's next nudge. `landing` stays, since a push may have arrived
        except GitError as error:
            if is_shortage(error):
                return
            _block(task, Why(Reason.WORKSPACE, Phrase("It could not be merged. %(error)s Then retry.", error=error)))
        except Exception as error:
            if is_outage(error):
                raise
            logger.exception("Could not merge task %s", task.pk)
            _block(task, crash_why(error))


def _head_of_queue(team_id: int) -> Task | None:
    queue = Task.objects.filter(team=team_id, status=Status.REVIEW, stage__in=QUEUED).select_related("team", "member")
    readiness = Readiness(Team(pk=team_id))
    # Whichever has a candidate holds the queue until it lands or leaves.
    for task in queue.order_by("-landing", "-candidate", "-priority", "submitted_at", "id")[:50]:
        if task.stage == Stage.MERGE_CHECK:
            return None
        if task.turns.filter(open=True).exists():  # forced while its run was going: its files are on their way
            continue
        if task.landing or not readiness.waits_for_sync(Waiting.of(task)):
            return task
    return None


def _merge(branches: TeamBranches, task: Task) -> None:
    repository, team = branches.repository, task.team
    rebuild_if_lost(branches)
    if task.landing and repository.is_ancestor(task.candidate, branches.require(task.bound_for)):
        return _finish(task)  # it landed just before a crash
    if task.landing:
        return _call_off(task)
    if (tip := branches.tip(task.branch)) and tip != task.commit and task.commit:
        return _resubmit(branches, task, tip)
    if team.is_scratch and task.root_id is None:
        if task.has_change:
            export_artifacts(repository, task)
        return _finish(task)
    if not task.has_change:
        return _finish(task)
    if task.root_id is None and task.kind != TaskKind.SYNC:
        sync_target(branches, task.member)
    onto = branches.base_of(task)
    if task.candidate_onto != onto and not _build_candidate(branches, task, onto):
        return None
    passed = team.checked_trees.filter(tree=repository.tree_of(task.candidate), passed=True)
    if team.check_command and not task.forced and not passed.exists():
        with writing():
            move(_unchanged(task), Status.REVIEW, stage=Stage.MERGE_CHECK)
        return None
    return _land(branches, task, onto)


def _build_candidate(branches: TeamBranches, task: Task, onto: str) -> bool:
    """False if that settles the task: it conflicts, or adds nothing."""
    repository = branches.repository
    # With its base named, only the task's own change lands, even if the user has since rewritten what lay under it.
    merged = repository.merge(onto, task.commit, base=task.base)
    if merged.conflicts:
        text = f"It conflicts with work that has since landed on {task.bound_for}: {_named(merged.conflicts)}."
        _send_back(task, text, uses_round=False)  # someone else landed, so this cannot go on for ever
        return False
    if marked := repository.conflict_markers(task.base, task.commit):
        _send_back(task, f"Conflict markers are left in: {_named(marked)}. Resolve them.", uses_round=True)
        return False
    parents = [onto]
    if task.resolves:
        rewritten = is_rewritten(repository, task.team.synced_target, task.resolves)
        parents = [task.resolves] if rewritten else [onto, task.resolves]
    elif merged.tree == repository.tree_of(onto):
        _update(task, candidate="", candidate_onto="")
        _finish(task)
        return False
    author = task.author or task.member
    message = f"{written_message(task) or task.title}\n\nJaw-Task: {task.pk}"
    candidate = repository.commit_tree(merged.tree, parents, message, author=author.name if author else None)
    branches.pin_commit(candidate)
    _update(task, candidate=candidate, candidate_onto=onto)
    return True


def _land(branches: TeamBranches, task: Task, onto: str) -> None:
    with writing():
        if not gates.begin_landing(_unchanged(task)):
            return
    try:
        if task.resolves and not branches.repository.is_ancestor(onto, task.candidate):  # the target was rewritten
            branches.keep_reachable(onto)
        branches.advance(task.bound_for, task.candidate, onto)
    except GitError as error:
        if not isinstance(error, Unreachable) and branches.tip(task.bound_for) != task.candidate:
            _call_off(task)
        raise
    _finish(task)


@writing()
def _call_off(task: Task) -> None:
    gates.call_off_landing(_unchanged(task))


def _finish(task: Task) -> None:
    with writing():
        current = _unchanged(task)
        if not (current.landing or gates.begin_landing(current)):
            return
        if current.root_id and current.candidate:
            Task.objects.filter(pk=current.root_id).update(commit=current.candidate)
        if current.resolves:
            Team.objects.filter(pk=current.team_id).update(synced_target=current.resolves)
        gates.finish(current)


def _resubmit(branches: TeamBranches, task: Task, tip: str) -> None:
    """A verdict belongs to one commit, and the branch has another now."""
    base = fork_point(branches, task, tip)
    with writing():
        gates.submit(_unchanged(task), base=base, commit=tip, candidate="", candidate_onto="")


def _send_back(task: Task, text: str, *, uses_round: bool) -> None:
    with writing():
        current = _unchanged(task)
        gates.send_back(
            current, gates.record(current, Gate.MERGE, Outcome.FAIL, PANEL.name, text), uses_round=uses_round
        )


@writing()
def _block(task: Task, why: Why) -> None:
    if (task := reload_task(task)).status == Status.REVIEW:
        move(task, Status.BLOCKED, why=why)


def _update(task: Task, **values: object) -> None:
    with writing():
        _unchanged(task)
        Task.objects.filter(pk=task.pk).update(**values)
    for name, value in values.items():
        setattr(task, name, value)


def _unchanged(task: Task) -> Task:
    same = {name: getattr(task, name) for name in ("commit", "candidate", "submitted_at")}
    queued = Task.objects.filter(pk=task.pk, status=Status.REVIEW, stage=Stage.MERGE, **same)
    if not (found := queued.select_related("team", "member")[:1]):
        raise _Withdrawn
    return found[0]


def _named(paths: list[str]) -> str:
    return ", ".join(paths[:NAMED_FILES]) + (" and more" if paths[NAMED_FILES:] else "")
