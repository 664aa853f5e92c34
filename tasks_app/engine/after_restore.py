"""The first start after `jaw restore`, when the rows are older than git, the worktrees and the running agents."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from employees.keeper.strays import stop_keepers
from employees.models import INTERRUPTED, Run, RunStatus, spool_folder
from jaw_web.access.caller import PANEL
from jaw_web.bulk import skip_ids
from jaw_web.db import writing
from jaw_web.errors import Refused
from jaw_web.phrase import Phrase
from tasks_app.engine import failures, turn_advance, turn_finish
from tasks_app.engine.turn_prepare import folder_of
from tasks_app.git import Repository
from tasks_app.models import Member, OpenFolder, Status, Task, Team, Turn
from tasks_app.state.messages import post
from tasks_app.workspaces import open_folders, since_backup
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.paths import worktree_in
from tasks_app.workspaces.team_branches import TeamBranches, branches_of

logger = logging.getLogger(__name__)


def reconcile() -> None:
    """Call before anything is scheduled. After a crash it can be called again."""
    _skip_ids_of_folders()
    for team in Team.objects.all():
        _catch_up(team)
        _name_unknown_folders(team)
    here = Turn.objects.filter(Q(open=True) | Q(unsaved=True), host=settings.JAW_HOST_NAME)
    overtaken = [turn for turn in here if not _can_go_on(turn)]
    going_on = here.exclude(pk__in=[turn.pk for turn in overtaken]).values_list("run__mark", flat=True)
    stop_keepers(set(spool_folder("").glob("*")) - set(map(spool_folder, going_on)))
    for turn in overtaken:
        _give_up(turn)


def _catch_up(team: Team) -> None:
    try:
        with git_lock(team):
            branches = branches_of(team)
            ids = since_backup.task_branches(branches).keys()
            with writing():
                skip_ids(Task, max(ids, default=0))
            since_backup.catch_up(branches)
        texts = list(_about_unknown_tasks(branches, sorted(ids - set(team.tasks.values_list("pk", flat=True)))))
    except Refused as error:
        logger.warning("Could not compare the team %s with its repository: %s", team, error)
        text = Phrase(
            "The restored backup could not be compared with the repository, so tasks may be done twice. %(error)s",
            error=error,
        )
        texts = [text]
    with writing():
        for text in texts:
            post(team, PANEL.name, None, text)


def _about_unknown_tasks(branches: TeamBranches, unknown: list[int]) -> Iterator[Phrase]:
    """A revert is not queued again, since the owner may have cancelled it."""
    if unknown:
        yield Phrase(
            "The restored backup has no task for these branches, which stay as they are: %(branches)s",
            branches=", ".join(map(branches.team.task_branch, unknown)),
        )
    wanted_back = [task_id for each in unknown if (task_id := since_backup.reverted_by(branches, each))]
    for task in branches.team.tasks.filter(pk__in=wanted_back, status=Status.DONE):
        yield Phrase(
            "A revert of #%(id)s was asked for after the restored backup was made, and had not landed. "
            "The change is still there. Revert the task again to take it back.",
            id=task.pk,
        )


@writing()
def _name_unknown_folders(team: Team) -> None:
    known = set(OpenFolder.objects.filter(task__team=team).values_list("name", flat=True))
    if unknown := [str(path) for path in open_folders.paths_on_disk(team) if path.parent.name not in known]:
        text = Phrase(
            "These folders were opened after the restored backup was made. Edits in them reach no task: %(folders)s",
            folders=", ".join(unknown),
        )
        post(team, PANEL.name, None, text)


@writing()
def _skip_ids_of_folders() -> None:
    """Folders are named by id, and a new team, member or task must not move into that of a forgotten one."""
    home = Path(settings.JAW_HOME)
    skip_ids(Team, _highest(each for name in ("work", "repos", "mirrors", "open") for each in home.glob(f"{name}/*")))
    skip_ids(Member, _highest(home.glob("work/*/member-*")))
    skip_ids(Task, _highest(home.glob("artifacts/*")))


def _highest(folders: Iterable[Path]) -> int:
    numbers = (folder.name.rpartition("-")[2] for folder in folders)
    return max((int(number) for number in numbers if number.isdecimal()), default=0)


def _can_go_on(turn: Turn) -> bool:
    """Whether its worktree still holds the files of its run, and its task has use for them."""
    if turn.run is None or (turn.open and turn.halted) or (turn.task and turn.task.status == Status.DONE):
        return False
    folder = folder_of(turn)
    return not worktree_in(Repository(folder), folder).switched_since(turn.run.started_at)


@writing()
def _give_up(turn: Turn) -> None:
    """Without a snapshot, since the files may be another task's. The next switch gives them a branch of their own."""
    Turn.objects.filter(pk=turn.pk).update(completed=False, unsaved=False)
    if not turn.open:
        return
    error = Phrase("The database was restored from a backup that was made during this run.")
    runs = Run.objects.filter(pk=turn.run_id or turn.setup_id or 0)
    runs.update(status=RunStatus.FAILED, trouble=INTERRUPTED, error=error, ended_at=timezone.now())
    if current := turn_advance.load(turn.pk):
        turn_finish.close(current)
        if not current.halted:
            failures.host_lost(current)
