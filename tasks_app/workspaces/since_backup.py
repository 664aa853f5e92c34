"""What git shows to have happened to a team since its rows were backed up."""

import re
from itertools import takewhile

from jaw_web.access.caller import PANEL
from jaw_web.db import writing
from jaw_web.phrase import Phrase
from tasks_app.git import PanelCommit
from tasks_app.models import FINISHED, Gate, Landing, Outcome, Stage, Status, Task, TaskKind, Team
from tasks_app.state import contests, gates, reverts
from tasks_app.state.landings import is_unmerged, mark_merged, unmerged_landings
from tasks_app.state.task_insert import add_task
from tasks_app.state.transitions import change_state, move, reload_task
from tasks_app.workspaces import trailers
from tasks_app.workspaces.discarding import base_of_all_rounds
from tasks_app.workspaces.team_branches import TeamBranches

EARLIER_TIPS = 1000
NO_RECEIPT = Phrase("Unverified: it landed after the restored backup was made, so what its gates said is lost.")


def task_branches(branches: TeamBranches) -> dict[int, str]:
    """The tip of each task's branch, by the task's id."""
    prefix = f"{branches.team.branch_prefix}task/"
    tips = {name.removeprefix(prefix): tip for name, tip in branches.repository.branches(prefix).items()}
    return {int(number): tip for number, tip in tips.items() if re.fullmatch(r"[0-9]{1,15}", number)}


def reverted_by(branches: TeamBranches, task_id: int) -> int | None:
    """The task that this one's branch takes back, if it is a revert."""
    commits = branches.repository.panel_commits(branches.team.task_branch(task_id))
    begun = (trailers.REVERT_BEGUN.search(commit.message) for commit in reversed(commits))
    return next((int(each["reverts"]) for each in begun if each), None)


def catch_up(branches: TeamBranches) -> None:
    """Record the landings, reverts, discards and merges that the rows lack. Call with the team's git lock."""
    team = branches.team
    since = int((team.audit.values_list("at", flat=True).last() or team.created_at).timestamp())
    with writing():  # the panel has moved the branch since, so it is taken as it stands
        Team.objects.filter(pk=team.pk).update(last_integration="")
    for goal in team.tasks.filter(pk__in=team.tasks.exclude(status=Status.DONE).values("root")):
        _replay(branches, goal, since)
    _replay(branches, None, since)
    _note_merged(branches)
    tips = task_branches(branches)
    for task in team.tasks.exclude(status=Status.DONE).exclude(kind=TaskKind.SYNC).filter(landing=False):
        if (tip := tips.get(task.pk)) and task.is_contest:  # the pick is lost, and may fall on another next time
            branches.place(f"{team.branch_prefix}rescued/task-{task.pk}-{tip[:8]}", tip)
            branches.delete(task.branch)
        elif tip and tip != task.commit:
            _take_up(branches, task, tip)


def _take_up(branches: TeamBranches, task: Task, tip: str) -> None:
    """Its own change begins where its branch left the one that it is bound for, which may have been moved since."""
    repository = branches.repository
    if repository.message_of(tip).strip() == trailers.for_all_rounds(task):  # as a discard left it
        base = repository.parents_of(tip)[-1]
    else:
        earlier = [commit.id for commit in _history(branches, task.root)[-EARLIER_TIPS:]]
        now = filter(None, [branches.tip(task.bound_for), branches.require(task.team.target)])
        base = repository.merge_base(tip, *now, *earlier)
    with writing():
        Task.objects.filter(pk=task.pk).update(base=base, commit=tip, candidate="", candidate_onto="")


def _history(branches: TeamBranches, goal: Task | None) -> list[PanelCommit]:
    """A goal's branch only goes forward, but its leader's own work puts the subtasks behind a merge."""
    if goal:
        return branches.repository.panel_commits(goal.branch, merged=True)
    return branches.repository.panel_commits(branches.team.integration, branches.earlier_tips())


