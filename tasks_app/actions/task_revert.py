"""Taking a finished task back."""

from contextlib import suppress

from django.utils.translation import gettext as _

from jaw_web.access.caller import Caller
from jaw_web.db import writing
from tasks_app.git import GitError, Repository
from tasks_app.models import Task
from tasks_app.state import reverts
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces import trailers
from tasks_app.workspaces.commit_messages import written_message
from tasks_app.workspaces.discarding import base_of_all_rounds, discard
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.target_sync import TargetConflict, sync_target
from tasks_app.workspaces.team_branches import TeamBranches, branches_of


def revert(caller: Caller, task: Task) -> Task:
    """Unmerged work is discarded. For merged work it returns a new task, which takes the change back."""
    caller.require_owner(_("revert a task"))
    reverts.require_revertible(reload_task(task))
    branches = branches_of(task.team)
    with git_lock(task.team):
        with suppress(TargetConflict):  # taking this task back may be what ends the conflict
            sync_target(branches, task.member)
        reverts.require_revertible(task := reload_task(task))
        if reverts.is_for_discarding(task):
            return discard(branches, task, caller)
        return _add_revert(branches, caller, task)


def _add_revert(branches: TeamBranches, caller: Caller, task: Task) -> Task:
    """A task of its own, so that what remains is checked before it lands, and a conflict gets an author."""
    repository, base = branches.repository, branches.require(task.team.integration)
    tree, conflicts = base, list[str]()
    for old, new in reversed(_changes_of(repository, task)):
        undone = repository.apply(tree, new, old)
        tree, conflicts = undone.tree, [*conflicts, *undone.conflicts]
    message = _revert_message(branches, task)
    commit = repository.commit_tree(tree, [base], trailers.for_revert_of(task, message or reverts.title_for(task)))
    branches.pin_commit(commit)
    before = base_of_all_rounds(branches, task)
    with writing():
        Task.objects.filter(pk=task.pk).update(base=before)
        added = reverts.add_revert(caller, reload_task(task), base, commit, conflicts=conflicts, message=message)
    with suppress(GitError):  # only a restore needs the branch, to learn of the revert
        branches.place(added.branch, commit)
    return added


def _changes_of(repository: Repository, task: Task) -> list[tuple[str, str]]:
    """Its landings are exact. Once git has collected those, its commit on the target serves."""
    landings = list(task.landings.values_list("onto", "commit"))
    if task.merged_commit and not all(repository.has_commit(commit) for _onto, commit in landings):
        return [(repository.parents_of(task.merged_commit)[0], task.merged_commit)]
    return landings


def _revert_message(branches: TeamBranches, task: Task) -> str:
    """As git words it. It names no commit that the user has since amended or rebased away."""
    repository, commit, target = branches.repository, task.merged_commit, branches.require(task.team.target)
    if commit and repository.has_commit(commit) and repository.is_ancestor(commit, target):
        subject = repository.message_of(commit).partition("\n")[0]
        return f'Revert "{subject}"\n\nThis reverts commit {commit}.'
    subject = written_message(task).partition("\n")[0]
    return subject and f'Revert "{subject}"'
