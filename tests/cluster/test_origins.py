"""What holds when the lock between hosts has been lost: the origin decides, and a taken turn moves nothing."""

import os

import pytest

from tasks_app.git import GitError, Moved
from tasks_app.models import Team, Turn
from tasks_app.workspaces.locks import git_lock
from tasks_app.workspaces.team_branches import branches_of
from tests.support import repos

pytestmark = pytest.mark.usefixtures("writable_db")
BRANCH = "jaw/shop/task/1"


@pytest.fixture(params=["on a remote", "in the database"])
def team(request, repo):
    where = {"remote": str(repo)} if request.param == "on a remote" else {"private": True}
    return Team.objects.create(name="shop", key="shop", slug="shop", target="main", **where)


def new_commit(branches, message):
    with git_lock(branches.team):
        return branches.repository.empty_commit([branches.require("main")], message)


def test_of_two_hosts_that_move_a_branch_from_one_place_only_the_first_does(team, settings, jaw_home):
    first = branches_of(team)
    first.advance(BRANCH, winner := new_commit(first, "First"), None)

    settings.JAW_HOME = jaw_home / "second"
    second = branches_of(team)
    with pytest.raises(Moved):
        second.advance(BRANCH, new_commit(second, "Second"), None)
    assert (second.tip(BRANCH), second.repository.has_commit(winner)) == (winner, True)

    second.delete(BRANCH)
    settings.JAW_HOME = jaw_home
    with git_lock(team):
        assert first.tip(BRANCH) is None


def test_a_lock_file_from_a_power_cut_fails_one_fetch_only(repo):
    team = Team.objects.create(name="shop", key="shop", slug="shop", target="main", remote=str(repo))
    branches = branches_of(team)
    (lock := branches.repository.path / "refs/heads/main.lock").touch()
    os.utime(lock, (0, 0))
    newer = repos.commit(repo, {"a": "a"})

    with pytest.raises(GitError), git_lock(team):
        pass
    with git_lock(team):
        assert branches.tip("main") == newer


def test_a_turn_that_was_taken_away_pushes_nothing(team):
    turn = Turn.objects.create(team=team, purpose="work", host="east", slot=0)
    branches = branches_of(team, turn)
    commit = new_commit(branches, "Late")
    Turn.objects.update(open=False)

    with pytest.raises(Moved, match="taken from this worker"):
        branches.advance(BRANCH, commit, None)
    with git_lock(team):
        assert branches.tip(BRANCH) is None
