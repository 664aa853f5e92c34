"""What any command of a team may touch from a worktree."""

from pathlib import Path

from django.conf import settings

from employees.runs.launching import Workplace
from tasks_app.git import Repository
from tasks_app.models import Team
from tasks_app.workspaces.paths import checkout_of

PORTS_PER_SLOT = 10


def workplace_in(folder: Path, team: Team, repository: Repository, variables: dict[str, str]) -> Workplace:
    return Workplace(
        cwd=folder / "tree",
        own_folder=folder,
        readable=[repository.common_dir / "objects", repository.common_dir / "lfs", *map(Path, team.readable)],
        writable=[*map(Path, team.writable)],
        protected=[repository.common_dir, *repository.checkouts()],
        sockets=[*map(Path, team.sockets)],
        keep_env=team.env,
        checkout=checkout_of(team),
        variables={
            **variables,
            "JIKIME_TEAM_NAME": team.name,
            "JIKIME_DATA_DIR": str(settings.JAW_HOME),
            "JIKIME_PLAN_GATE": str(int(team.plan_gate)),
            "JIKIME_WORKTREE_PATH": str(folder / "tree"),
        },
    )
