"""The chaos run on a cluster, in which web processes and workers are killed too, and whole machines lose power."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.chaos import CHECK, TEAM, Chaos, Outcome, figures_of
from benchmarks.figures import Figure
from benchmarks.rig import Rig
from tests.cluster.cluster import Cluster
from tests.support.crew import Crew
from tests.support.panel import Panel
from tests.support.repos import git, make_repo
from tests.support.services import Postgres, Redis
from tests.support.waiting import wait_for


class ClusterChaos(Chaos):
    victims = ("web", "worker", "keeper", "agent", "machine", "keeper", "agent")

    def __init__(self, cluster: Cluster, *, tasks: int, kills: int, seed: int) -> None:
        self.cluster = cluster
        super().__init__(Rig(cluster.web), tasks=tasks, kills=kills, seed=seed)

    @property
    def panels(self) -> list[Panel]:
        return self.cluster.processes

    def _make_crew(self) -> Crew:
        """The repository is the team's remote, so its branches are found where they are on one machine."""
        repo = make_repo(self.rig.panel.root / "project")
        git(repo, "remote", "add", "origin", repo)
        return Crew(self.rig.panel, repo, TEAM, check=CHECK, remote=repo)

    def _kill_and_restart(self, victim: str) -> None:
        name = self.random.choice(sorted(self.cluster.workers))
        if victim == "machine":
            self.cluster.unplug(name)
            wait_for(lambda: name in self.cluster.lost(), 60, f"{name} to be given up on")
        else:
            (self.cluster.web if victim == "web" else self.cluster.workers[name]).kill()
        self.cluster.start()


def run(*, tasks: int, kills: int, seed: int) -> Outcome:
    folder = tempfile.TemporaryDirectory(prefix="jaw-bench-", ignore_cleanup_errors=True)
    with folder as root, Postgres() as postgres, Redis() as redis:
        cluster = Cluster(Path(root), postgres, redis)
        for panel in cluster.processes:
            panel.env["JAW_SHARED_FOLDERS"] = str(cluster.web.root)  # the agents' scripts are there
        try:
            cluster.start()
            return ClusterChaos(cluster, tasks=tasks, kills=kills, seed=seed).run()
        finally:
            cluster.stop()


def measure(seed: int = 1, *, small: bool = False) -> Iterator[Figure]:
    tasks, kills = (30, 14) if small else (200, 56)
    return figures_of(run(tasks=tasks, kills=kills, seed=seed))
