"""A check on an earlier commit's install would fail a task that adds a dependency, and pass one that drops it."""

import pytest

from tasks_app.git import Repository
from tasks_app.models import Team
from tasks_app.workspaces.worktree_setup import stamp_of
from tests.support.repos import commit


@pytest.mark.parametrize(
    ("setup", "changed", "runs_again"),
    [
        ("pip install -r requirements/test.txt", "requirements/base.txt", True),
        ("cd api && pip install -r ./deps.txt", "api/deps.txt", True),
        ("./script/bootstrap", "script/bootstrap", True),
        ("make deps", "Makefile", True),
        ("pip install -e .", "src/shop.py", False),
        ("npm ci", "docs/requirements.md", False),
    ],
)
def test_the_set_up_runs_again_when_a_file_that_it_reads_changes(repo, setup, changed, runs_again):
    commits = [commit(repo, {changed: text}) for text in "12"]
    team = Team(setup=setup, workdir="")
    before, after = (stamp_of(team, Repository(repo), each, is_gate=True) for each in commits)
    assert (before != after) == runs_again
