"""The folders in which the owner edits by hand. No run can see them, and no name is ever used twice."""

import secrets
from pathlib import Path

from django.conf import settings

from jaw_web.db import writing
from jaw_web.folders import delete
from tasks_app.git import Worktree, file_errors
from tasks_app.git.throwaway import has_own_objects, ignore_hooks_of_the_project
from tasks_app.models import OpenFolder, Task, Team
from tasks_app.workspaces.paths import open_folders_of, worktree_in
from tasks_app.workspaces.team_branches import TeamBranches
from tasks_app.workspaces.trash import to_trash
from tasks_app.workspaces.worktree_setup import copy_files


def place_of(folder: OpenFolder) -> Path:
    """It holds the files in `tree`, and the panel's record of them."""
    return open_folders_of(folder.task.team) / folder.name


def path_of(folder: OpenFolder) -> Path:
    return place_of(folder) / "tree"


def worktree_of(branches: TeamBranches, folder: OpenFolder) -> Worktree:
    return worktree_in(branches.repository, place_of(folder))


def paths_on_disk(team: Team) -> list[Path]:
    return sorted(open_folders_of(team).glob("*/tree"))


def new_folder(task: Task) -> OpenFolder:
    """Not saved yet. After a restore, task ids may come round again, so the name has a random part."""
    return OpenFolder(task=task, name=f"{task.team.slug}-{task.pk}-{secrets.token_hex(3)}")


def fill(branches: TeamBranches, folder: OpenFolder, commit: str) -> None:
    """Put a folder that holds no edits on a commit."""
    worktree = worktree_of(branches, folder)
    is_new = not worktree.exists
    if is_new or commit != folder.commit:
        _keep_the_users_commits(folder)
        worktree.switch(commit)
        ignore_hooks_of_the_project(worktree.folder)
    if is_new:  # later, the copies are the user's to edit
        copy_files(branches.team, worktree)
    folder.commit = commit
    with writing():
        folder.save()


def empty_into_trash(folder: OpenFolder) -> str:
    place = place_of(folder)
    return str(Path(to_trash(place, "dropped"), "tree")) if place.exists() else ""


def remove(branches: TeamBranches, folder: OpenFolder) -> None:
    """For a folder that holds no edits."""
    _keep_the_users_commits(folder)
    worktree_of(branches, folder).remove()
    with file_errors():
        delete(place_of(folder))
    with writing():
        folder.delete()


def are_possible() -> bool:
    """In a cluster, no process is known to share a disk with the user."""
    return not settings.JAW_CLUSTER


def _keep_the_users_commits(folder: OpenFolder) -> None:
    """A stash or a side branch is in the folder's `.git` alone, which is about to be made anew."""
    if has_own_objects(path_of(folder)):
        to_trash(path_of(folder) / ".git", folder.name)
