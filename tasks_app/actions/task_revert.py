"""Taking a finished task back."""

from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from tasks_app.models import Task
from tasks_app.state import reverts
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.team_branches import branches_of


def revert(caller: Caller, task: Task) -> Task:
    """A task of its own, so that what remains is checked before it lands, and a conflict gets an author."""
    caller.require_owner(_("revert a task"))
    task = reload_task(task)
    reverts.require_revertible(task)
    branches = branches_of(task.team)
    with git_lock(task.team):
        repository, base = branches.repository, branches.require(task.team.integration)
    undone = repository.merge(base, task.candidate_onto, base=task.candidate)
    commit = repository.commit_tree(undone.tree, [base], reverts.title_for(task))
    branches.pin_commit(commit)
    with writing():
        return reverts.add_revert(caller, reload_task(task), base, commit, conflicts=bool(undone.conflicts))
