"""Taking a task over, to edit its files or talk to its agent by hand, and handing it back."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from asgiref.sync import async_to_sync
from django.utils.translation import gettext as _

from employees.runtimes.base import Request
from employees.runtimes.files import made, read, write
from employees.runtimes.terminal import BY_RUNTIME, Terminal, in_terminal, would_obey
from jaw_web.access.caller import Caller
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.live.waiting import wait_until
from tasks_app.engine.shared_setup import copy_result
from tasks_app.git import GitError, file_errors
from tasks_app.models import AUTHORING, OpenFolder, Task, Turn
from tasks_app.state import takeovers
from tasks_app.state.transitions import reload_task
from tasks_app.workspaces import hand_edits, open_folders
from tasks_app.workspaces.paths import member_folder
from tasks_app.workspaces.team_branches import TeamBranches, branches_of

STOPPING_SECONDS = 30


@dataclass(frozen=True)
class Opened:
    task: Task
    path: Path
    setup: str  # the team's set-up, if the folder is new and has yet to have it
    terminal: Terminal | None = None


def open_task(caller: Caller, task: Task, *, resume: bool = False) -> Opened:
    """A run on it is stopped first, so that the folder has its files. Opening it again keeps the edits."""
    caller.require_owner(_("take a task over"))
    if not open_folders.are_possible():
        raise Refused(
            _("A cluster's files are on its workers, so it cannot open a task. Commit to the task's branch instead.")
        )
    with writing():
        task = _subject(task)
        if not task.taken_over:
            takeovers.require_editable(task)
        if resume:
            _require_session(task)
        takeovers.take_over(task, caller)
    _wait_for_its_run(task)
    with hand_edits.edits_lock(task.team):
        task, branches = reload_task(task), branches_of(task.team)
        folder = task.open_folders.first() or open_folders.new_folder(task)
        has_setup = _bring_up_to_date(branches, folder, task)
        terminal = _terminal(branches, _require_session(task), folder) if resume else None
    return Opened(task, open_folders.path_of(folder), "" if has_setup else task.team.setup, terminal)


def hand_back(caller: Caller, task: Task, *, finished: bool = False) -> Task:
    """Returns the task that has the edits: this one or, once it is merged, a linked one."""
    caller.require_owner(_("hand a task back"))
    with hand_edits.edits_lock(task.team):
        task = hand_edits.take_in(_subject(task), caller)
        with writing():
            return takeovers.hand_back(reload_task(task), caller, finished=finished)


def drop_edits(caller: Caller, task: Task) -> tuple[Task, list[str]]:
    """Hand it back as it was. Also returns where in the trash the edited files are."""
    caller.require_owner(_("drop edits"))
    trashed = []
    with hand_edits.edits_lock(task.team):
        task, branches = _subject(task), branches_of(task.team)
        if not (folders := takeovers.folders_of(task)) and not task.taken_over:
            raise Refused(_("Task #%(id)s has not been opened, so it has no edits to drop.") % {"id": task.pk})
        for folder in folders:
            with suppress(GitError):  # a folder that git cannot read goes too
                if not hand_edits.has_edits(branches, folder):
                    continue
            trashed.append(open_folders.empty_into_trash(folder))
            with suppress(GitError):  # an editor that is still open saves here, and that must be noticed
                _bring_up_to_date(branches, folder, task)
        with writing():
            return takeovers.hand_back(reload_task(task), caller), list(filter(None, trashed))


def last_session(task: Task) -> Turn | None:
    """The author's last turn, if a terminal can continue its session."""
    turns = task.turns.filter(purpose__in=AUTHORING, run__isnull=False).exclude(run__session_id="")
    turn = turns.select_related("run", "member__team").last()
    return turn if turn and turn.run and turn.run.runtime in BY_RUNTIME else None


def _subject(task: Task) -> Task:
    task = reload_task(task)
    return task if task.taken_over else reload_task(takeovers.holder_of_files(task))


def _wait_for_its_run(task: Task) -> None:
    running = task.turns.filter(open=True, purpose__in=AUTHORING)
    if running.exists() and not async_to_sync(wait_until)(
        task.team.topic, lambda: None if running.exists() else True, STOPPING_SECONDS
    ):
        raise Refused(_("The run on #%(id)s was told to stop, but has yet to. Try again.") % {"id": task.pk})


def _bring_up_to_date(branches: TeamBranches, folder: OpenFolder, task: Task) -> bool:
    """Unless it holds edits. False if it is new, and no finished set-up could be copied into it."""
    is_new = not open_folders.worktree_of(branches, folder).exists
    if is_new or not hand_edits.has_edits(branches, folder):
        open_folders.fill(branches, folder, hand_edits.present_commit(branches, task))
    return not is_new or copy_result(task.team, branches.repository, folder.commit, open_folders.place_of(folder))


def _require_session(task: Task) -> Turn:
    if turn := last_session(task):
        return turn
    raise Refused(
        _("Task #%(id)s has no session that a terminal can continue. That takes a run on one of: %(runtimes)s.")
        % {"id": task.pk, "runtimes": ", ".join(BY_RUNTIME)}
    )


def _require_no_hooks_of_an_agent(branches: TeamBranches, runtime: str, folder: OpenFolder) -> None:
    changed = branches.repository.changes(branches.require(branches.team.target), folder.commit)
    files = (open_folders.path_of(folder) / path for path in would_obey(runtime, (each.path for each in changed)))
    if obeyed := [str(file) for file in files if os.path.lexists(file)]:
        raise Refused(
            _("%(runtime)s would run, unconfined, what an agent wrote in %(files)s. Move that away, and try again.")
            % {"runtime": runtime, "files": ", ".join(obeyed)}
        )


def _terminal(branches: TeamBranches, turn: Turn, folder: OpenFolder) -> Terminal:
    assert turn.run
    assert turn.member
    _require_no_hooks_of_an_agent(branches, turn.run.runtime, folder)
    with file_errors():
        (kept,) = made(open_folders.place_of(folder) / "session")
        request = Request(
            prompt="",
            instructions="",
            cwd=open_folders.path_of(folder).resolve(),
            state_dir=member_folder(turn.member) / "state",
            run_dir=kept,
            env=os.environ,
            confined=bool(turn.run.confinement),
            model=turn.run.model,
            session_id=turn.run.session_id,
        )
        is_copied = read(kept / "run") == str(turn.run.pk)
        terminal = in_terminal(turn.run.runtime, request, member_folder(turn.member) / "tree", is_copied=is_copied)
        write(kept / "run", str(turn.run.pk))
    return terminal
