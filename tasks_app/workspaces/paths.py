"""Where a team's files are on this host. Folders are named by id, so their paths are short and ASCII."""

from pathlib import Path

from django.conf import settings

from employees.keeper.rules import ALWAYS_WRITABLE
from employees.models import Employee
from employees.runtimes.registry import login_folders
from jaw_web import limits
from jaw_web.errors import Invalid
from jaw_web.phrase import Phrase
from tasks_app.git import Checkout, Repository, Unreachable, Worktree, find_checkout
from tasks_app.models import Member, Task, Team

PRIVATE_TARGET = "main"


def mirrors_folder() -> Path:
    return Path(settings.JAW_HOME) / "mirrors"


def mirror_folder(team: Team) -> Path:
    """This process's copy of a shared team's repository."""
    return mirrors_folder() / str(team.pk)


def team_folder(team: Team) -> Path:
    return Path(settings.JAW_HOME) / "work" / str(team.pk)


def member_folder(member: Member) -> Path:
    return team_folder(member.team) / f"member-{member.pk}"


def check_folder(team: Team, slot: int) -> Path:
    return team_folder(team) / f"checks-{slot}"


def open_folders_of(team: Team) -> Path:
    """Apart from the team's folder, since they outlive the team."""
    return Path(settings.JAW_HOME) / "open" / str(team.pk)


def install_store_folder() -> Path:
    return Path(settings.JAW_HOME) / "installs"


def install_store_limit() -> int:
    return int(settings.JAW_INSTALL_STORE_MB) * limits.MB


def artifacts_folder(task: Task) -> Path:
    return Path(settings.JAW_HOME) / "artifacts" / str(task.pk)


def users_checkout(folder: Path) -> Checkout | None:
    """The checkout around a folder that the user names. An agent can write its worktree's `.git`, so never that."""
    if folder.resolve().is_relative_to(Path(settings.JAW_HOME) / "work"):
        raise Invalid(
            Phrase("That folder is an agent's worktree. Go to your own checkout, or name the team with --team.")
        )
    if folder.resolve().is_relative_to(Path(settings.JAW_HOME) / "open"):
        raise Invalid(Phrase("That folder is an opened task's. Go to your own checkout, or name the team with --team."))
    return find_checkout(folder)


def checkout_of(team: Team) -> Path | None:
    """The user's own checkout, if it is on this host."""
    return Path(team.repo) if team.repo and team.host == settings.JAW_HOST_NAME else None


def local_repository(team: Team) -> Repository:
    """That of a team that is not shared. Go through `branches_of`, which serves every team."""
    if settings.JAW_CLUSTER and team.host != settings.JAW_HOST_NAME:
        raise Unreachable(Phrase("The repository of %(team)s is on the host %(host)s.", team=team, host=team.host))
    return Repository(team.repo) if team.repo else Repository.create_private(team.private_folder)


def worktree_in(repository: Repository, folder: Path) -> Worktree:
    return Worktree(repository, folder / "tree", folder / "git", _open_to_runs)


def _open_to_runs() -> list[Path]:
    granted = (model.objects.values_list("writable", flat=True) for model in (Team, Member, Employee))
    named = [Path(folder) for rows in granted for folders in rows for folder in folders]
    return [*ALWAYS_WRITABLE, Path(settings.JAW_HOME), *settings.JAW_SHARED_FOLDERS, *login_folders(), *named]


def has_worktree(member: Member) -> bool:
    return (member_folder(member) / "tree").is_dir()
