"""What set-up costs a whole team, with a real npm and pip against a registry on loopback that counts downloads."""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.rig import MB, Rig, running_panel
from tests.support.registry import Registry
from tests.support.repos import git, make_repo

WORKERS = 4
VIRTUALENV = "python3 -m venv .venv && .venv/bin/pip install -q --disable-pip-version-check -r requirements.txt"


@dataclass(frozen=True)
class Project:
    name: str
    files: dict[str, str]
    setup: str
    works: str  # a command that fails unless the set-up has taken effect in this very folder
    target: float | None = None


def measure(*, small: bool = False) -> Iterator[Figure]:
    packages, seconds = (10, 2) if small else (500, 10)
    with Registry() as registry:
        files = registry.npm_project(packages, files=40, file_bytes=MB // 80)
        loads = """node -e 'require("package0")'"""
        yield from _team(Project(f"`npm ci` of {packages // 2} MB", files, "npm ci", loads, target=2), registry)
    with Registry() as registry:
        files = registry.pip_project(packages // 10, files=100, file_bytes=MB // 50)
        imports = """.venv/bin/python -c 'import os, package0; assert package0.__file__.startswith(os.getcwd())'"""
        yield from _team(Project(f"A virtualenv of {packages // 5} MB", files, VIRTUALENV, imports), registry)
    sleeping = Project("`sleep`", {".gitignore": "made\n"}, f"sleep {seconds}; touch made", "test -e made")
    yield from _team(sleeping, None)


def _team(project: Project, registry: Registry | None) -> Iterator[Figure]:
    with running_panel() as rig:
        repo = make_repo(rig.panel.root / "project", project.files)
        plain = _plain_install(rig, repo, project.setup)
        yield Figure(f"{project.name}: one plain set-up", plain, "s")
        rig.hire("Writer", f'{project.works} && touch "task-$JAW_TASK_ID"')
        rig.hire("Judge", f"{project.works} && echo VERDICT: PASS")
        teams = {"first": (f"{WORKERS} workers, the checks and a reviewer", 1), "second": ("a second such team", 0)}
        for team, (who, most_downloads) in teams.items():
            if registry:
                registry.downloads.clear()
            seconds = _seconds_until_set_up(rig, team, repo, project)
            yield Figure(f"{project.name}: {who}", seconds / plain, "times", target=project.target)
            if registry:
                downloads = max(registry.downloads.values(), default=0)
                yield Figure(
                    f"{project.name}: downloads of each package, by {who}", downloads, "", target=most_downloads
                )


def _plain_install(rig: Rig, repo: Path, setup: str) -> float:
    """In a new clone, with empty caches."""
    folder = rig.panel.root / "plain"
    git(repo, "clone", "--quiet", repo, folder / "clone")
    began = time.time()
    env = rig.panel.env | {"HOME": str(folder)}
    subprocess.run(["sh", "-c", setup], cwd=folder / "clone", env=env, check=True, capture_output=True)
    return time.time() - began


def _seconds_until_set_up(rig: Rig, team: str, repo: Path, project: Project) -> float:
    """The seconds until the last worktree has its first run. That includes the first task's work and its check."""
    rig.jaw("team", "init", team, "--repo", repo, "--setup", project.setup, "--check", project.works)
    workers = [f"worker-{number}" for number in range(WORKERS)]
    for name in workers:
        rig.jaw("team", "spawn", team, name, "--employee", "Writer")
    rig.jaw("team", "spawn", team, "judge", "--employee", "Judge", "--role", "reviewer")
    began = time.time()
    rig.import_tasks(team, [{"title": f"Change by {name}", "agent": name} for name in workers])
    rig.jaw("team", "tasks", "wait", team, "--timeout", 1800)
    runs = rig.get(f"/runs?team={team}")
    firsts = [min(run["started_at"] for run in runs if run["agent"] == name) for name in (*workers, "checks", "judge")]
    return datetime.fromisoformat(max(firsts)).timestamp() - began
