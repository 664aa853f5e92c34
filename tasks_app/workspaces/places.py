"""Where a team's files are on this host. Folders are named by id, so their paths are short and ASCII."""

from pathlib import Path

from django.conf import settings

from tasks_app.board.models import Task
from tasks_app.teams.models import Member, Team
from tasks_app.workspaces.git import Repository, Worktree
from tasks_app.workspaces.locks import exclusive

PRIVATE_TARGET = "main"


def own_repository_folder(team: Team) -> Path:
    """A private repository, or a mirror of the team's remote."""
    return Path(settings.JAW_HOME) / "repos" / str(team.pk)


def team_folder(team: Team) -> Path:
    return Path(settings.JAW_HOME) / "work" / str(team.pk)


def seat_folder(member: Member) -> Path:
    return team_folder(member.team) / f"member-{member.pk}"


def bench_folder(team: Team, bench: int) -> Path:
    return team_folder(team) / f"checks-{bench}"


def artifacts_folder(task: Task) -> Path:
    return Path(settings.JAW_HOME) / "artifacts" / str(task.pk)


def checkout_of(team: Team) -> Path | None:
    """The user's own checkout, if it is on this host."""
    return Path(team.repo) if team.repo and team.host == settings.JAW_HOST_NAME else None


def repository_of(team: Team) -> Repository:
    if checkout := checkout_of(team):
        return Repository(checkout)
    folder = own_repository_folder(team)
    with exclusive(folder):
        if not team.private:
            return Repository.mirror(folder, team.remote)
        return Repository.create_private(folder)


def worktree_in(repository: Repository, folder: Path) -> Worktree:
    return Worktree(repository, folder / "tree", folder / "git")


def worktree_of(member: Member) -> Worktree:
    return worktree_in(repository_of(member.team), seat_folder(member))


def has_worktree(member: Member) -> bool:
    return (seat_folder(member) / "tree").is_dir()
