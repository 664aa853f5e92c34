"""Following a pull request when any of several hosts could."""

from tests.support.mock_github import MockGitHub
from tests.support.repos import git
from tests.support.waiting import wait_for
from tests.tasks_app.engine.test_pull_requests import start_trip


def test_one_host_looks_and_a_merge_there_levels_the_team(cluster, repo, tmp_path, request):
    github = MockGitHub(tmp_path / "github", repo)
    request.addfinalizer(github.stop)
    for process in cluster.processes:
        github.install(process.bin)
        request.addfinalizer((process.bin / "gh").unlink)
    crew = start_trip(cluster.web, repo, github, remote=github.origin)
    task = crew.finish("echo 1 > a", "Add a")
    pull = crew.open_pull(task)
    wait_for(lambda: crew.pull(task)["looked_at"])
    pull.push({"a": "theirs\n"}, "Say it better")
    pull.merge()

    cluster.sql("UPDATE tasks_app_pullrequest SET due_at = now()")

    wait_for(lambda: cluster.sql("SELECT due_at IS NULL FROM tasks_app_pullrequest") == [True])
    assert (github.requests.count("PullRequestReport"), crew.merge()["tasks"]) == (2, 0)
    assert git(github.origin, "rev-parse", crew.integration) == pull.merge_commit
