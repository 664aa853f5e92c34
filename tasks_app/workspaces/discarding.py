"""Taking unmerged work off the integration branch, so that it never reaches the user's history."""

from contextlib import suppress

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from tasks_app.git import InTheWay
from tasks_app.models import Task, Team
from tasks_app.state import reverts
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces import trailers
from tasks_app.workspaces.integration import follow_the_rows
from tasks_app.workspaces.merging import require_no_landing
from tasks_app.workspaces.team_branches import TeamBranches
from tasks_app.workspaces.unmerged import UnmergedWork
from tasks_app.workspaces.whole_change import whole_base


def discard(branches: TeamBranches, task: Task, by: Caller) -> Task:
    """Call with the team's git lock. Tasks that changed the same lines go back to their authors."""
    require_no_landing(branches)
    work = UnmergedWork(branches)
    tree, entangled = work.tree_without(task.pk)
    commit = branches.repository.commit_tree(tree, [work.integration], trailers.for_discard(task, entangled))
    branches.pin_commit(commit)
    own, *others = (_as_one_change(branches, reload_task(work.tasks[each])) for each in (task.pk, *entangled))
    with writing():
        Team.objects.filter(pk=task.team_id).update(next_integration=commit)
        reverts.discard(by, reload_task(task), own)
        for task_id, columns in zip(entangled, others, strict=True):
            reverts.take_back_for_rework(by, reload_task(work.tasks[task_id]), columns, discarded=task)
    with suppress(InTheWay):  # the next task or merge reports what holds the integration branch
        follow_the_rows(branches)
    return reload_task(task)


def base_of_all_rounds(branches: TeamBranches, task: Task) -> str:
    """Retry brings back what lies between the task's base and its commit, which after a reply is one round."""
    repository = branches.repository
    commits = [task.base, *task.landings.values_list("commit", flat=True)]
    if not all(commit and repository.has_commit(commit) for commit in commits):
        return task.base
    if (tree := whole_base(repository, task)) == task.base:
        return task.base
    branches.keep_reachable(base := repository.commit_tree(tree, [task.base], f"Before #{task.pk}"))
    return base


def _as_one_change(branches: TeamBranches, task: Task) -> dict[str, str]:
    """The base and the commit that hold all of the task's rounds, so that Retry brings the whole of it back."""
    repository = branches.repository
    if (tree := whole_base(repository, task)) == task.base:
        return {}
    base = repository.commit_tree(tree, [task.base], f"Before #{task.pk}")
    tip = branches.tip(task.branch) or task.commit
    commit = repository.commit_tree(repository.tree_of(tip), [tip, base], trailers.for_all_rounds(task))
    branches.place(task.branch, commit)
    return {"base": base, "commit": commit}
