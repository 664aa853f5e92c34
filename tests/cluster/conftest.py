import pytest

from tests.cluster.cluster import Cluster
from tests.conftest import PANELS
from tests.support.crew import Crew
from tests.support.repos import git
from tests.support.services import Postgres, Redis


@pytest.fixture(scope="package")
def running_cluster(tmp_path_factory):
    with Postgres() as postgres, Redis() as redis:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), postgres, redis)
        try:
            yield cluster
        finally:
            cluster.stop()


@pytest.fixture
def cluster(request, running_cluster):
    """Whole and empty, whatever the last test did to it. Starting one for each test would take most of the time."""
    request.node.stash.setdefault(PANELS, []).extend(running_cluster.processes)
    running_cluster.start()
    running_cluster.clear()
    for panel in running_cluster.processes:
        panel.log_path.write_text("")
    return running_cluster


@pytest.fixture
def panel(cluster):
    return cluster.web


@pytest.fixture
def repo(repo):
    """It is its own remote, so that the engine's tests find the team's branches where they look for them."""
    git(repo, "config", "receive.denyCurrentBranch", "updateInstead")
    git(repo, "remote", "add", "origin", repo)
    return repo


@pytest.fixture
def make_crew(panel, repo):
    return lambda **settings: Crew(panel, repo, remote=repo, **settings)


@pytest.fixture
def crew(make_crew):
    return make_crew()
