"""A preview's own folder: a worktree that is nobody's work, with its caches and its output."""

import os
import secrets
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.conf import settings

from employees.models import Employee
from employees.runs.launching import RunSpec
from employees.runs.tied import TiedCommand, clear_up_after
from jaw_web import limits
from jaw_web.folders import delete
from tasks_app.engine import shared_setup
from tasks_app.engine.check_place import for_a_check
from tasks_app.engine.workplace import workplace_in
from tasks_app.git import GitError
from tasks_app.models import Task, Team
from tasks_app.workspaces import worktree_setup
from tasks_app.workspaces.paths import worktree_in
from tasks_app.workspaces.team_branches import branches_of, repository_with

# Development servers would open a browser, and Python would hold back the output that says what is wrong.
SERVER_VARIABLES = {"BROWSER": "none", "PYTHONUNBUFFERED": "1"}


class Place:
    """Its name holds all that is needed to clear up after a crash: the team, and the mark of its processes."""

    def __init__(self, team_id: int, mark: str = "") -> None:
        self._team_id, self._mark = team_id, mark or secrets.token_hex(16)
        self._folder = previews_folder() / f"{team_id}-{self._mark}"
        self._work = self._folder / "work"
        self._stamp = ""  # of the set-up that it holds

    def check_out(self, task: Task) -> bool:
        """Put it on the task's commit, with what the store has of its set-up. False if the set-up has yet to run."""
        team, repository = task.team, repository_with(task)
        worktree = worktree_in(repository, self._work)
        worktree.switch(task.commit, discard=True)
        worktree_setup.copy_files(team, worktree)
        if not team.setup or self._stamp == worktree_setup.stamp_of(team, repository, task.commit, is_gate=True):
            return True
        self._stamp = ""
        if is_copied := shared_setup.take_from_store(team, repository, task.commit, self._work):
            self.note_setup(task)
        return is_copied

    def note_setup(self, task: Task) -> None:
        """The next switch removes what a set-up leaves unignored, so such a one is due again then."""
        repository = repository_with(task)
        (worktree := worktree_in(repository, self._work)).after_setup()
        if worktree.snapshot("Set up", author=None) == task.commit and not worktree.held_back:
            self._stamp = worktree_setup.stamp_of(task.team, repository, task.commit, is_gate=True)

    def run(self, task: Task, slot: int, port: int, *, serves: bool) -> TiedCommand:
        """Start the team's preview command, or else its set-up."""
        team = task.team
        variables = {
            "JAW_TASK_ID": str(task.pk),
            "JAW_PURPOSE": "preview",
            "JAW_SLOT": str(slot),
            "JAW_PORT": str(port),
        }
        workplace = workplace_in(self._work, team, repository_with(task), variables)
        if serves:  # like a check, it must never show the code of the user's checkout
            workplace = for_a_check(workplace, team, team.preview)
            workplace = replace(workplace, variables=workplace.variables | SERVER_VARIABLES)
        shell = worktree_setup.shell(team.preview if serves else team.setup, team.workdir)
        timeout = 0 if serves else team.check_timeout
        profile = Employee(runtime="command", model="", command=shell, timeout=timeout, silence=0)
        spec = RunSpec("preview", profile, workplace, is_agent=False)
        return TiedCommand(spec, self._folder, self._mark, open_stdin=serves)  # many servers quit when stdin ends

    def with_short_paths(self, output: str) -> str:
        return output.replace(f"{self._work / 'tree'}/", "")

    def size(self) -> int:
        """By `du`, since walking a node_modules in Python would hold up the panel's other threads."""
        command = ["du", "-sk", str(self._folder)]
        listed = subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, check=False).stdout.split()
        return int(listed[0]) * limits.KB if listed else 0

    def remove(self) -> None:
        if not self._folder.exists():
            return
        clear_up_after(self._folder, self._mark)
        if team := Team.objects.filter(pk=self._team_id).first():
            with suppress(GitError):  # the repository may be gone
                worktree_in(branches_of(team).repository, self._work).remove()
        delete(self._folder)


def previews_folder() -> Path:
    return Path(settings.JAW_HOME) / "previews"


def places_on_disk() -> list[Place]:
    names = (folder.name.partition("-") for folder in previews_folder().glob("*-*"))
    return [Place(int(team), mark) for team, _, mark in names if team.isdecimal() and mark]
