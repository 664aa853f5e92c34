"""Installing once. The first worktree that needs a set-up runs it, and the others start from what it left.

A set-up is kept only if no agent can have influenced it: on a commit of the user's, in a folder where nothing has run.
"""

import hashlib
import os
import threading
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from jaw_web.celery import nudge
from tasks_app.engine.setup_ahead import set_up_the_gates
from tasks_app.engine.turn_prepare import folder_of
from tasks_app.git import Repository
from tasks_app.git.names import PANEL_BRANCHES
from tasks_app.models import AUTHORING, Team, Turn
from tasks_app.state.events import TASKS
from tasks_app.state.turn_control import wake_turn
from tasks_app.workspaces import plain_installs
from tasks_app.workspaces.install_store import Entry
from tasks_app.workspaces.paths import install_store_folder, install_store_limit, worktree_in
from tasks_app.workspaces.team_branches import TeamBranches
from tasks_app.workspaces.worktree_setup import DEPENDENCY_FILES

DECIDING_FILES = (*DEPENDENCY_FILES, *plain_installs.DECIDING_FILES)


class Step(Enum):
    RUN = auto()
    WAIT = auto()  # the turn is woken when the first has ended
    COPIED = auto()


@dataclass
class First:
    """A set-up under way whose work will be kept."""

    turn_id: int
    entry: Entry
    command: str
    waiting: set[int] = field(default_factory=set)

    @property
    def goes_on(self) -> bool:
        return Turn.objects.filter(pk=self.turn_id, open=True).exists()


# These only save time. After a restart nobody waits, and a set-up that was under way is not kept.
_firsts: dict[Entry, First] = {}
_has_waited: set[int] = set()  # behind a set-up that keeps failing, turns would otherwise wait for each other in a row
_guard = threading.Lock()


def is_waiting(turn: Turn) -> bool:
    with _guard:
        return any(turn.pk in first.waiting and first.goes_on for first in _firsts.values())


def begin(turn: Turn, branches: TeamBranches) -> Step:
    """For a turn whose worktree is prepared, and whose set-up is due."""
    _release(turn)  # if its launch was called off
    team, repository, folder = turn.team, branches.repository, folder_of(turn)
    if team.private or not install_store_limit():
        return Step.RUN
    entry = _entry_for(team, repository, turn.commit, folder)
    is_clean = not worktree_in(repository, folder).leftovers()
    if is_clean and not _has_had_a_run(folder) and not entry.exists and _waits_for_the_first(turn, branches, entry):
        return Step.WAIT
    _has_waited.discard(turn.pk)
    if entry.has_result and turn.purpose in AUTHORING:
        set_up_the_gates(turn)  # they only copy too, so they need not wait to see this one succeed
    return Step.COPIED if _take(entry, folder, is_clean=is_clean) else Step.RUN


def take_from_store(team: Team, repository: Repository, commit: str, folder: Path) -> bool:
    """For a worktree that has no turn, and so neither waits nor gives. True if its set-up need not run."""
    if team.private or not install_store_limit():
        return False
    is_clean = not worktree_in(repository, folder).leftovers()
    return _take(_entry_for(team, repository, commit, folder), folder, is_clean=is_clean)


def _take(entry: Entry, folder: Path, *, is_clean: bool) -> bool:
    if is_clean and entry.give_result_for_now(folder):
        return True
    nearest = entry.nearest()
    has_downloads = nearest and nearest.give_downloads(folder)
    return bool(is_clean and has_downloads and entry.give_result(folder))


def copy_result(team: Team, repository: Repository, commit: str, folder: Path) -> bool:
    """For a folder in which the panel runs nothing. True if it is now as the set-up would have left it."""
    return bool(team.setup) and _entry_for(team, repository, commit, folder).give_result(folder)


def keep(turn: Turn, repository: Repository) -> None:
    """After a set-up that succeeded, and before anything else runs in its folder."""
    with _guard:
        first = next((each for each in _firsts.values() if each.turn_id == turn.pk), None)
    if first is None:
        return
    try:
        worktree = worktree_in(repository, folder := folder_of(turn))
        tracked, left = set(worktree.tracked()), worktree.leftovers()
        result = plain_installs.result_of(first.command, worktree.folder, turn.team.workdir, tracked, left)
        first.entry.fill(folder, result, install_store_limit())
        nudge(f"{TASKS}.clean_up", host=turn.host)  # it trims the store, which can take long
    finally:
        _release(turn)


def _waits_for_the_first(turn: Turn, branches: TeamBranches, entry: Entry) -> bool:
    """If there is none, the turn becomes the first itself, provided that its commit can be trusted."""
    is_trusted = _is_the_users(turn.team, branches, turn.commit)
    tracked = worktree_in(branches.repository, folder_of(turn)).tracked()
    is_worth_it = any(path.rpartition("/")[2] in DEPENDENCY_FILES for path in tracked)  # else it may download nothing
    with _guard:
        if (first := _firsts.get(entry)) and first.goes_on:
            if turn.pk in _has_waited or not is_worth_it:
                return False
            first.waiting.add(turn.pk)
            _has_waited.add(turn.pk)
            return True
        if is_trusted and not entry.exists:
            _firsts[entry] = First(turn.pk, entry, turn.team.setup)
    return False


def _release(turn: Turn) -> None:
    with _guard:
        ended = [_firsts.pop(entry) for entry, first in list(_firsts.items()) if first.turn_id == turn.pk]
    for waiting in (each for first in ended for each in first.waiting):
        wake_turn(Turn(pk=waiting, host=turn.host))


def _has_had_a_run(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in ("state", "cache"))


def _is_the_users(team: Team, branches: TeamBranches, commit: str) -> bool:
    tip = None if team.target.startswith(PANEL_BRANCHES) else branches.tip(team.target)
    return bool(tip and branches.repository.is_ancestor(commit, tip))


def _entry_for(team: Team, repository: Repository, commit: str, folder: Path) -> Entry:
    deciding = [team.setup, team.workdir, repository.fingerprint(commit, DECIDING_FILES)]
    if plain_installs.is_plain_command(team.setup):
        deciding += [f"{name}={os.environ.get(name)}" for name in team.env]
        deciding += plain_installs.surroundings(folder / "tree", team.workdir)
    origin = team.remote if team.is_shared else str(repository.common_dir)
    return Entry(install_store_folder() / _digest(origin) / _digest(*deciding))


def _digest(*texts: str) -> str:
    return hashlib.sha256(os.fsencode("\0".join(texts))).hexdigest()[:24]