def _replay(branches: TeamBranches, goal: Task | None, since: int) -> None:
    """Go through the commits of the goal's branch or, without one, of the integration branch."""
    team = branches.team
    recorded = set(team.landings.values_list("commit", flat=True))
    candidates = set(team.tasks.exclude(status__in=FINISHED).values_list("candidate", flat=True))
    last_landed: dict[int, str] = {}
    for commit in _history(branches, goal):
        if commit.id == team.next_integration:
            with writing():
                Team.objects.filter(pk=team.pk).update(next_integration="")
        elif commit.id in recorded or (commit.time < since and commit.id not in candidates):
            continue
        elif landed := trailers.LANDED.search(commit.message):
            task_id = int(landed["task"])
            if goal is None and not Task.objects.filter(pk=task_id).exists():
                _bring_card_back(branches, task_id, commit, reverts_id=int(landed["reverts"] or 0))
            if _record_landing(team, goal, task_id, commit):
                branches.keep_reachable(commit.id)
                last_landed[task_id] = commit.id
        elif discarded := trailers.DISCARDED.fullmatch(commit.message):
            reworks = [int(each) for each in (discarded["reworks"] or "").split()]
            for task_id in _record_discard(team, int(discarded["task"]), reworks):
                last_landed.pop(task_id, None)  # its branch holds all that it has to land again
    for task_id, landed_as in last_landed.items():
        _put_branch_on(branches, task_id, landed_as)


def _bring_card_back(branches: TeamBranches, task_id: int, commit: PanelCommit, *, reverts_id: int) -> None:
    """For a task that was made after the backup, from the commit as which it landed."""
    team, message = branches.team, commit.message
    if (reverted := team.tasks.filter(pk=reverts_id).first()) is None:
        with writing():
            add_task(PANEL, team, None, TaskKind.TASK, id=task_id, title=message.partition("\n")[0][:200])
        return
    before = base_of_all_rounds(branches, reverted)
    title, written = reverts.title_for(reverted), message.rpartition("\n\n")[0]
    with writing():
        Task.objects.filter(pk=reverted.pk).update(base=before)
        add_task(PANEL, team, None, TaskKind.REVERT, id=task_id, follows=reverted, title=title, authors_message=written)


@writing()
def _record_landing(team: Team, goal: Task | None, task_id: int, commit: PanelCommit) -> bool:
    task = Task.objects.filter(pk=task_id).first()
    if task is None or (task.team_id, task.root_id) != (team.pk, goal.pk if goal else None):
        return False
    if task.parent and not task.parent.takes_subtasks:
        return False
    for subtask in list(task.subtasks.exclude(status__in=FINISHED)):
        if not reload_task(subtask).is_finished:
            change_state(subtask := reload_task(subtask), landing=False)
            move(subtask, Status.CANCELLED)
    if task.is_contest:
        contests.close_without_a_pick(task)
    change = {"base": commit.parent, "commit": commit.id, "candidate": commit.id, "candidate_onto": commit.parent}
    Task.objects.filter(pk=task_id).update(**change)
    task = reload_task(task)
    if not task.landing:
        gates.record(task, Gate.OVERRIDE, Outcome.PASS, PANEL.name, NO_RECEIPT)
        if task.status == Status.DONE:  # a correction has landed
            change_state(task, forced=True, landing=True)
        else:
            move(task, Status.REVIEW, stage=Stage.MERGE, forced=True, landing=True)
    gates.finish(task)
    return True


@writing()
def _record_discard(team: Team, task_id: int, reworks: list[int]) -> list[int]:
    """Returns the tasks whose changes it took off the branch."""
    if not ((task := team.tasks.filter(pk=task_id).first()) and is_unmerged(task)):
        return []
    reverts.discard(PANEL, reload_task(task), {})
    for built_on_it in team.tasks.filter(pk__in=reworks):
        reverts.take_back_for_rework(PANEL, reload_task(built_on_it), {}, discarded=task)
    return [task_id, *reworks]


def _put_branch_on(branches: TeamBranches, task_id: int, landed: str) -> None:
    """A reply goes on from the branch, so it must be where the row now says. Further work on it is kept aside."""
    repository, team = branches.repository, branches.team
    tip = branches.tip(team.task_branch(task_id))
    if tip and repository.merge(landed, tip).tree != repository.tree_of(landed):
        branches.place(f"{team.branch_prefix}rescued/task-{task_id}-{tip[:8]}", tip)
    branches.place(team.task_branch(task_id), landed)


def _note_merged(branches: TeamBranches) -> None:
    """Only the oldest ones: a later landing may change nothing in the target because it undoes an earlier one."""
    repository, target = branches.repository, branches.require(branches.team.target)
    landings = unmerged_landings(branches.team)

    def has_arrived(landing: Landing) -> bool:
        """The target holds its change, or has had it and its revert too."""
        if repository.apply(target, landing.onto, landing.commit).tree == repository.tree_of(target):
            return True
        later = landings.filter(pk__gt=landing.pk, task__kind=TaskKind.REVERT, task__follows=landing.task_id)
        return any(map(has_arrived, later))

    merged = [landing.pk for landing in takewhile(has_arrived, landings)]
    with writing():
        mark_merged(branches.team, merged)
