"""Competing attempts, with every member on another host than the last."""

from tests.support.crew import PASSING
from tests.tasks_app.engine.test_contests import PICKER, start


def test_attempts_from_two_hosts_are_picked_among_and_the_winner_goes_on(cluster, make_crew):
    crew = make_crew(check="test -f answer")
    crew.seat("quickfox", "echo short > answer", "--host", "west")
    crew.seat("slowhare", "echo long >> answer", "--host", "east")
    crew.seat("vera", PASSING, "--role", "reviewer", "--host", "east")
    crew.seat("final", PICKER, "--gate", "v2", "--host", "west")

    done = start(crew)
    assert done.returncode == 0, done.stderr
    crew.team("tasks reply", 1, "Once more")

    loser, winner = crew.settled(1)["attempts"]
    assert (winner["state"], winner["branch"], winner["base"]) == ("won", "jaw/crew/task/1", loser["base"])
    assert "quickfox" in cluster.other_web.logged_in().get("/teams/crew/tasks/1/?tab=attempts").text
    crew.team("merge")
    assert (len(crew.log()), crew.read("answer", "main")) == (1, "long\nlong")
    assert crew.read("answer", loser["branch"]) == "short"
